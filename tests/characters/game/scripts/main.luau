local probes = {
	spawn = function(spec)
		return Entity.spawn(spec)
	end,
	item = function(id)
		return Game.item(id)
	end,
	call = function(it)
		return it.entity[it.method](it.entity, table.unpack(it.arguments))
	end,
	read = function(it)
		return it.entity[it.key]
	end,
	cast = function(it)
		return Zone.cast(it[1], it[2])
	end,
	-- Each step is a method and its arguments. Returns what each has returned, from one scope.
	steps = function(steps, player)
		local results = {}
		for index, step in steps do
			results[index] = player[step[1]](player.character, table.unpack(step, 2)) or false
		end
		return results
	end,
	fuel = function(other)
		for _, amount in { 30, 500, -20 } do
			other:addResource("rage", amount)
		end
		return other:resource("rage")
	end,
	fling = function(it)
		it.entity.position = it.to
	end,
	grow = function(_, player)
		player.maxHealth = 500
		player.health = 400
		return { player.maxHealth, player.health }
	end,
	later = function(it, player)
		Timer.delay(player, "later", it.seconds, it)
	end,
	find = function(who, player)
		Player.find(who, player, "found", "why")
	end,
	announce = function(group)
		Chat.send("party", group, "Ready?")
	end,
}
for name, probe in probes do
	Events.onClient(name, function(player, data)
		return probe(data, player)
	end)
end

Timer.on("later", function(entity, it)
	entity[it.method](entity, it.argument)
end)

-- An entity's `log` has what it was told, and its `veto` names what it refuses.
for _, action in { "equipped", "unequipped", "accessed", "effectStarted", "effectEnded", "depleted", "replenished" } do
	Behaviour.on(action, nil, function(entity, data)
		if data.resource == "rage" then
			return
		end
		entity:append("log", `{action} {data.cause or data.effect or data.action or data.resource or data.stack.item}`)
	end)
end
for _, action in { "equip", "unequip", "access", "effect", "cast" } do
	Behaviour.on(action, nil, function(entity)
		return entity:get("veto") ~= action, "vetoed"
	end)
end
Behaviour.on("damaged", nil, function(entity, data)
	entity:set("cause", data.effect or data.ability)
end)
Behaviour.on("found", nil, function(asker, found)
	asker:set("found", found)
end)
Behaviour.on("impact", nil, function(_, impact)
	impact.source:set("impact", { target = impact.target, ability = impact.ability, data = impact.data })
end)

Ability.on("blink", function(user, use)
	user:teleport(use.point)
	if use.point.z < 0 then
		Scope.refuse("warded")
	end
end)
Ability.on("roar", function(user, use)
	user:set("roared", use.targets)
end)

Chat.onLine(function(_, line)
	line.text = line.text:gsub("darn", "****")
	return not line.text:find("spam"), "no spam"
end)
