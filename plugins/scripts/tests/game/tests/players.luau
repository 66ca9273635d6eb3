local function at(x, z)
	return vector.create(x, 0, z)
end

test("a session has its moments once, and a player's values end with it", function(world)
	local ada = world:join("Ada")
	ada:handOff()
	world:crash()
	expect({ ada:get("moments"), ada:get("player.moments") }, { { "joined", "ready" }, 2 })
	ada:leave()
	ada:rejoin()
	expect({ ada:get("moments"), ada:get("player.moments") }, { { "joined", "ready", "left", "joined", "ready" }, 2 })
end)

test("scripts hear of the built-in rules", function(world)
	local ada = world:join("Ada")
	ada:give("scroll")
	ada:use("scroll")
	ada:harvest("bush")
	ada:teleport(at(-6, 32))
	ada:walkTo(at(-6, 48))
	ada:set("armour", 4)
	ada:damage(10)
	ada.health = 0
	expect(ada:get("log"), { "used scroll", "harvested 2", "enter pool", "leave pool", "damaged 6", "died" })
	expect(ada:count("scroll"), 0)
end)

test("scripts veto damage, death, harvest and use", function(world)
	local ada = world:join("Ada")
	ada:give("berries")
	for _, action in { "death", "harvest", "use" } do
		ada:set(`no-{action}`, true)
	end
	expect({ ada:use("berries") }, { false, "no use" })
	expect({ ada:harvest("bush") }, { false, "no harvest" })
	ada:damage(500)
	expect({ ada.health, ada:count("berries") }, { 1, 1 })
	ada:set("no-death", nil)
	ada:set("no-damage", true)
	ada:damage(500)
	expect(ada.health, 1)
end)

test("a player possesses an NPC across a border, rides it over others, and is thrown when it dies", function(world)
	local ada, horse = world:join("Ada"), world:find("horse")
	expect({ ada:emit("ride", horse) }, { true, { true, true } })
	ada:walkTo(at(-30, 30))
	world:crash()
	ada:walkTo(at(30, 30))
	assert(vector.magnitude(ada.position - horse.position - vector.create(0, 1, 0)) < 0.01)
	expect(horse.speed, 10)

	ada:emit("ride")
	ada:walkTo(at(30, 20))
	assert(horse.position.z > 29 and ada.position.y == 0)

	ada:emit("ride", horse)
	horse:damage(99)
	expect(ada.parent, nil)
end)

test("a rider who leaves does not take the mount along", function(world)
	local ada, horse = world:join("Ada"), world:find("horse")
	ada:emit("ride", horse)
	ada:leave()
	expect({ ada.exists, horse.exists }, { false, true })
	ada:rejoin()
	expect(ada.parent, nil)
end)

test("events reach one, the near, the zone or all", function(world)
	local ada, far, away = world:join("Ada"), world:join("Bo", at(300, 300)), world:join("Cy")
	away:teleport(nil, "arena")
	ada:emit("announce", far.id)
	world:wait(1)
	local function names(player)
		local found = {}
		for _, event in player:events() do
			found[event.name] = event.data
		end
		return found
	end
	expect(names(ada), { near = 2, zone = 3, all = 4 })
	expect(names(far), { direct = 1, zone = 3, all = 4 })
	expect(names(away), { all = 4 })
end)

test("a script creates an instance and closes it, and each goes back to where it was", function(world)
	local ada, bo = world:join("Ada", at(-6, 6)), world:join("Bo", at(9, 9))
	ada:emit("duel", bo)
	world:wait(1)
	local _, relic = ada:emit("spawn", { prop = "relic", position = at(0, 0) })
	expect({ ada:emit("where") }, { true, { "arena", 2, 3, true, at(50, 50) } })
	ada:emit("close")
	world:wait(1)
	expect({ ada.position, bo.position, relic.exists }, { at(-6, 6), at(9, 9), false })
end)
