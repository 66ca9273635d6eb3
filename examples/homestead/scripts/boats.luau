--!strict
-- A boat is an NPC. The first aboard possesses it and steers, and the second is attached as a passenger.

local Input = require("../lib/input")
local Page = require("../lib/page")

local HELM, BOW = vector.create(0, 0.4, -0.6), vector.create(0, 0.4, 0.6)
local SEATS = 2
local LAUNCH_METRES = 3
local MIN_DEPTH = 0.4

Behaviour.on("use", { kind = "player" }, function(character, use)
	if use.item == "boat" then
		local ahead = vector.create(math.sin(character.yaw), 0, math.cos(character.yaw))
		local bed = Zone.ground(character.position + ahead * LAUNCH_METRES)
		local surface = Zone.water(bed) or -math.huge
		if surface - bed.y < MIN_DEPTH then
			Scope.refuse("Stand at the shore, and face the water.")
		end
		local place = vector.create(bed.x, surface, bed.z)
		Entity.spawn({ npc = "boat", name = `{character.name}'s boat`, position = place, yaw = character.yaw })
	end
end)

Input.onUse("boat", "Board or leave", function(character, boat)
	if character.parent then
		character:detach()
	else
		boat:send("board", { sailor = character })
	end
end)

-- The boat decides, in its own region, so that two players cannot both get the helm.
Behaviour.on("board", { class = "boat" }, function(boat, data)
	local player = Player.of(data.sailor) :: Player
	if #boat.children >= SEATS then
		Page.toast(data.sailor, "The boat is full.")
	elseif boat.player then
		data.sailor:attach(boat, BOW)
	else
		player:possess(boat, HELM)
	end
end)

Events.onClient("dismount", function(player)
	if not player.character.parent then
		Scope.refuse("You are in no boat.")
	end
	player.character:detach()
end)
