--!strict
-- Guilds, each with a bank. A guild is a shared record: it is in no place, so a member's script cannot read it, and
-- sends it actions instead. The guild's behaviours take those one after another, and check only the guild itself.
--
-- Clients can emit guild-join {name}, guild-leave, guild-deposit {item, quantity} and guild-withdraw {item, quantity}
-- from anywhere. The steward offers the same as a dialogue.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

local GUILD: Terms = { kind = "record", class = "guild" }
local OFFERED = { "Wardens", "Foragers" }
local MAX_MEMBERS = 200
local MAX_AT_ONCE = 100
-- Of each item. A record's bag has no limit of its own.
local MAX_BANKED = 1000

Record.declare("guild")
Entity.declare("guild", "private")

-- The member's side.

local function guildOf(character: Entity): Entity
	return Record.of("guild", character:get("guild") or Scope.refuse("You are in no guild."))
end

local function join(character: Entity, name: any)
	if type(name) ~= "string" or not name:match("^%w[%w ]*$") or #name > 24 then
		Scope.refuse("A guild's name has up to 24 letters, digits and spaces.")
	elseif character:get("guild") then
		Scope.refuse("You are in a guild already.")
	end
	character:set("guild", name)
	guildOf(character):send("enrol", { member = character })
end

local function leave(character: Entity)
	guildOf(character):send("resign", { member = character })
	character:set("guild", nil)
end

local function checkAmount(item: any, quantity: any)
	if type(item) ~= "string" or type(quantity) ~= "number" or quantity % 1 ~= 0 or quantity < 1 or quantity > MAX_AT_ONCE then
		Scope.refuse(`The bank takes and pays from 1 to {MAX_AT_ONCE} of an item at once.`)
	end
end

local function deposit(character: Entity, item: string, quantity: number)
	checkAmount(item, quantity)
	local guild = guildOf(character)
	if not character:items()[item] or not character:transfer(guild, item, quantity) then
		Scope.refuse("You have not that many.")
	end
	guild:send("deposited", { member = character, item = item, quantity = quantity })
end

local function withdraw(character: Entity, item: string, quantity: number)
	checkAmount(item, quantity)
	guildOf(character):send("withdraw", { member = character, item = item, quantity = quantity })
end

local function onClient(name: string, handler: (character: Entity, data: any) -> ())
	Events.onClient(name, function(player, data)
		handler(player.character, if type(data) == "table" then data else {})
	end)
end

onClient("guild-join", function(character, data)
	join(character, data.name)
end)
onClient("guild-leave", leave)
Player.onDeleted(function(player)
	if player.character:get("guild") then
		leave(player.character)
	end
end)
onClient("guild-deposit", function(character, data)
	deposit(character, data.item, data.quantity)
end)
onClient("guild-withdraw", function(character, data)
	withdraw(character, data.item, data.quantity)
end)

local function visit(character: Entity, steward: Entity): Page.Dialogue?
	if character:get("guild") then
		guildOf(character):send("statement", { member = character, steward = steward, carried = character:items() })
		return nil
	end
	local choices: { Page.Choice } = {}
	for index, name in OFFERED do
		choices[index] = { id = `join:{name}`, text = `Join the {name}` }
	end
	return Page.dialogue(steward, "A guild keeps a bank, which all its members share.", choices)
end

Interact.add("steward", {
	verb = "Talk",
	use = visit,
	choose = function(character, steward, id)
		local verb, subject, quantity = table.unpack(id:split(":"))
		if verb == "join" then
			join(character, subject)
		elseif verb == "put" or verb == "take" then
			(if verb == "put" then deposit else withdraw)(character, subject, tonumber(quantity or "") or 0)
		elseif verb == "quit" then
			leave(character)
		else
			Scope.refuse("That is not a choice.")
		end
		return visit(character, steward)
	end,
})

-- The guild's side.

local function isMember(guild: Entity, character: Entity): boolean
	return table.find(guild:get("members") or {}, character) ~= nil
end

-- The items and the word of them travel in one letter.
local function payOut(guild: Entity, member: Entity, item: string, quantity: number)
	guild:transfer(member, item, quantity)
	Page.tell(member, "guild-paid", { item = item, quantity = quantity })
end

Behaviour.on("enrol", GUILD, function(guild, data)
	if #(guild:get("members") or {}) < MAX_MEMBERS then
		guild:append("members", data.member)
	else
		data.member:set("guild", nil)
		Page.toast(data.member, `The {guild.name} are full.`)
	end
end)

-- A record that holds nothing is not stored, so joining and leaving under ever new names leaves nothing behind.
Behaviour.on("resign", GUILD, function(guild, data)
	guild:remove("members", data.member)
	if #(guild:get("members") or {}) == 0 then
		guild:set("members", nil)
	end
end)

Behaviour.on("deposited", GUILD, function(guild, data)
	local excess = if isMember(guild, data.member) then guild:count(data.item) - MAX_BANKED else data.quantity
	if excess > 0 then
		payOut(guild, data.member, data.item, math.min(excess, data.quantity))
		Page.toast(data.member, "The bank cannot take that.")
	end
end)

Behaviour.on("withdraw", GUILD, function(guild, data)
	if isMember(guild, data.member) and (guild:items()[data.item] or 0) >= data.quantity then
		payOut(guild, data.member, data.item, data.quantity)
	else
		Page.toast(data.member, "The bank has not that many.")
	end
end)

local function addChoices(choices: { Page.Choice }, verb: string, label: string, counts: { [string]: number })
	local items = {}
	for item in counts do
		table.insert(items, item)
	end
	table.sort(items)
	for _, item in items do
		local quantity = math.min(counts[item], MAX_AT_ONCE)
		table.insert(choices, { id = `{verb}:{item}:{quantity}`, text = label, item = item, quantity = quantity })
	end
end

Behaviour.on("statement", GUILD, function(guild, data)
	local choices: { Page.Choice } = {}
	addChoices(choices, "take", "Withdraw", guild:items())
	addChoices(choices, "put", "Deposit", data.carried)
	table.insert(choices, { id = "quit", text = "Leave the guild" })
	local text = `Members: {#(guild:get("members") or {})}.`
	local title = `Bank of the {guild.name}`
	Page.show(data.member, { speaker = data.steward, title = title, text = text, choices = choices, live = true })
end)
