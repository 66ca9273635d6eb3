--!strict
-- The engine does the harvesting. The right tool adds to the yield, and wears.

local Items = require("../lib/items")

local SETTLER: Terms = { kind = "player" }
local GATHERING: { [string]: { tool: string, required: boolean? } } = Game.table("gathering")

Behaviour.on("harvest", SETTLER, function(character, harvest)
	local rule = GATHERING[harvest.object]
	if rule and rule.required and not Items.held(character, rule.tool) then
		return false, `That takes a {rule.tool} in your hand.`
	end
	return true
end)

Behaviour.on("harvested", SETTLER, function(character, harvest)
	local rule = GATHERING[harvest.object]
	local tool = rule and Items.held(character, rule.tool)
	if tool then
		character:give(harvest.item, Items.data(tool).extra_yield)
		Items.wear(character, tool)
	end
end)
