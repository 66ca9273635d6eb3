--!strict
-- The charm from the chest takes one death in its bearer's place.

local Page = require("../lib/page")

Behaviour.on("death", { kind = "player" }, function(character)
	if not character:take("charm") then
		return true
	end
	character.health = character.maxHealth / 2
	Page.toast(character, "Your charm crumbles, and you live.")
	return false -- Stops the death, and keeps the writes above.
end)
