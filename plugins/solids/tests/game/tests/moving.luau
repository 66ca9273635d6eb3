local Testing = require("../lib/testing")
local at, ask, near, walks = Testing.at, Testing.ask, Testing.near, Testing.walks

test("a player walks over a bridge and under it, unless it has grown too tall", function(world)
	local ada, bo = world:join("Ada", at(-20, 100)), world:join("Bo", at(-1, 95))
	ada:walkTo(at(1, 100))
	bo:walkTo(at(1, 100))
	near(ada.position.y, 3)
	near(bo.position.y, 0)
	bo:walkTo(at(1, 105))
	bo.height = 3
	world:crash()
	expect(walks(bo, at(1, 95)), false)
	bo.height = nil
	expect(walks(bo, at(1, 95)), true)
end)

test("a hole leads into a cave, where scenery stops nobody and an unseen barrier does", function(world)
	local ada = world:join("Ada", at(-24, 200))
	expect(walks(ada, at(15, 200)), false)
	near(ada.position, at(9.5, 200, -4))
	world:crash()
	near(ask(ada, "waypoint", "cave.Altar"), at(6, 200, -4))
	near(world:find("idol").position, at(6, 200, -4))
	ada:walkTo(at(-24, 200))
	near(ada.position.y, 0)
end)

test("one who falls out of the world comes back where it fell", function(world)
	local ada = world:join("Ada", at(-24, 200))
	ada:walkTo(at(0, 200))
	walks(ada, at(0, 208))
	world:waitUntil(function()
		return ada.position.y == 0
	end)
	local runner = ask(ada, "spawn", { npc = "runner", position = at(0, 200) })
	runner.position = at(-14, 200, -10)
	world:waitUntil(function()
		return runner.position.y == 0
	end)
	near(runner.position, at(-14, 200), 12)
end)

test("one who is put inside a model comes out, and a bird that dies falls", function(world)
	local ada = world:join("Ada", at(-5, 50))
	ask(ada, "spawn", { prop = "cave", position = at(-2, 50, 15), solid = { model = "cave", scale = 2.2 } })
	ada.position = at(-5, 50, 4.1)
	assert(math.abs(ada.position.y - 4.1) > 1)

	local raven = ask(ada, "spawn", { npc = "raven", position = at(-5, 25) })
	raven.position = at(-5, 25, 9)
	raven.health = 0
	world:wait(2)
	expect(raven.position.y, 0)
end)

test("setting a position ends a fall", function(world)
	local ada = world:join("Ada")
	ada:set("held", true)
	world:wait(5)
	assert(ada.velocity.y > -3, `it falls at {ada.velocity.y} m/s`)
end)

test("a knock-back carries a player and an NPC over a border, and a wall stops it", function(world)
	local ada = world:join("Ada", at(-1, 20))
	local runner = ask(ada, "spawn", { npc = "runner", position = at(-1, 30) })
	ask(ada, "spawn", { prop = "wall", position = at(2, 30), solid = { width = 0.1, depth = 4, height = 9 } })
	for _, entity in { ada, runner } do
		ask(ada, "set", { entity = entity, key = "velocity", value = vector.create(30, 4, 0) })
	end
	world:waitUntil(function()
		return ada.position.x > 4 and runner.position.x > 1.4
	end, 2)
	world:wait(2)
	expect(ada.mode, "walking")
	assert(runner.position.x < 1.6)
end)

test("gravity and the way of moving are each entity's own, and last", function(world)
	local ada, bo, cy = world:join("Ada"), world:join("Bo"), world:join("Cy")
	ada.locomotion = "fly"
	bo.gravity = 0.5
	world:crash()
	for _, player in { ada, bo, cy } do
		player:handOff()
		player.position = at(-9, 9, 30)
	end
	world:wait(3)
	expect({ ada.mode, ada.position.y, bo.mode, cy.mode }, { "flying", 30, "falling", "walking" })
	assert(bo.position.y > 24)
end)

test("one who stands on a moving platform goes along, over a border", function(world)
	local ada = world:join("Ada", at(-9, 20))
	local raft = ask(ada, "spawn", { prop = "raft", position = at(-6, 20, 2), solid = { width = 4, depth = 4, height = 0.3 } })
	ada.position = at(-5, 20, 2.3)
	raft:set("drift", vector.create(3, 0.5, 0))
	world:waitUntil(function()
		return raft.position.x > 6
	end)
	raft:set("drift", nil)
	world:wait(0.5)
	near(ada.position - raft.position, at(1, 0, 0.3), 0.4)
end)

test("a player swims in water, and sails on it in a boat", function(world)
	local ada = world:join("Ada", at(-20, -180))
	world:wait(8)
	expect({ ada.mode, ask(ada, "water", ada.position), ask(ada, "water", at(-35, -180)) }, { "swimming", 5 })
	near(ada.position.y, 4, 0.6)

	local skiff = ask(ada, "spawn", { npc = "skiff", position = at(-18, -180, 5) })
	ask(ada, "possess", skiff)
	expect(walks(ada, at(40, -180)), false)
	expect({ skiff.mode, ada.mode }, { "sailing", "carried" })
	near(skiff.position.x, 29.5, 0.6)
	near(ada.position, skiff.position + at(0, 0, 1))
end)

test("a rider whose seat reaches through the ceiling gets off below it", function(world)
	local ada = world:join("Ada", at(1, 20))
	ask(ada, "spawn", { prop = "ceiling", position = at(0, 20, 2), solid = { width = 12, depth = 12, height = 0.2 } })
	ask(ada, "possess", ask(ada, "spawn", { npc = "runner", position = at(1, 20) }))
	ask(ada, "possess", nil)
	world:wait(1)
	expect(ada.position.y, 0)

	local raven = ask(ada, "spawn", { npc = "raven", position = at(1, 20), height = 0.3 })
	raven.position = at(1, 20, 1.65)
	ask(ada, "possess", raven)
	ask(ada, "possess", nil)
	world:wait(1)
	expect(ada.position.y, 0)
end)
