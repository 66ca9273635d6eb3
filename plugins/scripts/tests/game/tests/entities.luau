local function at(x, z)
	return vector.create(x, 0, z)
end

local function spawn(player, spec)
	return select(2, assert(player:emit("spawn", spec)))
end

local function call(player, on, method, ...)
	return player:emit("call", { on = on, method = method, with = { ... } })
end

local function expectNear(position, expected)
	assert(vector.magnitude(position - expected) < 0.8, `{position} is not near {expected}`)
end

test("values of every type, tags and properties are read and written across a border", function(world)
	local ada, bo, chest = world:join("Ada"), world:join("Bo", at(-6, -6)), world:find("chest")
	local all = { yes = true, pi = 3.25, text = "héllo", place = at(1, 2), who = ada, list = { 1, { deep = "x" } } }
	call(ada, chest, "set", "all", all)
	for _, player in { ada, bo } do
		call(player, chest, "add", "sum", 2)
		call(player, chest, "append", "names", player.name)
	end
	call(bo, chest, "remove", "names", "Ada")
	call(bo, chest, "addTag", "shiny")
	world:crash()
	expect({ call(ada, chest, "values") }, { true, { { all = all, sum = 4, names = { "Bo" } } } })
	expect({ call(ada, chest, "tags") }, { true, { { "shiny" } } })
	expect({ ada:emit("read", { of = world:find("horse"), property = "health" }) }, { true, 50 })
end)

test("a system moves what matches over borders, once a tick, and leaves the dormant alone", function(world)
	local ada = world:join("Ada")
	local spec = { prop = "leaf", position = at(-10, 9), values = { drift = at(5, 0) } }
	local leaf = spawn(ada, spec)
	spec.dormant = true
	local sleeper = spawn(ada, spec)
	local deer = spawn(ada, { npc = "deer", position = at(-20, 20), dormant = true })
	local start, grazing = leaf.position, deer.position
	world:wait(6)
	call(ada, leaf, "addTag", "anchored")
	assert(math.abs(leaf.position.x - start.x - 30) < 2.1, leaf.position.x)
	expect({ sleeper.position, deer.position }, { at(-10, 9), grazing })

	sleeper.dormant = false
	deer:damage(1)
	world:waitUntil(function()
		return sleeper.position.x > 5 and deer.position ~= grazing
	end)
end)

test("searches find neighbours' entities, nearest first", function(world)
	local ada = world:join("Ada")
	spawn(ada, { prop = "leaf", position = at(14, 6), values = { drift = at(0, 0) } })
	local near = { "Knight", "chest", "horse", "leaf" }
	expect({ ada:emit("search", 25) }, { true, { near = near, drifter = "leaf", found = true } })
	expect({ ada:emit("search", 12) }, { true, { near = { "Knight", "chest" }, found = true } })
end)

test("a watch sees an entity enter once and leave once, whatever befalls its region", function(world)
	local ada, chest = world:join("Ada"), world:find("chest")
	chest:set("witness", ada)
	chest:set("glow", true)
	chest:handOff()
	world:crash()
	world:reload()
	expect(chest:get("entered"), 1)
	chest:set("glow", nil)
	chest:set("glow", true)
	expect(chest:get("entered"), 2)
	ada:emit("destroy", chest)
	expect(ada:get("left"), { "chest", "chest" })
	world:wait(2)
	assert(world:find("chest") ~= chest, "its spawner has made another")
end)

test("timers travel, outlast a crash, and wait for an offline character", function(world)
	local ada = world:join("Ada")
	expect({ ada:emit("timers") }, { true, 3 })
	ada:handOff()
	world:crash()
	expect(ada:get("rings"), nil)
	world:wait(7.5)
	expect(ada:get("rings"), { "once", "again", "again" })
	ada:leave()
	world:skip(2000)
	ada:rejoin()
	expect(ada:get("rings"), { "once", "again", "again", "again" })
end)

test("items are counted within a scope, wait for room only if kept, and move once between two who loot", function(world)
	local ada, bo, chest = world:join("Ada"), world:join("Bo", at(6, 6)), world:find("chest")
	expect({ ada:emit("craft") }, { true, { false, true, 10 } })
	expect({ ada:count("coin"), #world:all("coin") }, { 10, 0 })

	chest:give("sword", 3)
	ada:emit("loot", chest)
	bo:emit("loot", chest)
	expect({ ada:count("sword"), #world:all("sword"), bo:count("sword"), chest:count("sword") }, { 2, 0, 0, 0 })
	call(ada, ada, "take", "coin", 10)
	expect(ada:count("sword"), 3)

	expect({ call(bo, chest, "take", "sword") }, { false, "the game's script has failed" })
	assert(string.find(world:failures()[1], "send it an action"))
end)

test("a family is attached across a border, crosses whole, and goes offline with its character", function(world)
	local ada, chest = world:join("Ada"), world:find("chest")
	local lamp = spawn(ada, { prop = "lamp", parent = chest, offset = vector.create(0, 2, 0) })
	call(ada, chest, "attach", ada, at(0, -1))
	ada:walkTo(at(40, 6))
	expectNear(chest.position, ada.position - at(1, 0))
	expectNear(lamp.position, chest.position + vector.create(0, 2, 0))

	expect({ call(ada, ada, "attach", lamp) }, { false, "the game's script has failed" })
	assert(string.find(world:failures()[1], "descendants"))

	local hat = spawn(ada, { prop = "hat", parent = ada })
	ada:leave()
	expect({ hat.exists, chest.exists, lamp.parent }, { false, true, chest })
	ada:rejoin()
	ada:teleport(at(-300, -300))
	expect(hat.parent, ada)
	expectNear(hat.position, at(-300, -300))

	chest:teleport(at(-295, -300))
	ada:emit("destroy", chest)
	expect(lamp.exists, false)
end)

test("two who are attached to each other at once across a border end up with one parent at most", function(world)
	local ada = world:join("Ada")
	local west, east = spawn(ada, { prop = "west", position = at(-9, 9) }), spawn(ada, { prop = "east", position = at(9, 9) })
	ada:emit("knot", { west, east })
	world:wait(12)
	world:failures()
	expect({ west.exists, east.exists, west.parent ~= nil and east.parent ~= nil }, { true, true, false })
end)

test("NPCs, bodies and items are spawned and driven", function(world)
	local ada, horse = world:join("Ada"), world:find("horse")
	ada:emit("sendToGate", horse)
	world:waitUntil(function()
		return horse:get("log") ~= nil
	end)
	expect({ horse:get("log"), horse.goal }, { { "arrived" } })
	expectNear(horse.position, at(20, 6))

	local crate = spawn(ada, { body = "crate", position = at(6, 14) })
	call(ada, crate, "push", at(0, 300))
	world:wait(2)
	assert(crate.position.z > 15, crate.position)

	expect(ada:pickUp(spawn(ada, { item = "coin", quantity = 7, position = at(-4, 6) })), true)
	expect(ada:count("coin"), 7)

	horse:teleport(at(2, 6))
	call(ada, horse, "attack", ada)
	world:waitUntil(function()
		return ada.health < 100
	end)
end)

test("a ray meets a solid, an NPC, or nothing", function(world)
	local ada = world:join("Ada", at(-6, -6))
	expect({ ada:emit("cast", vector.create(-6, 1, -40)) }, { true, { 13 } })
	expect({ ada:emit("cast", vector.create(20, 1, -6)) }, { true, { 9, "horse" } })
	expect({ ada:emit("cast", vector.create(-30, 1, -6)) }, { true })
end)

test("random numbers are in range, and differ from call to call", function(world)
	local ada = world:join("Ada")
	local _, first = ada:emit("roll")
	local _, second = ada:emit("roll")
	assert(first[1] ~= second[1] and first[1] >= 0 and first[1] < 1 and first[2] >= 1 and first[2] <= 6)
end)
