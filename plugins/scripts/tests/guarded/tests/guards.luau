local function expectFailure(world, words)
	local failures = table.concat(world:failures(), "\n")
	expect(if failures:find(words, 1, true) then words else failures, words)
end

for _, name in { "join", "interpolate", "sort", "find", "move", "shift", "copy", "values" } do
	test(`the budget counts the work of {name}`, function(world)
		expect(world:join("Eve"):emit("greedy", name), false)
		expectFailure(world, "scripts.work")
	end)
end

test("everyday work on text and lists is within the budget", function(world)
	expect({ world:join("Ada"):emit("modest") }, { true, { 4000, 1001, -1000 } })
end)

test("a guard that fails refuses, also once it is switched off", function(world)
	local ada = world:join("Ada")
	ada:give("potion")
	ada:emit("guard")
	for _ = 1, 7 do
		expect(ada:use("potion"), false)
		ada:damage(10)
		ada:send("withdraw")
	end
	expect({ ada:count("potion"), ada.health, ada:count("coin") }, { 1, 100, 0 })
	expectFailure(world, "switched off")
end)

test("damage on leaving kills", function(world)
	local coward = world:join("Coward")
	coward:leave()
	coward:rejoin()
	expect(coward:get("deaths"), 1)
end)

for name, words in {
	take = "given 3 arguments, and takes at most 2",
	scope = "takes at most 1",
	tags = "expected a list",
	position = "give an offset",
	offset = "needs a parent",
	quantity = "not a whole number",
	readOnly = "read-only",
} do
	test(`a mistake in {name} is named, and does nothing`, function(world)
		local ada = world:join("Ada")
		ada:give("axe")
		expect(ada:emit("mistake", name), false)
		expectFailure(world, words)
		expect(ada:count("axe"), 1)
	end)
end

test("a test's own calls take no argument that they would ignore", function(world)
	local ada = world:join("Ada")
	expect(pcall(ada.give, ada, "axe", 1, { quality = "junk" }, "twice"), false)
end)

test("a purchase waits for room, over a border and a crash", function(world)
	local ada = world:join("Ada")
	ada:give("axe", 4)
	ada:emit("buy")
	ada:handOff()
	world:crash()
	expect(#world:all("axe"), 0)
	ada:emit("sell")
	expect(ada:count("axe"), 4)
end)

test("a rider does not get off on the far side of a wall", function(world)
	local ada = world:join("Ada")
	ada:emit("ride")
	ada:emit("dismount")
	expect(ada.position.x < -0.1, true)
end)

test("scripts can tell what is within reach", function(world)
	local ada = world:join("Ada", vector.create(-1, 0, 20))
	for x, isReached in { [-3] = true, [1] = false, [-9] = false } do
		expect({ ada:emit("reaches", world:join(`At {x}`, vector.create(x, 0, 20))) }, { true, isReached })
	end
end)
