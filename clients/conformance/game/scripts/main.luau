Entity.declare("builder", "public", "string")

Events.declare("go", { fromClient = "string" })
Events.onClient("go", function(player, place)
	local x, z = table.unpack(string.split(place, ","))
	player.character:teleport(vector.create(tonumber(x), 0, tonumber(z)))
end)

-- Its near side is 3 m east of the builder.
Events.declare("build", { fromClient = "'wall'", reply = "string" })
Events.onClient("build", function(player)
	return Entity.spawn({
		prop = "wall",
		position = player.character.position + vector.create(3.5, 0, 0),
		solid = { width = 1, depth = 6, height = 3 },
		values = { builder = player.name },
	}).id
end)

Events.onClient("demolish", function(player, id)
	for _, wall in Entity.near(player.character.position, 10, { class = "wall" }) do
		if wall.id == id then
			wall:destroy()
		end
	end
end)

-- Stones take the place of the berries, in the same slot.
Events.onClient("petrify", function(player)
	player.character:take("berries", player.character:count("berries"))
	player.character:give("stone", 5)
end)
