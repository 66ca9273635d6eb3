--!strict
-- Naming, picking and wearing out single stacks.

local Page = require("./page")

local ITEMS = Game.items()

local Items = {}

function Items.name(item: string): string
	return ITEMS[item].name
end

-- The game's own keys of its type: the `data.` columns of equipment.csv.
function Items.data(stack: Stack): { [string]: Value }
	return ITEMS[stack.item].data
end

function Items.describe(stack: Stack): string
	local quantity = if stack.instance then "" else `{stack.quantity} `
	local maker = if stack.metadata.maker then ` by {stack.metadata.maker}` else ""
	local uses = if stack.metadata.uses_left then ` ({stack.metadata.uses_left} uses left)` else ""
	return quantity .. Items.name(stack.item) .. maker .. uses
end

-- For a choice's id. If the bag changes while the dialogue is open, it finds the very same items or none.
function Items.key(stack: Stack): string
	return stack.instance or `{stack.slot}:{stack.quantity}:{stack.item}`
end

function Items.find(character: Entity, key: string): Stack
	for _, stack in character:stacks() do
		if Items.key(stack) == key then
			return stack
		end
	end
	return Scope.refuse("That is no longer in your bag.")
end

-- What is in the character's hand, if it is that kind of tool.
function Items.held(character: Entity, tool: string): Stack?
	local stack = character:equipped("hand")
	return if stack and Items.data(stack).tool == tool then stack else nil
end

-- The count is in the item's metadata, so it goes along into a chest, a letter or an auction.
function Items.wear(character: Entity, stack: Stack)
	local left = (tonumber(stack.metadata.uses_left) or Items.data(stack).durability) - 1
	if left > 0 then
		stack.metadata.uses_left = tostring(left)
		character:setMetadata(stack, stack.metadata)
	else
		character:take(stack)
		Page.toast(character, `Your {Items.name(stack.item):lower()} has worn out.`)
	end
end

return Items
