local Testing = require("../lib/testing")
local at, ask, near, journey, any = Testing.at, Testing.ask, Testing.near, Testing.journey, Testing.any

-- A player keeps the regions around it running.
local function npcAt(world, npc, position)
	local ada = world:join("Ada", at(position.x - 3, position.z + 3))
	return ask(ada, "spawn", { npc = npc, position = position }), ada
end

test("an NPC gets onto a bridge from under it by a ramp, and back", function(world)
	local runner = npcAt(world, "runner", at(-1, 100))
	for _, goal in { at(1, 100, 3), at(1, 100) } do
		local trail = journey(world, runner, goal)
		assert(any(trail, function(it)
			return math.abs(it.x) > 15
		end))
	end
end)

test("an NPC passes under a bridge, and one too tall for it does not", function(world)
	for npc, fits in { runner = true, giant = false } do
		local trail = journey(world, npcAt(world, npc, at(-1, 90)), at(1, 110))
		expect(not any(trail, function(it)
			return math.abs(it.x) > 5
		end), fits)
	end
end)

test("an NPC climbs stairs that were built a moment ago, also after a crash on the way", function(world)
	local runner, ada = npcAt(world, "runner", at(-4, 30))
	ask(ada, "stairs", at(-2, 20))
	runner.goal = at(5, 21, 2.4)
	world:wait(0.6)
	world:crash()
	world:waitUntil(function()
		return vector.magnitude(runner.position - at(5, 21, 2.4)) < 0.7
	end, 10)
end)

test("an NPC goes round a wall that is built across its way", function(world)
	local runner, ada = npcAt(world, "runner", at(-20, 20))
	runner.goal = at(20, 20)
	world:wait(0.5)
	ask(ada, "spawn", { prop = "wall", position = at(1, 20), solid = { width = 0.3, depth = 30, height = 3 } })
	assert(any(journey(world, runner, at(20, 20)), function(it)
		return math.abs(it.z - 20) > 15
	end))
end)

test("a wolf stays outside until the door opens, and then comes round to it", function(world)
	local ada = world:join("Ada", at(2, 20))
	local door = ask(ada, "room", at(1, 20))
	local wolf = ask(ada, "spawn", { npc = "wolf", position = at(6, 20) })
	ask(ada, "call", { entity = wolf, method = "attack", argument = ada })
	world:wait(10)
	expect(ada.health, 1000)
	door.solid = nil
	world:wait(10)
	ask(ada, "call", { entity = wolf, method = "attack", argument = ada })
	world:waitUntil(function()
		return ada.health < 1000
	end, 10)
	near(wolf.position, ada.position, 3)
end)

test("an NPC finds the way down into a cave", function(world)
	journey(world, npcAt(world, "runner", at(4, 200)), at(6, 200, -4))
end)

test("a boat goes round an island, and a bird over a bridge", function(world)
	local trail = journey(world, npcAt(world, "skiff", at(-20, -200, 5)), at(20, -200, 5))
	expect(any(trail, function(it)
		return vector.magnitude(at(it.x, it.z + 200)) < 6 or it.y < 4
	end), false)
	journey(world, npcAt(world, "raven", at(-1, 90)), at(1, 110, 12))
end)

test("a car with its nose to a wall turns, and drives round it", function(world)
	local car, ada = npcAt(world, "car", at(0.2, 18.8))
	ask(ada, "spawn", { prop = "wall", position = at(0, 20), solid = { width = 4, depth = 0.3, height = 3 } })
	journey(world, car, at(0, 30))
end)
