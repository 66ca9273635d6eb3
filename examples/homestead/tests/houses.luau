--!strict

local Play = require("./support/play")

-- The cabin's middle is at (0, 1.5), so it stands in all four regions. Its door is at z = -1.35, and its chest at 3.55.
local PORCH, INSIDE = Play.at(0, -3), Play.at(0.5, 2.5)

local function build(world: TestWorld): TestEntity
	local ada = world:join("Ada", PORCH)
	ada.yaw = 0
	ada:give("cabin")
	expect({ ada:use("cabin") }, { true })
	return ada
end

test("a cabin needs room, and a refused kit is kept", function(world)
	local ada = build(world)
	ada:give("cabin")
	expect({ ada:use("cabin") }, { false, "Something is in the way." } :: { any })
	ada:teleport(Play.at(17, 1))
	ada.yaw = math.pi / 2
	expect({ ada:use("cabin") }, { false, "A cabin needs dry, level ground." } :: { any })
	ada:teleport(Play.at(11, -4))
	ada.yaw = 0
	expect({ ada:use("cabin") }, { false, "That would shut in what others need." } :: { any })
	expect({ ada:count("cabin"), ada:count("key"), #world:all("door") }, { 1, 2, 1 })
end)

test("a locked door keeps a stranger from the chest", function(world)
	local ada, bo = build(world), world:join("Bo", Play.at(-1, -3))
	local door, chest = world:find("door"), world:find("chest")
	expect(ada:use("key"), true)
	world:crash()
	Play.interact(bo, door)
	expect(Play.toast(bo), "It is locked.")
	bo:give("key")
	expect({ bo:use("key") }, { false, "It fits no lock within reach." } :: { any })
	bo:teleport(Play.at(0, 5.5))
	expect(bo:open(chest), false)
	expect(bo:lastError(), "NO_LINE_OF_SIGHT")

	ada:use("key")
	bo:teleport(PORCH)
	Play.interact(bo, door)
	bo:walkTo(INSIDE)
	expect(bo:open(chest), true)
	expect(ada:count("key"), 2)
end)

test("a chest is shared until it is locked, even on one who has it open", function(world)
	local ada, bo = build(world), world:join("Bo", PORCH)
	local chest = world:find("chest")
	Play.interact(ada, world:find("door"))
	ada:walkTo(INSIDE)
	bo:walkTo(Play.at(0, -0.5))
	bo:walkTo(Play.at(-1.5, 2.5))
	ada:open(chest)
	bo:open(chest)
	expect(ada:putIn("coin", 30), true)
	expect(bo:takeOut("coin", 10), true)

	ada:use("key")
	expect({ bo:takeOut("coin") }, { false, "It is locked." } :: { any })
	world:crash()
	expect({ bo:open(chest) }, { false, "It is locked." } :: { any })
	expect({ ada:count("coin"), bo:count("coin"), chest:count("coin") }, { 20, 60, 20 })
end)

test("a crash at any tick of a move into the chest loses nothing, and doubles nothing", function(world)
	local ada = build(world)
	local chest = world:find("chest")
	Play.interact(ada, world:find("door"))
	ada:walkTo(Play.at(0, -0.5))
	ada:walkTo(Play.at(-1.5, 2.5))
	ada:open(chest)
	for tick = 1, 5 do
		world:crashIn(tick)
		expect(ada:putIn("coin", 1), true)
		expect({ ada:count("coin"), chest:count("coin") }, { 50 - tick, tick })
	end
end)
