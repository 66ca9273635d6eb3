--!strict
-- Each test gets a new world, on virtual time.

test("the well heals those in reach, and its count survives a crash", function(world)
	local ada = world:join("Ada")
	local well = world:find("well")
	ada:teleport(well.position + vector.create(20, 0, 0))
	expect(ada:emit("interact", { target = well }), false)

	ada:walkTo(well.position + vector.create(4, 0, 0))
	ada:damage(50)
	expect(ada:emit("interact", { target = well }), true)
	expect(ada.health >= 75, true)

	world:crash()
	expect(well:get("drinks"), 1)
end)
