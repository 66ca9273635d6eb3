--!strict
-- Pressing E on something, and picking a line of its dialogue. What a client sends is checked here, once.
--
-- The handlers run in the character's region, so they may check and change the character. The target may be
-- over a border: to check and change that, they send it an action.

local Page = require("./page")

export type Interaction = {
	verb: string,
	setUp: ((target: Entity) -> ())?,
	use: (character: Entity, target: Entity) -> Page.Dialogue?,
	choose: ((character: Entity, target: Entity, id: string) -> Page.Dialogue?)?,
}

-- A metre more than the players' reach, since a client sees the world a little late.
local REACH = 7

-- Filled while the scripts load, and frozen after that.
local interactions: { [string]: Interaction } = {}

local function check(character: Entity, data: any): (Entity, Interaction)
	local target = if type(data) == "table" then data.target else nil
	if typeof(target) ~= "Entity" or not target.exists or not interactions[target.class] then
		Scope.refuse("There is nothing to use there.")
	elseif character.health <= 0 then
		Scope.refuse("You are dead.")
	elseif character:distanceTo(target) > REACH then
		Scope.refuse("That is too far away.")
	elseif not character:reaches(target, REACH) then
		Scope.refuse("Something is in the way.")
	end
	return target, interactions[target.class]
end

Events.onClient("interact", function(player, data)
	local target, interaction = check(player.character, data)
	return interaction.use(player.character, target)
end)

Events.onClient("choose", function(player, data)
	local target, interaction = check(player.character, data)
	if interaction.choose and type(data.id) == "string" then
		return interaction.choose(player.character, target, data.id)
	end
	return Scope.refuse("That is not a choice.")
end)

local Interact = {}

-- Gives every entity of a class a prompt, and keeps it from harm.
function Interact.add(class: string, interaction: Interaction)
	interactions[class] = interaction

	System.watch(`interact:{class}`, { class = class }, {
		enter = function(target)
			target:set("interact", interaction.verb)
			if interaction.setUp then
				interaction.setUp(target)
			end
		end,
	})

	Interact.protect(class)
end

function Interact.protect(class: string)
	Behaviour.on("damage", { class = class }, function()
		return false, "The town would not forgive that."
	end)
end

return Interact
