local Testing = require("../lib/testing")
local at, ask, call = Testing.at, Testing.ask, Testing.call

local function withTwoAxes(world)
	local ada = world:join("Ada", at(-2, 20))
	call(ada, ada, "give", "axe", 1, { make = "heirloom" })
	call(ada, ada, "give", "axe", 1, { make = "junk" })
	return ada, table.unpack(ada:stacks())
end

test("one of two axes is taken, and only once", function(world)
	local ada, heirloom, junk = withTwoAxes(world)
	expect(ask(ada, "steps", { { "take", junk }, { "take", junk }, { "count", "axe" } }), { true, false, 1 })
	expect(ada:stacks(), { heirloom })
end)

test("a stack is transferred over a border as it is", function(world)
	local ada, heirloom, junk = withTwoAxes(world)
	local bo = world:join("Bo", at(9, 20))
	expect(call(ada, ada, "transfer", bo, junk), true)
	junk.slot = 0
	expect({ ada:stacks(), bo:stacks() }, { { heirloom }, { junk } })
end)

test("new metadata keeps the instance, is read back at once, and outlasts a crash", function(world)
	local ada, heirloom, junk = withTwoAxes(world)
	local results = ask(ada, "steps", { { "setMetadata", junk, { wear = "3" } }, { "stacks" } })
	junk.metadata = { wear = "3" }
	expect(results, { true, { heirloom, junk } })
	world:crash()
	expect(ada:stacks(), { heirloom, junk })
end)

test("a stack that was taken by its type is not taken again", function(world)
	local ada = world:join("Ada", at(-2, 20))
	ada:give("coin", 10)
	local coins = ada:stacks()[1]
	expect(ask(ada, "steps", { { "take", "coin", 4 }, { "take", coins }, { "take", coins, 6 } }), { true, false, true })
	expect(ada:count("coin"), 0)
end)

test("what a scope has given does not stand in for a stack that it has taken", function(world)
	local ada, bo = world:join("Ada", at(-2, 20)), world:join("Bo", at(9, 20))
	ada:give("coin", 10)
	local steps = { { "transfer", bo, "coin", 10 }, { "give", "coin", 10 }, { "transfer", bo, ada:stacks()[1] } }
	expect({ ask(ada, "steps", steps), ada:count("coin"), bo:count("coin") }, { { true, false, false }, 10, 10 })
end)

test("a stack stands for all that are like it, and a scope sees what it has taken by type", function(world)
	local ada = world:join("Ada", at(-2, 20))
	ada:give("coin", 120, { mint = "old" })
	ada:give("coin", 5)
	local coins = ada:stacks()[2]
	local results = ask(ada, "steps", { { "take", coins, 121 }, { "take", coins, 60 }, { "take", "coin", 10 }, { "stacks" } })
	expect(results, { false, true, true, ada:stacks() })
	expect({ ada:stacks()[1].quantity, ada:count("coin") }, { 50, 55 })
end)

test("scripts read an item's own keys", function(world)
	expect(ask(world:join("Ada"), "item", "coin").data, { worth = 1, tags = { "money" } })
end)
