--!strict
-- The ten best hunters. Each character counts its own kills, and reports its total to one shared record, so the
-- record stays small however many play.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

type Place = { hunter: Entity, name: string, kills: number }

local BOARD: Terms = { kind = "record", class = "leaderboard" }
local PLACES = 10

Record.declare("leaderboard")

local function board(): Entity
	return Record.of("leaderboard", "hunters")
end

Behaviour.on("died", {}, function(victim, death)
	if victim.kind ~= "player" and death.killer and death.killer.kind == "player" then
		death.killer:send("killed")
	end
end)

Behaviour.on("killed", { kind = "player" }, function(hunter)
	hunter:add("kills", 1)
	board():send("report", { hunter = hunter, name = hunter.name, kills = hunter:get("kills") })
end)

Behaviour.on("report", BOARD, function(record, report: Place)
	local places: { Place } = record:get("places") or {}
	for index, place in places do
		if place.hunter == report.hunter then
			-- Reports from different regions may overtake each other.
			report.kills = math.max(report.kills, (table.remove(places, index) :: Place).kills)
			break
		end
	end
	local rank = 1
	while places[rank] and places[rank].kills >= report.kills do
		rank += 1
	end
	table.insert(places, rank, report)
	places[PLACES + 1] = nil
	record:set("places", places)
end)

Player.onDeleted(function(player)
	if player.character:get("kills") then
		board():send("withdraw", { hunter = player.character })
	end
end)

Behaviour.on("withdraw", BOARD, function(record, data)
	for _, place in record:get("places") or {} do
		if place.hunter == data.hunter then
			record:remove("places", place)
		end
	end
end)

Interact.add("huntmaster", {
	verb = "Talk",
	use = function(character, huntmaster)
		board():send("read", { reader = character, huntmaster = huntmaster })
		return nil
	end,
})

Behaviour.on("read", BOARD, function(record, data)
	local lines = {}
	for rank, place in record:get("places") or {} do
		lines[rank] = `{rank}. {place.name}: {place.kills}`
	end
	local text = if #lines > 0 then table.concat(lines, "\n") else "Nobody has made a kill yet."
	Page.show(data.reader, { speaker = data.huntmaster, title = "The best hunters", text = text, choices = {} })
end)
