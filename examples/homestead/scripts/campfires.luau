--!strict
-- An ability whose effect is a script's. The engine has checked the range, the cast time, the cost and the cooldown.

local WOOD = 3
local BURN_SECONDS = 180
local WARMTH_METRES = 4

-- This runs when the cast ends. A refusal costs no energy, and starts no cooldown.
Ability.on("kindle", function(character, use)
	local place = Zone.floor(use.point :: vector + vector.create(0, 0.5, 0))
	if place.y < (Zone.water(place) or -math.huge) then
		Scope.refuse("It is too wet there.")
	elseif not character:take("wood", WOOD) then
		Scope.refuse(`A fire takes {WOOD} wood.`)
	end
	local fire = Entity.spawn({ prop = "campfire", name = "Campfire", position = place })
	Timer.interval(fire, "warm", 1)
	Timer.delay(fire, "burnOut", BURN_SECONDS)
end)

Timer.on("warm", function(fire)
	for _, character in Character.near(fire.position, WARMTH_METRES) do
		character:dispel("cold")
	end
end)

Timer.on("burnOut", function(fire)
	fire:destroy()
end)
