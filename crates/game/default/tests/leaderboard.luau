--!strict

test("the huntmaster ranks hunters by their kills", function(world)
	local ada, bo = world:join("Ada", vector.create(13, 0, 14)), world:join("Bo")
	local villagers = world:all("villager")
	for index, hunter in { ada, bo, bo } do
		villagers[index]:damage(1000, hunter)
	end
	world:crash()
	expect(ada:emit("interact", { target = world:find("huntmaster") }), true)
	local events = ada:events()
	expect(events[#events].data.text, "1. Bo: 2\n2. Ada: 1")
end)
