--!strict

local Play = require("./support/play")

local function launch(world: TestWorld): (TestEntity, TestEntity)
	local ada = world:join("Ada", Play.at(18, 1))
	ada:give("boat")
	ada.yaw = -math.pi / 2
	expect({ ada:use("boat") }, { false, "Stand at the shore, and face the water." } :: { any })
	ada.yaw = math.pi / 2
	expect({ ada:use("boat") }, { true })
	return ada, world:find("boat")
end

test("two sail to the small island, over a border and through a crash, and land dry", function(world)
	local ada, boat = launch(world)
	local bo, cy = world:join("Bo", Play.at(18, -1)), world:join("Cy", Play.at(18, -1))
	for _, sailor in { ada, bo, cy } do
		expect(Play.interact(sailor, boat), nil)
	end
	expect(Play.toast(cy), "The boat is full.")

	ada:walkTo(Play.at(45, -8))
	world:crash()
	expect({ ada.parent, bo.parent }, { boat, boat })
	expect(boat.mode, "sailing")
	ada:walkTo(Play.at(69.5, 2))
	expect(ada:emit("dismount"), true)
	expect(Play.interact(bo, boat), nil)
	for _, sailor in { ada, bo } do
		sailor:walkTo(Play.at(75, 2))
		expect(sailor:effect("soaked"), nil)
	end
end)

test("the helm is free again when its player logs out", function(world)
	local ada, boat = launch(world)
	local bo = world:join("Bo", Play.at(18, -1))
	Play.interact(ada, boat)
	ada:leave()
	Play.interact(bo, boat)
	bo:walkTo(Play.at(30, -3))
	expect(boat.position.x > 28, true)
end)
