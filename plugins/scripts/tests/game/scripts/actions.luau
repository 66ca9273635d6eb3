local function note(label)
	return function(entity, data)
		data.log:append("log", `{label} {entity.class}`)
		if data.stopAt == `{label} {entity.class}` then
			return false
		end
		return nil
	end
end

Behaviour.on("trace", nil, note("second"))
Behaviour.on("trace", { class = "root" }, note("third"))
Behaviour.on("trace", { some = { "first" } }, note("first"), 5)

Behaviour.on("count", nil, function(entity, data)
	data.step += 1
	entity:add("count", 100)
	error("undone")
end, -1)
Behaviour.on("count", nil, function(_, data)
	data.step *= 2
end, 1)
Behaviour.on("count", nil, function(entity, data)
	entity:add("count", data.step)
end)

Behaviour.on("renew", nil, function(old)
	Entity.spawn({ prop = "newer", position = old.position, values = { observed = 3 }, replace = old })
end)

Events.on("heard", function(data)
	data.who:add("heard", 1)
end)

Entity.onChange("watched", function(entity, now, before)
	entity:append("changes", `{before} > {now}`)
end)
Scope.observe({ "observed" }, function(changes)
	for _, change in changes do
		Character.all()[1]:append("batches", `{change.kind} {change.values.observed} {#change.removed} of {#changes}`)
	end
end)

require("../lib/probe")({
	route = function(me, data)
		me:set("log", nil)
		local root = Entity.spawn({ prop = "root", position = me.position, tags = { "first" } })
		local leaf = Entity.spawn({ prop = "leaf", parent = Entity.spawn({ prop = "limb", parent = root }) })
		local action = { log = me, stopAt = data.stopAt }
		if data.how == "down" then
			root:send("trace", action)
		elseif data.how == "up" then
			leaf:bubble("trace", action)
		else
			Behaviour.sendAll({ leaf, me }, "trace", action)
		end
		return me:get("log")
	end,
	count = function(_, target)
		target:send("count", { step = 1 })
	end,
	nest = function(me)
		me:set("x", 1)
		local outer = Scope.run(function()
			me:add("x", 10)
			local _, reason = Scope.run(function()
				me:add("x", 100)
				me:give("coin")
				Entity.spawn({ prop = "undone", position = me.position })
				Scope.refuse(`saw {me:get("x")} and {#Entity.ofClass("undone")}`)
			end)
			me:set("reason", reason)
		end)
		Events.emit("heard", { who = me })
		return { outer, me:get("x"), me:get("reason"), me:get("heard"), #Entity.ofClass("undone") }
	end,
	refuse = function(me)
		me:set("x", 5)
		Scope.refuse("not today")
	end,
	change = function(_, data)
		for _, value in data.to do
			data.of:set("watched", value)
		end
	end,
	observe = function(me)
		local spec = { prop = "thing", position = me.position, values = { observed = 1 } }
		Entity.spawn(spec):destroy()
		spec.replace = Entity.spawn(spec)
		spec.replace:destroy()
		local thing = Entity.spawn(spec)
		thing:add("observed", 1)
		return thing
	end,
	destroy = function(_, target)
		target:destroy()
	end,
})
