--!strict
-- Recipes come from data/recipes.csv. Only the character changes, so it does not matter which region has the station.

local Input = require("../lib/input")
local Items = require("../lib/items")
local Page = require("../lib/page")

type Recipe = { station: string, quantity: number, needs: { [string]: number } }

local STATIONS = { "workbench", "campfire" }
local RECIPES: { [string]: Recipe } = Game.table("recipes")

-- The engine cannot know what a game's own table means. An error here is reported by `marchland check`.
for id, recipe in RECIPES do
	assert(Game.item(id), `the recipe {id} makes no item`)
	assert(table.find(STATIONS, recipe.station), `the recipe {id} has no known station`)
	for item in recipe.needs do
		assert(Game.item(item), `the recipe {id} needs {item}, which is no item`)
	end
end

local function offer(character: Entity, id: string, recipe: Recipe): Page.Choice
	local needs, lacksAny = {}, false
	for item, quantity in recipe.needs do
		table.insert(needs, `{quantity} {Items.name(item):lower()}`)
		lacksAny = lacksAny or character:count(item) < quantity
	end
	table.sort(needs)
	return { id = `craft:{id}`, text = `{Items.name(id)}: {table.concat(needs, ", ")}`, disabled = lacksAny }
end

local function menu(character: Entity, station: Entity): Page.Dialogue
	local choices = {}
	for id, recipe in RECIPES do
		if recipe.station == station.class then
			table.insert(choices, offer(character, id, recipe))
		end
	end
	table.sort(choices, function(a, b)
		return a.text < b.text
	end)
	return { speaker = station, text = "What will you make?", choices = choices }
end

-- Each piece of equipment teaches its maker something, and the next is better for it.
local function makeEquipment(character: Entity, item: Item)
	local metadata, craft = { maker = character.name }, character:stat("craft")
	if craft > 0 then
		-- The engine adds this to the stats of whoever equips the item.
		metadata[if item.data.tool then "add.might" else "add.armour"] = tostring(craft)
	end
	character:give(item.id, 1, metadata)
	character:setStat("craft", character:baseStat("craft") + 1)
end

System.watch("name the workbench", { class = "workbench" }, {
	enter = function(bench)
		bench.name = "Workbench"
	end,
})

for _, station in STATIONS do
	Input.onUse(station, "Craft", menu)
end

Input.onChoice("craft", STATIONS, function(character, id, station)
	local recipe, item = RECIPES[id], Game.item(id)
	if not recipe or not item or recipe.station ~= station.class then
		Scope.refuse("That cannot be made here.")
	end
	for needed, quantity in recipe.needs do
		if not character:take(needed, quantity) then
			-- A refusal undoes the scope, which puts back whatever was taken before.
			Scope.refuse("You lack the materials.")
		end
	end
	if item.data.durability then
		makeEquipment(character, item)
	else
		character:give(id, recipe.quantity)
	end
	return menu(character, station)
end)
