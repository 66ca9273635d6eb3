--!strict

test("a recipe takes all of its materials or none, over a border", function(world)
	local ada, bench = world:join("Ada", vector.create(-24, 0, 1)), world:find("workbench")
	local key = { target = bench, id = "key" }
	ada:give("stone", 4)
	local _, menu = ada:emit("interact", { target = bench })
	expect({ menu.choices[3].disabled, menu.live }, { true, true })
	expect({ ada:emit("choose", key) }, { false, "You lack the materials." } :: { any })
	expect(ada:count("stone"), 4)

	ada:give("wood", 3)
	expect(ada:emit("choose", key), true)
	expect(ada:events()[1].data, { text = "+1 Chest key", item = "key" })
	ada:handOff()
	world:crash()
	expect({ ada:count("key"), ada:count("stone"), ada:count("wood") }, { 1, 0, 1 })
	expect(bench.dormant, true)
end)
