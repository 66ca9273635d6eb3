--!strict
-- The workbench. Only the character's own bag changes, so it does not matter which region has the bench.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

type Recipe = { item: string, text: string, needs: { [string]: number } }

local RECIPES: { Recipe } = {
	{ item = "tonic", text = "Tonic: 2 berries, 1 herb", needs = { berries = 2, herb = 1 } },
	{ item = "whistle", text = "Horse whistle: 2 wood", needs = { wood = 2 } },
	{ item = "key", text = "Chest key: 4 stone, 2 wood", needs = { stone = 4, wood = 2 } },
}

local function canAfford(character: Entity, recipe: Recipe): boolean
	for item, quantity in recipe.needs do
		if character:count(item) < quantity then
			return false
		end
	end
	return true
end

local function menu(character: Entity, bench: Entity): Page.Dialogue?
	local choices: { Page.Choice } = {}
	for index, recipe in RECIPES do
		choices[index] = { id = recipe.item, text = recipe.text, disabled = not canAfford(character, recipe) }
	end
	return Page.liveDialogue(bench, "What will you make?", choices)
end

local function craft(character: Entity, recipe: Recipe)
	for item, quantity in recipe.needs do
		if not character:take(item, quantity) then
			-- A refusal undoes the scope, which puts back whatever was taken before.
			Scope.refuse("You lack the materials.")
		end
	end
	Page.give(character, recipe.item, 1)
end

Interact.add("workbench", {
	verb = "Craft",
	setUp = function(bench)
		bench.name = "Workbench"
		bench.dormant = true
	end,
	use = menu,
	choose = function(character, bench, id)
		for _, recipe in RECIPES do
			if recipe.item == id then
				craft(character, recipe)
				return menu(character, bench)
			end
		end
		return Scope.refuse("That is not a choice.")
	end,
})
