--!strict

-- The elder stands south of the border at z = 0, so this is within reach of her but in another region.
local OVER_THE_BORDER = vector.create(-18, 0, -2)

local function acceptQuest(world: TestWorld): (TestEntity, TestEntity)
	local ada, elder = world:join("Ada", OVER_THE_BORDER), world:find("elder")
	local _, offer = ada:emit("interact", { target = elder })
	expect(offer.choices[1].id, "accept")
	expect(ada:emit("choose", { target = elder, id = "accept" }), true)
	return ada, elder
end

test("the quest pays once, through a hand-off and crashes", function(world)
	local ada, elder = acceptQuest(world)
	local deliver = { target = elder, id = "deliver" }
	expect(ada:emit("choose", deliver), false)

	ada:give("herb", 5)
	ada:send("harvested", { item = "herb", quantity = 2 })
	expect(ada:harvest("grass"), true)
	ada:handOff()
	world:crash()
	expect(ada:get("quest").progress, 3)
	expect(ada:get("quest").item, "herb")

	ada:teleport(OVER_THE_BORDER)
	expect(ada:emit("choose", deliver), true)
	expect(ada:events()[1].data.text, "+25 Coin")
	world:crash()
	expect(ada:emit("choose", deliver), false)
	expect(ada:emit("choose", { target = elder, id = "accept" }), false)
	expect({ ada:count("herb"), ada:count("coin"), ada:count("key") }, { 3, 25, 1 })
	expect(ada:get("quest"), nil)
end)

test("the quest runs out, also while offline, and can be taken again", function(world)
	local ada, elder = acceptQuest(world)
	local quest = ada:get("quest")
	quest.due -= 172 -- Leaves 8 s.
	ada:set("quest", quest)
	ada:handOff()
	expect(ada:get("quest"), quest)
	ada:leave()
	world:wait(8)
	ada:rejoin()
	expect(ada:get("quest"), nil)
	expect(ada:events()[1].name, "toast")
	expect(ada:emit("choose", { target = elder, id = "accept" }), true)
end)
