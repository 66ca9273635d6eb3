local Testing = require("../lib/testing")
local at, ask, near, walks = Testing.at, Testing.ask, Testing.near, Testing.walks

local WALL = { width = 0.3, depth = 8, height = 3 }

test("a door stops a player from either side of a border and after a crash, until it opens", function(world)
	local ada, bo = world:join("Ada", at(-3, 20)), world:join("Bo", at(3, 21))
	local door = ask(ada, "spawn", { prop = "door", position = at(-0.1, 20), solid = WALL })
	world:crash()
	expect({ walks(ada, at(3, 20)), walks(bo, at(-3, 21)) }, { false, false })
	near(ada.position, at(-0.65, 20))
	near(bo.position, at(0.45, 21))

	ask(bo, "set", { entity = door, key = "solid" })
	world:crash()
	expect({ walks(ada, at(3, 20)), walks(bo, at(-3, 21)) }, { true, true })
end)

test("a long wall stands in the next region too, for as long as its prop exists", function(world)
	local ada = world:join("Ada", at(-30, 30))
	local wall = ask(ada, "spawn", { prop = "wall", position = at(-2, 20), solid = { width = 64, depth = 1, height = 3 } })
	world:reload()
	local bo = world:join("Bo", at(29, 23))
	expect(walks(bo, at(29, 17)), false)
	wall:handOff()
	expect(walks(bo, at(29, 17)), false)
	ask(ada, "call", { entity = wall, method = "destroy" })
	expect(walks(bo, at(29, 17)), true)
end)

test("a wall that is moved, turned or teleported leaves nothing behind", function(world)
	local ada = world:join("Ada", at(-3, 20))
	local wall = ask(ada, "spawn", { prop = "wall", position = at(-1, 20), solid = WALL })
	local function isAcross(x, z)
		return ask(ada, "cast", { at(x - 1, z, 2.5), at(x + 1, z, 2.5) }) ~= nil
	end
	wall.position = at(2, 20)
	world:wait(0.5)
	expect({ isAcross(-1, 23), isAcross(2, 23) }, { false, true })
	wall.yaw = math.pi / 2
	world:wait(0.5)
	expect({ isAcross(2, 23), isAcross(-2, 20) }, { false, true })
	wall:teleport(at(300, -300))
	world:wait(0.5)
	expect(isAcross(-2, 20), false)
end)

test("stairs lead to a floor, from which one falls when it is taken away", function(world)
	local ada = world:join("Ada", at(-6, 20))
	local landing = ask(ada, "stairs", at(-2, 20))
	ada:walkTo(at(4, 20))
	world:wait(1.5)
	world:crash()
	ada:leave()
	ada:rejoin()
	world:wait(1)
	near(ada.position.y, 2.4)
	near(ask(ada, "floor", at(5, 21, 9)), at(5, 21, 2.4))
	near(ask(ada, "floor", at(5, 21, 1)), at(5, 21))
	ask(ada, "call", { entity = landing, method = "destroy" })
	world:wait(1.5)
	expect({ ada.position.y, ada.mode }, { 0, "walking" })
end)

test("a floor is between those above and below, and what is dropped on it stays there", function(world)
	local ada, bo = world:join("Ada", at(-6, 20)), world:join("Bo", at(4, 21))
	ask(ada, "stairs", at(-2, 20))
	ada:walkTo(at(4, 20))
	expect(ask(ada, "call", { entity = ada, method = "reaches", argument = bo }), false)
	local coin = ask(ada, "spawn", { item = "coin", position = ada.position + at(1, 0, 0.5) })
	near(coin.position.y, 2.4)
	expect({ (bo:pickUp(coin)), (ada:pickUp(coin)) }, { false, true })
end)

test("a wall stops sight and bolts, and a floor holds a body until it goes", function(world)
	local ada, bo = world:join("Ada", at(-6, 20), "Mage"), world:join("Bo", at(-6, 40))
	local wall = ask(ada, "spawn", { prop = "wall", position = at(0.1, 20), solid = WALL })
	local runner = ask(ada, "spawn", { npc = "runner", position = at(4, 20) })
	near(ask(ada, "cast", { at(-4, 20, 1), at(9, 20, 1) }).position.x, -0.05)
	local function isHurt()
		ada:attack(runner)
		world:wait(2)
		return runner.health < runner.maxHealth
	end
	expect(isHurt(), false)
	wall.solid = nil
	expect(isHurt(), true)

	local shelf = ask(bo, "spawn", { prop = "shelf", position = at(0.5, 40, 3), solid = { width = 6, depth = 6, height = 0.2 } })
	local crate = ask(bo, "spawn", { body = "crate", position = at(-1, 40, 5) })
	world:wait(5)
	near(crate.position.y, 3.7)
	shelf.solid = nil
	world:wait(3)
	near(crate.position.y, 0.5)
end)

test("a shape is free where it only touches, and not where a solid or a player is", function(world)
	local ada = world:join("Ada", at(-3, 20))
	ask(ada, "spawn", { prop = "wall", position = at(1, 20), solid = WALL })
	local function isFree(position, yaw)
		return ask(ada, "isFree", { position = position, solid = WALL, yaw = yaw })
	end
	expect({ isFree(at(1, 28)), isFree(at(1, 20, 3)), isFree(at(1.3, 20)), isFree(at(-1, 22)) }, { true, true, true, true })
	expect({ isFree(at(1, 27.9)), isFree(at(1, 20, 2.9)), isFree(at(-3, 22)), isFree(at(-1, 22), 1) }, { false, false, false, false })
end)

test("a shape that cannot be built is refused with its cause", function(world)
	local ada = world:join("Ada")
	for cause, spec in
		{
			["its width is 65"] = { prop = "a", solid = { width = 65, depth = 1, height = 1 } },
			["it needs a width"] = { prop = "a", solid = { width = 1, height = 1 } },
			["widht"] = { prop = "a", solid = { widht = 1, depth = 1, height = 1 } },
			["no [models.castle]"] = { prop = "a", solid = { model = "castle" } },
			["prop"] = { npc = "runner", solid = WALL },
		}
	do
		spec.position = at(5, 5)
		expect((ada:emit("spawn", spec)), false)
		local failure = world:failures()[1]
		assert(string.find(failure, cause, 1, true), failure)
		world:skip(61)
	end
	expect(#world:all("a"), 0)
end)

test("one on whom two touching boxes are built is put outside", function(world)
	local ada = world:join("Ada", at(0.2, 20))
	for _, x in { -2, 2 } do
		ask(ada, "spawn", { prop = "box", position = at(x, 20), solid = { width = 4, depth = 4, height = 4 } })
	end
	local offset = ada.position - at(0, 20)
	assert(math.abs(offset.x) > 4.3 or math.abs(offset.z) > 2.3 or offset.y > 3.9, `it is at {ada.position}`)
	expect(walks(ada, ada.position + vector.normalize(at(offset.x, offset.z)) * 8), true)
end)

test("a prop can have a model as its solid", function(world)
	local ada = world:join("Ada", at(-5, 50))
	ask(ada, "spawn", { prop = "cave", position = at(-2, 50, 2.1), solid = { model = "cave", scale = 0.5 } })
	world:crash()
	expect(walks(ada, at(6, 50)), false)
	near(ada.position, at(2.55, 50, 0.1))
end)
