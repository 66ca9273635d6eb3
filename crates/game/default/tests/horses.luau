--!strict

-- The horses stand south of the border at z = 0.
local function besideAHorse(world: TestWorld): (TestEntity, TestEntity)
	local horses = world:all("horse")
	table.sort(horses, function(a, b)
		return a.position.z < b.position.z
	end)
	return world:join("Ada", vector.create(horses[1].position.x, 0, -0.5)), horses[1]
end

local function isHome(horse: TestEntity): boolean
	return vector.magnitude(horse.position - horse:get("stall")) < 2
end

test("a horse carries one rider over borders, and then walks home", function(world)
	local ada, horse = besideAHorse(world)
	local bo = world:join("Bo", horse.position)
	expect(ada:emit("interact", { target = horse }), true)
	bo:emit("interact", { target = horse })
	expect(ada.parent, horse)
	expect(bo.parent, nil)
	expect(bo:events()[1].data.text, "That horse is taken.")

	ada:walkTo(vector.create(10, 0, -8))
	horse:handOff()
	world:crash()
	expect(ada.parent, horse)
	expect(horse.position.z < -5, true)

	expect(ada:emit("dismount"), true)
	expect(ada.parent, nil)
	world:waitUntil(function()
		return isHome(horse)
	end)
end)

test("a horse comes home when its rider logs out far away", function(world)
	local ada, horse = besideAHorse(world)
	ada:emit("interact", { target = horse })
	horse:teleport(vector.create(1500, 0, 1500))
	expect(ada.position.x > 1400, true)
	ada:leave()
	world:wait(5) -- Less than a region takes to fall asleep.
	expect(isHome(horse), true)
	expect(horse:get("interact"), "Ride")
end)

test("a whistle calls a horse, and is kept if none can hear", function(world)
	local ada = world:join("Ada", vector.create(-20, 0, -8))
	ada:give("whistle")
	expect({ ada:use("whistle") }, { false, "No horse is in earshot." } :: { any })
	ada:teleport(vector.create(28, 0, -8))
	expect(ada:use("whistle"), true)
	world:waitUntil(function()
		for _, horse in world:all("horse") do
			if vector.magnitude(horse.position - ada.position) < 2 then
				return true
			end
		end
		return false
	end, 15)
end)
