--!strict
-- A party is a shared record, which counts its members, and a group of the chat channel `party`, under the same key.
-- The engine carries the chat, and `character:channel("party")` says which party someone is in.

local Input = require("../lib/input")
local Page = require("../lib/page")

local SETTLER: Terms = { kind = "player" }
local PARTY: Terms = { kind = "record", class = "party" }
local MAX_MEMBERS = 4
local INVITATION_SECONDS = 60

Record.declare("party")

-- The member's side.

local function join(character: Entity, key: string)
	character:joinChannel("party", key)
	Record.of("party", key):send("enrol", { member = character, name = character.name })
end

Input.onCommand("invite", "NAME: ask someone into your party", function(character, name)
	Player.find(name, character, "inviteeFound")
end)

Behaviour.on("inviteeFound", SETTLER, function(character, found)
	if not found.online or found.player == character then
		Page.toast(character, "Nobody else of that name is online.")
		return
	end
	if not character:channel("party") then
		join(character, `{character.id}@{Timer.now()}`)
	end
	found.player:send("invited", { party = character:channel("party"), by = character.name })
	Page.toast(character, `You have invited {found.name}.`)
end)

Behaviour.on("invited", SETTLER, function(character, invitation)
	character:set("invitation", { party = invitation.party, ends = Timer.now() + INVITATION_SECONDS })
	Page.show(character, {
		speaker = character,
		title = "An invitation",
		text = `{invitation.by} asks you into a party.`,
		choices = { { id = `join:{invitation.party}`, text = "Join" } },
	})
end)

Input.onChoice("join", nil, function(character, key)
	local invitation = character:get("invitation")
	if not invitation or invitation.party ~= key or invitation.ends < Timer.now() then
		Scope.refuse("You have no such invitation.")
	elseif character:channel("party") then
		Scope.refuse("First /leave the party that you are in.")
	end
	character:set("invitation", nil)
	join(character, key)
end)

local function leave(character: Entity, key: string)
	character:leaveChannel("party")
	Record.of("party", key):send("resign", { member = character, name = character.name })
end

Input.onCommand("leave", "your party", function(character)
	leave(character, character:channel("party") or Scope.refuse("You are in no party."))
end)

Player.onDeleted(function(player)
	local key = player.character:channel("party")
	if key then
		leave(player.character, key)
	end
end)

Behaviour.on("turnedAway", SETTLER, function(character, data)
	if character:channel("party") == data.party then
		character:leaveChannel("party")
		Page.toast(character, "That party is full.")
	end
end)

-- It comes before the guard in survival.luau, so that a friend's blow does not wear a tunic.
Behaviour.on("damage", SETTLER, function(character, hit)
	local party, source = character:channel("party"), hit.source
	if party and source and source.kind == "player" and source:channel("party") == party then
		return false, "They are in your party."
	end
	return true
end, 1)

Chat.onLine(function(speaker, line)
	if speaker.health <= 0 and line.channel ~= "party" then
		return false, "Only your party hears the dead."
	end
	return true
end)

-- The party's side.

Behaviour.on("enrol", PARTY, function(party, data)
	if #(party:get("members") or {}) < MAX_MEMBERS then
		party:append("members", data.member)
		Chat.send("party", party.name, `{data.name} has joined.`)
	else
		data.member:send("turnedAway", { party = party.name })
	end
end)

Behaviour.on("resign", PARTY, function(party, data)
	party:remove("members", data.member)
	if #(party:get("members") or {}) > 0 then
		Chat.send("party", party.name, `{data.name} has left.`)
	else
		-- A record that holds nothing is not stored.
		party:set("members", nil)
	end
end)
