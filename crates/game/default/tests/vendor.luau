--!strict

test("the pedlar pays for goods, and sells only to those who can pay", function(world)
	local ada, vendor = world:join("Ada", vector.create(7, 0, -14)), world:find("vendor")
	local buy, sell = { target = vendor, id = "buy-tonic" }, { target = vendor, id = "sell-pelt" }
	ada:give("pelt", 2)
	expect(ada:emit("choose", sell), true)
	expect({ ada:emit("choose", buy) }, { false, "You cannot afford that." } :: { any })
	expect(ada:emit("choose", sell), true)
	expect(ada:emit("choose", buy), true)
	world:crash()
	expect({ ada:count("pelt"), ada:count("coin"), ada:count("tonic") }, { 0, 2, 1 })
end)
