--!strict

-- The chest stands east of the border at x = 0.
local WEST, EAST = vector.create(-2, 0, 23), vector.create(5, 0, 23)

test("of two openers one gets the contents, and the other once it has refilled", function(world)
	local ada, bo, chest = world:join("Ada", WEST), world:join("Bo", EAST), world:find("chest")
	local open = { target = chest }
	expect(ada:emit("interact", open), false)
	ada:give("key")
	expect(ada:emit("interact", open), true)
	-- Bo has paid his key too, in the same tick, and his action arrives second.
	chest:send("unlock", { opener = bo })
	chest:handOff()
	world:crash()
	expect({ ada:count("coin"), ada:count("key"), bo:count("coin"), bo:count("key") }, { 40, 0, 0, 1 })
	expect(bo:emit("interact", open), false)

	world:wait(30)
	expect(bo:emit("interact", open), true)
	expect({ bo:count("coin"), bo:count("key") }, { 40, 0 })
	expect(chest.dormant, true)
end)

test("a charm takes one death", function(world)
	local ada = world:join("Ada")
	ada:give("charm")
	ada:damage(1000)
	expect(ada.health >= 50, true)
	expect(ada:count("charm"), 0)
	ada:damage(1000)
	expect(ada.health, 0)
end)
