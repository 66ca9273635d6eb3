for _, action in { "use", "damage", "withdraw" } do
	Behaviour.on(action, { every = { "guarded" } }, function()
		error("the guard has a mistake")
	end, 1)
end
Behaviour.on("withdraw", nil, function(entity)
	entity:give("coin")
end)
Events.onClient("guard", function(player)
	player:addTag("guarded")
end)

Player.onLeft(function(player)
	if player.name == "Coward" then
		player:damage(1000)
	end
end)
Behaviour.on("died", { kind = "player" }, function(character)
	character:add("deaths", 1)
end)

local mistakes = {
	take = function(player)
		player:take("axe", 1, { quality = "junk" })
	end,
	scope = function()
		(Scope.run :: any)(print, "an argument")
	end,
	tags = function(player)
		Entity.spawn({ prop = "flag", position = player.position, tags = { red = true } })
	end,
	position = function(player)
		Entity.spawn({ prop = "flag", position = vector.zero, parent = player })
	end,
	offset = function()
		Entity.spawn({ prop = "flag", position = vector.zero, offset = vector.one })
	end,
	quantity = function()
		Entity.spawn({ item = "coin", position = vector.zero, quantity = 1.5 })
	end,
	readOnly = function(player)
		player.class = "Mage"
	end,
}
Events.onClient("mistake", function(player, name)
	mistakes[name](player)
end)

Events.onClient("buy", function(player)
	player:give("axe")
end)
Events.onClient("sell", function(player)
	player:take("axe")
end)

Events.onClient("ride", function(player)
	player:possess(Entity.spawn({ npc = "horse", position = vector.create(-1, 0, 20) }), vector.create(3, 0, 0))
end)
Events.onClient("dismount", function(player)
	player:possess(nil)
end)
Events.onClient("reaches", function(player, other)
	return player:reaches(other)
end)
