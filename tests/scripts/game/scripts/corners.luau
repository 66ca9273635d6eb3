Behaviour.on("open", nil, function(box, by)
	assert(box:transfer(by, "coin", 3))
	local opened = Entity.spawn({ prop = "opened", position = box.position, replace = box })
	opened:set("left", opened:count("coin"))
end)

Behaviour.on("sly", nil, function(box)
	local spec = setmetatable({ npc = "horse", position = box.position, replace = box }, { __index = print })
	box:set("refused", not pcall(Entity.spawn, spec))
end)

Behaviour.on("death", { every = { "twice" } }, function(npc)
	npc:set("twice", nil)
	npc.health = 10
	npc:damage(50)
end)

-- Each that arrives sends the others on, in the tick in which they arrive too.
Behaviour.on("arrived", { every = { "relay" } }, function(npc)
	npc:set("relay", nil)
	for _, other in Entity.all({ every = { "relay" } }) do
		other.goal = vector.create(-200, 0, 200)
	end
end)

require("../lib/probe")({
	assign = function(_, data)
		data.of[data.property] = data.value
	end,
	now = function()
		return Timer.now()
	end,
	rouse = function(_, all)
		for _, entity in all do
			entity.dormant = false
		end
	end,
	parcel = function(me)
		local parcel = Entity.spawn({ prop = "parcel", position = me.position })
		parcel:give("coin", 5)
		parcel:transfer(me, "coin", 3)
		parcel:destroy()
	end,
})
