local function at(x, z)
	return vector.create(x, 0, z)
end

local function spawn(player, spec)
	return select(2, assert(player:emit("spawn", spec)))
end

local function call(player, on, method, ...)
	return select(2, assert(player:emit("call", { on = on, method = method, with = { ... } })))[1]
end

local function read(player, of, property)
	return select(2, assert(player:emit("read", { of = of, property = property })))
end

test("a character says how it stands, across a border too", function(world)
	local ada, bo = world:join("Ada"), world:join("Bo", at(6, 6))
	for _, reader in { ada, bo } do
		expect({ read(reader, ada, "mode"), read(reader, ada, "velocity") }, { "walking", vector.zero })
		expect({ read(reader, ada, "mana"), read(reader, ada, "energy") }, { 50, 100 })
		assert(math.abs(vector.magnitude(read(reader, ada, "aim")) - 1) < 0.001)
	end
	ada:emit("ride", world:find("horse"))
	expect(read(ada, ada, "mode"), "carried")
end)

test("a player says which session it is in", function(world)
	local ada = world:join("Ada")
	local _, first = ada:emit("session")
	expect({ first.state, first.online, first.players }, { "ready", true, 1 })
	ada:leave()
	ada:rejoin()
	expect(select(2, ada:emit("session")).number, first.number + 1)
end)

test("entities are found by tag, by parent and by query", function(world)
	local ada = world:join("Ada")
	local hat = spawn(ada, { prop = "hat", parent = ada, tags = { "worn" } })
	expect({ ada:emit("survey") }, { true, { worn = { hat }, ground = at(-9, 9) } })
	expect(read(ada, ada, "children"), { hat })
	expect(call(ada, hat, "matches", { every = { "worn" } }), true)
	expect(call(ada, ada, "matches", { every = { "worn" } }), false)
end)

test("an NPC joins a group and leaves it", function(world)
	local ada, horse = world:join("Ada"), world:find("horse")
	ada:emit("assign", { of = horse, property = "group", value = 7 })
	world:reload()
	expect(read(ada, horse, "group"), 7)
	ada:emit("assign", { of = horse, property = "group" })
	expect(read(ada, horse, "group"), nil)
end)

test("metadata stays with items, and keeps them from stacking with others", function(world)
	local ada, chest = world:join("Ada"), world:find("chest")
	call(ada, chest, "give", "coin", 2, { mint = "Nørth" })
	call(ada, ada, "give", "coin", 1)
	ada:emit("loot", chest)
	world:crash()
	expect(call(ada, ada, "stacks"), {
		{ slot = 0, item = "coin", quantity = 1, metadata = {} },
		{ slot = 1, item = "coin", quantity = 2, metadata = { mint = "Nørth" } },
	})
	expect(ada:emit("call", { on = ada, method = "give", with = { "coin", 1, { mint = string.rep("x", 600) } } }), false)
	assert(string.find(world:failures()[1], "512"))
end)

test("a body keeps the yaw that it is given, and a teleport puts it on the ground", function(world)
	local ada = world:join("Ada")
	local crate = spawn(ada, { body = "crate", position = at(-9, 14) })
	world:wait(5)
	ada:emit("assign", { of = crate, property = "yaw", value = 1 })
	world:wait(1)
	assert(math.abs(crate.yaw - 1) < 0.05, crate.yaw)
	local height = crate.position.y
	crate:teleport(at(-14, 14))
	assert(math.abs(crate.position.y - height) < 0.1 and math.abs(crate.position.x + 14) < 0.1, crate.position)
end)
