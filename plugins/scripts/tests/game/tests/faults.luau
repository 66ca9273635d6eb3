local WHERE_STATE_GOES = "entity:set(name, value)"

for _, case in {
	{ "error", 6, "boom\n    at scripts/faults.luau:6 in explode\n    at scripts/faults.luau:14" },
	{ "loop", 15, "scripts.work" },
	{ "caughtLoop", 16, "scripts.work" },
	{ "memory", 17, "scripts.memory" },
	{ "leap", 18, "scripts.memory" },
	{ "recursion", 31, "16 handlers" },
	{ "stack", 10, "stack overflow" },
	{ "effects", 21, "scripts.effects" },
	{ "global", 22, WHERE_STATE_GOES },
	{ "table", 23, WHERE_STATE_GOES },
	{ "member", 25, 'no member "helth"' },
	{ "value", 26, "got function" },
	{ "late", 27, "top of a file" },
	{ "key", 28, "no key `valeus`" },
} do
	local name, line, words = table.unpack(case)
	test(`a mistake is reported with its place, and leaves no trace: {name}`, function(world)
		local ada = world:join("Ada")
		expect({ ada:emit("mistake", name) }, { false, "the game's script has failed" })
		local failures = world:failures()
		expect(#failures, 1)
		assert(string.find(failures[1], `scripts/faults.luau:{line}: `, 1, true) == 1, failures[1])
		assert(string.find(failures[1], words, 1, true), failures[1])
		expect({ ada:get("trace"), ada:count("coin") }, { nil, 0 })
		expect(ada:emit("roll"), true)
	end)
end

test("a file's local is put back, and the sandbox has no way out", function(world)
	local ada = world:join("Ada")
	ada:emit("mistake", "upvalue")
	local failure = world:failures()[1]
	assert(string.find(failure, "`tally`") and string.find(failure, WHERE_STATE_GOES, 1, true), failure)
	expect({ ada:emit("sandbox") }, { true, { true, 0, false, false } })
end)

test("handlers that set each other off for ever by their effects are stopped", function(world)
	local ada = world:join("Ada")
	ada:set("spiral", 0)
	ada:set("silent", true)
	ada:set("thorns", true)
	ada:damage(1)
	local failures = world:failures()
	expect(#failures, 2)
	assert(string.find(failures[1], "faults.luau:32: 16 handlers") and string.find(failures[2], "faults.luau:33: 16 handlers"))
	assert(ada:get("spiral") < 16 and ada.health > 98)
end)

test("a system that keeps failing is switched off for a minute", function(world)
	local ada = world:join("Ada")
	ada:set("fragile", true)
	world:wait(2)
	local failures = world:failures()
	expect(#failures, 5)
	assert(string.find(failures[5], "the system `fragile`, which is now switched off for 60 s"), failures[5])
	ada:set("fragile", false)
	world:wait(50)
	expect(ada:get("runs"), nil)
	world:wait(10)
	assert(ada:get("runs") > 0)
end)

test("one client's nonsense switches a handler off for that client alone", function(world)
	local ada, bo = world:join("Ada"), world:join("Bo")
	for _ = 1, 7 do
		ada:emit("change", "not a list")
	end
	expect(#world:failures(), 5)
	expect({ (ada:emit("change", { of = ada, to = { 1 } })), (bo:emit("change", { of = bo, to = { 1 } })) }, { false, true })
end)
