--!strict
-- Hunger, cold water and armour. rules/settlers.toml says what the effects do, and this says when.

local Items = require("../lib/items")

local SETTLER: Terms = { kind = "player" }

Behaviour.on("depleted", SETTLER, function(character, change)
	if change.resource == "food" then
		character:addEffect("starving")
	end
end)

Behaviour.on("replenished", SETTLER, function(character, change)
	if change.resource == "food" then
		character:removeEffect("starving")
	end
end)

System.add("soak swimmers", SETTLER, function(characters)
	for _, character in characters do
		if character.mode == "swimming" and not character:effect("soaked") then
			character:addEffect("soaked")
		end
	end
end)

-- No tunic helps against hunger or bleeding.
Behaviour.on("damage", SETTLER, function(character, hit)
	local tunic = character:equipped("body")
	if tunic and not hit.effect then
		hit.amount = math.max(hit.amount - character:stat("armour"), 1)
		Items.wear(character, tunic)
	end
end)
