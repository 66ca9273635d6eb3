--!strict
-- Nobody wastes a potion on a slip of the mouse. Food can always be eaten.

-- What each restores beside health, as game.toml says.
local RESTORES = { potion = "mana", tonic = "energy" }

Behaviour.on("use", { kind = "player" }, function(character, use)
	local resource: string? = RESTORES[use.item]
	if resource and character.health >= character.maxHealth and character:resource(resource) >= character:stat(`max_{resource}`) then
		return false, `Your health and {resource} are full.`
	end
	return true
end)
