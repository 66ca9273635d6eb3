--!strict

local function enterCrypt(world: TestWorld): (TestEntity, TestEntity)
	local ada = world:join("Ada")
	ada:teleport(vector.create(0, 0, -22), "crypt")
	return ada, world:find("barrow_king")
end

test("the king goes through each phase once, even after a crash", function(world)
	local _, king = enterCrypt(world)
	king:damage(20)
	expect(king:get("status"), "Awakened")
	king:damage(160)
	expect(king:get("status"), "Warded")

	world:crash()
	king:damage(20)
	expect(king.health, 230)
	expect(#world:all("risen"), 2)
	world:wait(5)
	expect(king:get("status"), "Summoning")

	king:damage(160)
	expect(king:get("status"), "Enraged")
	king:damage(100)
	expect(#world:all("risen"), 0)
end)

test("the king starts afresh when his leash has taken him home", function(world)
	local ada, king = enterCrypt(world)
	king:damage(180, ada)
	expect(#world:all("risen"), 2)
	ada:walkTo(vector.create(0, 0, -8))
	world:waitUntil(function()
		return king:get("phase") == nil
	end)
	expect(king.health, king.maxHealth)
	expect(king:get("status"), nil)
	expect(#world:all("risen"), 0)
end)
