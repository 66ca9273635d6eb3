--!strict
-- Horses to ride. One that is out of its stall has a timer, which brings it home however the ride has ended:
-- by dismounting, a death, a portal or a logout.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

local HORSE = { class = "horse" }
local SADDLE = vector.create(0, 1.1, 0)
local EARSHOT = 28 -- As far as a script is sure to see over a border.
local PATIENCE_SECONDS = 20
local CHECK_SECONDS = 2

local function stayOut(horse: Entity)
	horse:set("waitsUntil", Timer.now() + PATIENCE_SECONDS)
	Timer.interval(horse, "stray", CHECK_SECONDS)
end

Interact.add("horse", {
	verb = "Ride",
	setUp = function(horse)
		horse:set("stall", horse.position)
	end,
	use = function(character, horse)
		if character.parent then
			Scope.refuse("You are already riding.")
		end
		horse:send("mount", { rider = character })
		return nil
	end,
})

-- The horse decides, in its own region, so that two players cannot both get the saddle.
Behaviour.on("mount", HORSE, function(horse, data)
	local player = Player.of(data.rider)
	if horse:hasTag("taken") then
		Page.toast(data.rider, "That horse is taken.")
	elseif player then
		player:possess(horse, SADDLE)
		horse.goal = nil
		horse:addTag("taken")
		horse:set("interact", nil)
		stayOut(horse)
	end
end)

local function free(horse: Entity)
	horse:removeTag("taken")
	horse:set("interact", "Ride")
end

Events.onClient("dismount", function(player)
	local horse = player.possessed
	if horse.class ~= "horse" then
		Scope.refuse("You are not riding.")
	end
	player:possess(nil)
	player:teleport(horse.position + vector.create(math.cos(horse.yaw), 0, -math.sin(horse.yaw)))
	free(horse)
end)

Timer.on("stray", function(horse)
	if horse.player then
		horse:set("waitsUntil", Timer.now() + PATIENCE_SECONDS)
		return
	end
	free(horse)
	local stall: vector = horse:get("stall")
	if vector.magnitude(horse.position - stall) < 2 then
		Timer.clear(horse, "stray")
	elseif #Character.near(horse.position, EARSHOT) == 0 then
		-- Timers stop where nobody is, so it must be home before this region falls asleep.
		horse.goal = nil
		horse:teleport(stall)
	elseif Timer.now() >= horse:get("waitsUntil") then
		horse.goal = stall
	end
end)

-- A whistle calls the nearest free horse. Stopping `use` keeps the whistle in the bag.
Behaviour.on("use", { kind = "player" }, function(character, use)
	if use.item == "whistle" then
		local horse = Entity.nearest(character.position, EARSHOT, { class = "horse", none = { "taken" } })
		if not horse then
			return false, "No horse is in earshot."
		end
		horse:send("call", { to = character.position })
	end
	return true
end)

Behaviour.on("call", { class = "horse", none = { "taken" } }, function(horse, call)
	horse.goal = call.to
	stayOut(horse)
end)
