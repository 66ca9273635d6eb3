--!strict
-- Each character has a mailbox: a shared record, which is there whether its owner is online or not. The letters are a
-- collection of it, oldest first, and what they enclose is in its bag.

local Input = require("../lib/input")
local Items = require("../lib/items")
local Page = require("../lib/page")
local Post = require("../lib/post")

local MAILBOX: Terms = { kind = "record", class = "mailbox" }
local MAX_LETTERS = 20
local MAX_CORRESPONDENTS = 200

-- The player's side.

Input.onCommand("mail", "NAME TEXT: write to anyone", function(character, typed)
	-- A name that has spaces goes in quotes.
	local name, text = typed:match('^"(.-)"%s+(.+)$')
	if not name then
		name, text = typed:match("^(%S+)%s+(.+)$")
	end
	Player.find(name or Scope.refuse("Write /mail, a name and your words."), character, "addresseeFound", text)
end)

Behaviour.on("addresseeFound", { kind = "player" }, function(character, found)
	if not found.player then
		Page.toast(character, "Nobody has that name.")
		return
	end
	character:set("draft", { to = found.player, text = found.data })
	local choices = { { id = "post:", text = "Send it as it is" } }
	for _, stack in character:stacks() do
		table.insert(choices, { id = `post:{Items.key(stack)}`, text = `Enclose {Items.describe(stack)}` })
	end
	local title = `To {found.name}, who is {if found.online then "online" else "away"}`
	Page.show(character, { speaker = character, title = title, text = found.data, choices = choices })
end)

-- So that its letters can be found if it is deleted.
local function noteCorrespondent(character: Entity, to: Entity)
	character:remove("correspondents", to)
	character:append("correspondents", to)
	local all = character:get("correspondents")
	if #all > MAX_CORRESPONDENTS then
		character:remove("correspondents", all[1])
	end
end

Input.onChoice("post", nil, function(character, key)
	local draft = character:get("draft") or Scope.refuse("You have written no letter.")
	local enclosed = if key ~= "" then Items.find(character, key) else nil
	character:set("draft", nil)
	noteCorrespondent(character, draft.to)
	Post.send(character, draft.to, { from = character.name, text = draft.text, enclosed = enclosed, sender = character })
end)

Input.onUse("postmaster", "Ask for mail", function(character, postmaster)
	Post.mailboxOf(character):send("list", { reader = character, speaker = postmaster })
end)

Input.onChoice("read", { "postmaster" }, function(character, key, postmaster)
	Post.mailboxOf(character):send("read", { reader = character, speaker = postmaster, key = key })
end)

Player.onDeleted(function(player)
	for _, to in player.character:get("correspondents") or {} do
		Post.mailboxOf(to):send("forget", { sender = player.character })
	end
	Post.mailboxOf(player.character):destroy()
end)

-- The mailbox's side.

Behaviour.on("deliver", MAILBOX, function(mailbox, letter: Post.Letter)
	if letter.sender and Collection.count(mailbox, "letters") >= MAX_LETTERS then
		if letter.enclosed then
			mailbox:transfer(letter.sender, letter.enclosed)
		end
		Page.toast(letter.sender, "That mailbox is full.")
		return
	end
	mailbox:add("received", 1)
	local number = mailbox:get("received")
	Collection.set(mailbox, "letters", tostring(number), number, letter)
	-- One who is offline is told at the next login.
	Page.toast(Player.of(mailbox.name) :: Player, `The postmaster has a letter from {letter.from}.`)
end)

-- What its letters enclose stays.
Behaviour.on("forget", MAILBOX, function(mailbox, data)
	local count = Collection.count(mailbox, "letters")
	for _, entry in Collection.page(mailbox, "letters", { count = math.clamp(count, 1, 1000) }) do
		if entry.data.sender == data.sender then
			local letter = { from = "someone who has left", text = "The ink has faded.", enclosed = entry.data.enclosed }
			Collection.set(mailbox, "letters", entry.key, entry.score, letter)
		end
	end
end)

local function show(mailbox: Entity, visit: { reader: Entity, speaker: Entity }, text: string)
	local choices = {}
	for index, entry in Collection.page(mailbox, "letters", { count = MAX_LETTERS }) do
		local letter: Post.Letter = entry.data
		local enclosed = if letter.enclosed then `, with {Items.describe(letter.enclosed)}` else ""
		choices[index] = { id = `read:{entry.key}`, text = `From {letter.from}{enclosed}` }
	end
	Page.show(visit.reader, { speaker = visit.speaker, text = text, choices = choices })
end

Behaviour.on("list", MAILBOX, function(mailbox, visit)
	local isEmpty = Collection.count(mailbox, "letters") == 0
	show(mailbox, visit, if isEmpty then "Nothing for you. To write, type /mail." else "These have come for you.")
end)

Behaviour.on("read", MAILBOX, function(mailbox, visit)
	local entry = if tonumber(visit.key) then Collection.get(mailbox, "letters", visit.key) else nil
	if entry then
		local letter: Post.Letter = entry.data
		if letter.enclosed then
			assert(mailbox:transfer(visit.reader, letter.enclosed), "the mailbox lacks what a letter encloses")
		end
		Collection.remove(mailbox, "letters", entry.key)
		show(mailbox, visit, `{letter.from} writes:\n{letter.text}`)
	end
end)
