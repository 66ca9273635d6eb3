local probes = {
	spawn = Entity.spawn,
	floor = Zone.floor,
	water = Zone.water,
	waypoint = Zone.waypoint,
	isFree = function(it)
		return Zone.isFree(it.position, it.solid, it.yaw)
	end,
	cast = function(it)
		return Zone.cast(it[1], it[2])
	end,
	set = function(it)
		it.entity[it.key] = it.value
	end,
	call = function(it)
		return it.entity[it.method](it.entity, it.argument)
	end,
	go = function(waypoint, player)
		player:teleport(Zone.waypoint(waypoint))
	end,
	possess = function(npc, player)
		player:possess(npc, npc and vector.create(0, 1, 0))
	end,
	-- Eight steps that rise eastwards from `foot`, to a landing at 2.4 m.
	stairs = function(foot)
		for step = 1, 8 do
			local solid = { width = 0.4, depth = 2, height = 0.3 * step }
			Entity.spawn({ prop = "step", position = foot + vector.create(0.4 * step - 0.2, 0, 0), solid = solid })
		end
		local solid = { width = 6, depth = 6, height = 0.2 }
		return Entity.spawn({ prop = "landing", position = foot + vector.create(6.2, 2.2, 0), solid = solid })
	end,
	-- A room of 8 by 8 m. It returns the door, which is in the west wall.
	room = function(middle)
		local function piece(prop, x, z, width, depth)
			local solid = { width = width, depth = depth, height = 3 }
			return Entity.spawn({ prop = prop, position = middle + vector.create(x, 0, z), solid = solid })
		end
		piece("wall", 0, -4, 8.3, 0.3)
		piece("wall", 0, 4, 8.3, 0.3)
		piece("wall", 4, 0, 0.3, 8)
		piece("wall", -4, -2.4, 0.3, 3.4)
		piece("wall", -4, 2.4, 0.3, 3.4)
		return piece("door", -4, 0, 0.3, 1.4)
	end,
}

for name, probe in probes do
	Events.onClient(name, function(player, data)
		if name == "go" or name == "possess" then
			return probe(data, player)
		end
		return probe(data)
	end)
end

System.add("hold", { every = { "held" } }, function(characters)
	for _, character in characters do
		character.position = vector.create(character.position.x, 100, character.position.z)
	end
end)

System.add("drift", { every = { "drift" } }, function(props, seconds)
	for _, prop in props do
		prop.position += prop:get("drift") * seconds
	end
end)
