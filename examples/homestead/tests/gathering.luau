--!strict

local Play = require("./support/play")

test("an axe in the hand adds to the yield, and wears", function(world)
	local ada = world:join("Ada", Play.at(1, 11))
	ada:give("stone_axe")
	local axe = Play.stackOf(ada, "stone_axe")
	expect(ada:equip(axe), true)
	expect(ada:stat("might"), 3)
	expect(ada:harvest("tree"), true)
	world:crash()
	local worn = ada:equipped("hand") :: Stack
	expect({ ada:count("wood"), worn.instance, worn.metadata.uses_left }, { 4, axe.instance, "7" } :: { any })

	expect(ada:harvest("rock"), true)
	expect(ada:count("stone"), 2)
	expect(ada:equipped("hand"), worn)
end)

test("a pickaxe that is needed for ore breaks at its last use", function(world)
	local ada = world:join("Ada", Play.at(79, 1))
	expect({ ada:harvest("vein") }, { false, "That takes a pickaxe in your hand." } :: { any })
	ada:give("stone_pickaxe", 1, { uses_left = "1" })
	ada:equip("stone_pickaxe")
	expect(ada:harvest("vein"), true)
	world:crash()
	expect({ ada:count("ore"), ada:count("stone_pickaxe"), ada:stat("might") }, { 2, 0, 0 })
	expect(ada:equipped("hand"), nil)
	expect(Play.toast(ada), "Your stone pickaxe has worn out.")
end)
