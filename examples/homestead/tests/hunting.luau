--!strict

local Play = require("./support/play")

local EAST = vector.create(1, 0, 0)

local function archer(world: TestWorld): TestEntity
	local ada = world:join("Ada", Play.at(-8, 5))
	Play.give(ada, { bow = 1, arrow = 1 })
	expect(ada:cast("shoot", EAST), false)
	expect(ada:lastError(), "UNKNOWN_ABILITY")
	ada:equip("bow")
	return ada
end

test("an arrow flies over a border, and makes its victim bleed", function(world)
	local ada, bo = archer(world), world:join("Bo", Play.at(8, 5))
	expect(ada:cast("shoot", EAST), true)
	world:waitUntil(function()
		return bo:effect("bleeding")
	end, 2)
	expect(bo.health < 88, true)
	expect((ada:equipped("hand") :: Stack).metadata.uses_left, "29")

	world:wait(1)
	expect({ ada:cast("shoot", EAST) }, { false, "That takes a bow and an arrow." } :: { any })
	ada:unequip("hand")
	ada:cast("shoot", EAST)
	expect(ada:lastError(), "UNKNOWN_ABILITY")
end)

test("an arrow that misses can be picked up", function(world)
	local ada = archer(world)
	ada:cast("shoot", EAST)
	world:wait(1)
	world:crash()
	local arrow = world:find("arrow")
	ada:teleport(arrow.position)
	expect(ada:pickUp(arrow), true)
	expect(ada:count("arrow"), 1)
end)

test("a bow that breaks takes its ability along", function(world)
	local ada = world:join("Ada", Play.at(-8, 5))
	ada:give("arrow")
	ada:give("bow", 1, { uses_left = "1" })
	ada:equip("bow")
	expect(ada:knows("shoot"), true)
	ada:cast("shoot", EAST)
	expect(ada:knows("shoot"), false)
end)
