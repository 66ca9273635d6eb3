--!strict

local function coins(quantity: number)
	return { item = "coin", quantity = quantity }
end

test("members far apart share a bank, which pays each coin out once", function(world)
	local ada, bo = world:join("Ada"), world:join("Bo", vector.create(900, 0, 900))
	local bank = world:record("guild", "Wardens")
	ada:give("coin", 30)
	expect(ada:emit("guild-deposit", coins(30)), false)
	for _, member in { ada, bo } do
		expect(member:emit("guild-join", { name = "Wardens" }), true)
	end
	expect(ada:emit("guild-deposit", coins(31)), false)
	expect(ada:emit("guild-deposit", coins(30)), true)
	world:crash()
	expect({ ada:count("coin"), bank:count("coin"), #bank:get("members") }, { 0, 30, 2 })

	bo:emit("guild-withdraw", coins(20))
	ada:emit("guild-withdraw", coins(20))
	expect({ ada:count("coin"), bo:count("coin"), bank:count("coin") }, { 0, 20, 10 })
end)

test("the bank pays only its members, and hands back what it has no room for", function(world)
	local ada, bo, bank = world:join("Ada"), world:join("Bo"), world:record("guild", "Foragers")
	ada:emit("guild-join", { name = "Foragers" })
	bank:give("coin", 990)
	bank:send("withdraw", { member = bo, item = "coin", quantity = 5 })
	ada:give("coin", 25)
	ada:emit("guild-deposit", coins(25))
	expect({ ada:count("coin"), bo:count("coin"), bank:count("coin") }, { 15, 0, 1000 })
end)

test("the steward shows the bank, and moves items in and out", function(world)
	local ada, steward = world:join("Ada", vector.create(-8, 0, -15)), world:find("steward")
	local function choose(id: string): any
		expect(ada:emit("choose", { target = steward, id = id }), true)
		local events = ada:events()
		return events[#events].data
	end
	expect(choose("join:Wardens").title, "Bank of the Wardens")
	local first = choose("put:keepsake:1").choices[1]
	expect({ first.text, first.item, first.quantity }, { "Withdraw", "keepsake", 1 })
	expect(ada:count("keepsake"), 0)
	choose("take:keepsake:1")
	expect(ada:count("keepsake"), 1)
end)

test("nonsense from a client is refused, and fails no script", function(world)
	local ada = world:join("Ada")
	expect(ada:emit("guild-join", { name = "<b>" }), false)
	ada:emit("guild-join", { name = "Wardens" })
	for _, data in { 7, coins(0), coins(1.5), coins(1e9), { item = "dragon", quantity = 1 } } :: { any } do
		expect(ada:emit("guild-deposit", data), false)
	end
	expect(ada:emit("guild-withdraw", { item = "dragon", quantity = 1 }), true)
end)

test("a guild that its last member leaves holds nothing", function(world)
	local ada = world:join("Ada")
	expect(ada:emit("guild-join", { name = "Brief" }), true)
	expect(ada:emit("guild-leave"), true)
	expect(world:record("guild", "Brief"):get("members"), nil)
end)
