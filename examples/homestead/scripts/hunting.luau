--!strict
-- Whoever holds a bow has the ability `shoot`, by data/equipment.csv.
-- A script fires the arrow, and hears where that lands.

local Items = require("../lib/items")

local ARROW_DAMAGE = 12

Ability.on("shoot", function(character, use)
	local bow = Items.held(character, "bow")
	if not bow or not character:take("arrow") then
		Scope.refuse("That takes a bow and an arrow.")
	end
	character:fire({
		asset = "arrow",
		speed = 40,
		range = 24,
		at = use.point,
		damage = ARROW_DAMAGE + character:stat("might"),
		effects = { "bleeding" },
	})
	Items.wear(character, bow)
end)

-- One that misses can be picked up again.
Behaviour.on("impact", { class = "arrow" }, function(_, impact)
	if not impact.target then
		Entity.spawn({ item = "arrow", position = impact.position })
	end
end)
