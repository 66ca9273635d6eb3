local Testing = {}

function Testing.at(x, z, y)
	return vector.create(x, y or 0, z)
end

-- Runs one of the script's probes, which must not fail.
function Testing.ask(player, probe, data)
	local isDone, reply = player:emit(probe, data)
	assert(isDone, reply)
	return reply
end

function Testing.near(actual, expected, tolerance)
	local gap = if type(actual) == "number" then math.abs(actual - expected) else vector.magnitude(actual - expected)
	if gap > (tolerance or 0.05) then
		error(`{actual} is not near {expected}`, 2)
	end
end

-- Whether it gets there, walking straight.
function Testing.walks(player, goal)
	return (pcall(player.walkTo, player, goal))
end

-- Sends an NPC to `goal`, and returns the places that it has passed.
function Testing.journey(world, npc, goal)
	local trail = {}
	npc.goal = goal
	world:waitUntil(function()
		table.insert(trail, npc.position)
		return vector.magnitude(npc.position - goal) < 0.7
	end, 30)
	return trail
end

function Testing.any(list, holds)
	for _, item in list do
		if holds(item) then
			return true
		end
	end
	return false
end

return Testing
