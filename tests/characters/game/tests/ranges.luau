local Testing = require("../lib/testing")
local at, ask = Testing.at, Testing.ask

local EAST, UP = vector.create(1, 0, 0), vector.create(0, 1, 0)

for _, west in { -3, -75, -146 } do
	test(`shots, spells and rays reach 149 m both ways, from x = {west}`, function(world)
		local ada, bo = world:join("Ada", at(west, 100)), world:join("Bo", at(west + 149, 100))
		world:wait(1)
		for _, it in { { ada, bo, EAST }, { bo, ada, -EAST } } do
			local shooter, target, way = table.unpack(it)
			assert(shooter:cast("rifle", way))
			assert(shooter:cast("mark", target))
			expect({ target.health, target:stat("strength") }, { 90, 6 })
			expect(ask(shooter, "cast", { shooter.position + UP, target.position + UP }).entity, target)
		end
	end)
end

test("a wall or another player far over a border stops a shot", function(world)
	local ada, bo = world:join("Ada", at(-5, 100)), world:join("Bo", at(140, 100))
	local cy = world:join("Cy", at(130, 100))
	assert(ada:cast("rifle", EAST))
	ask(bo, "spawn", { prop = "wall", position = at(120, 100), solid = { width = 1, depth = 4, height = 3 } })
	assert(ada:cast("rifle", EAST))
	expect({ cy.health, bo.health, ada:cast("mark", bo), ada:lastError() }, { 90, 100, false, "NO_LINE_OF_SIGHT" })
end)

test("a shot knocks the body that is in its way", function(world)
	local ada, bo = world:join("Ada", at(-5, 100)), world:join("Bo", at(140, 100))
	local crate = ask(bo, "spawn", { body = "crate", position = at(120, 100, 1) })
	world:wait(2)
	assert(ada:cast("rifle", EAST))
	world:wait(1)
	expect({ bo.health, crate.position.x > 120.2 }, { 100, true })
end)

test("a projectile flies over a border, and bursts", function(world)
	local ada, bo, cy = world:join("Ada", at(-70, 100)), world:join("Bo", at(70, 100)), world:join("Cy", at(70, 102))
	assert(ada:cast("bolt", EAST))
	world:wait(9)
	expect({ bo.health, cy.health, ada:get("impact") }, { 83, 83, { target = bo, ability = "bolt" } })
end)

test("an NPC sees and shoots as far", function(world)
	local ada = world:join("Ada", at(-5, 100))
	ask(ada, "spawn", { npc = "sniper", position = at(110, 100) })
	world:waitUntil(function()
		return ada.health < 100
	end, 3)
end)
