local drifters = Entity.query({ every = { "drift" }, none = { "anchored" } })

System.add("drift", drifters, function(entities, seconds)
	for _, entity in entities do
		entity.position += entity:get("drift") * seconds
	end
end)

System.watch("glowing", { every = { "glow" } }, {
	enter = function(entity)
		entity:add("entered", 1)
	end,
	leave = function(entity)
		entity:get("witness"):append("left", entity.class)
	end,
})

Timer.on("ring", function(entity, data)
	entity:append("rings", data)
end)

Behaviour.on("loot", { class = "chest" }, function(chest, data)
	for item, count in chest:items() do
		chest:transfer(data.by, item, count)
	end
end)

require("../lib/probe")({
	spawn = function(_, spec)
		return Entity.spawn(spec)
	end,
	call = function(_, data)
		local it = data.on
		return { it[data.method](it, table.unpack(data.with or {})) }
	end,
	read = function(_, data)
		return data.of[data.property]
	end,
	search = function(me, radius)
		local function classes(entities)
			local names = {}
			for _, entity in entities do
				table.insert(names, entity.class)
			end
			return names
		end
		local near = classes(Entity.near(me.position, radius, { none = { "nothing" } }))
		local nearest = Entity.nearest(me.position, radius, drifters)
		return { near = near, drifter = nearest and nearest.class, found = Entity.find(me.id) == me and typeof(me) == "Entity" }
	end,
	timers = function(me)
		Timer.delay(me, "ring:once", 3, "once")
		Timer.delay(me, "ring:cleared", 1, "cleared")
		Timer.clear(me, "ring:cleared")
		Timer.interval(me, "ring", 4, "again")
		return Timer.remaining(me, "ring:once")
	end,
	craft = function(me)
		me:give("coin", 400)
		return { me:take("coin", 401), me:take("coin", 390), me:count("coin") }
	end,
	loot = function(me, chest)
		chest:send("loot", { by = me })
	end,
	cast = function(me, to)
		local hit = Zone.cast(me.position + vector.create(0, 1, 0), to)
		return hit and { math.round(hit.distance), hit.entity and hit.entity.class }
	end,
	survey = function()
		return { worn = Entity.withTag("worn"), ground = Zone.ground(vector.create(-9, 30, 9)) }
	end,
	roll = function()
		return { math.random(), math.random(6), math.random(-5, 5) }
	end,
})
