for name, register in { joined = Player.onJoined, ready = Player.onReady, left = Player.onLeft } do
	register(function(player)
		player.character:append("moments", name)
		player:add("moments", 1)
	end)
end

for _, action in { "damaged", "died", "harvested", "used", "enter", "leave", "arrived" } do
	Behaviour.on(action, { none = { "silent" } }, function(entity, data)
		local detail = data.amount or data.quantity or data.item or data.trigger
		entity:append("log", if detail then `{action} {detail}` else action)
	end)
end

for _, action in { "damage", "death", "harvest", "use" } do
	Behaviour.on(action, { every = { `no-{action}` } }, function()
		return false, `no {action}`
	end)
end

Behaviour.on("damage", { every = { "armour" } }, function(entity, data)
	data.amount -= entity:get("armour")
end)

Behaviour.on("knot", nil, function(entity, other)
	entity:attach(other)
end)

require("../lib/probe")({
	knot = function(_, pair)
		pair[1]:send("knot", pair[2])
		pair[2]:send("knot", pair[1])
	end,
	sendToGate = function(_, npc)
		npc.goal = Zone.waypoint("gate")
	end,
	ride = function(_, npc, player)
		player:possess(npc, npc and vector.create(0, 1, 0))
		return { player.possessed == (npc or player.character), npc == nil or npc.player == player }
	end,
	announce = function(me, id)
		Player.of(id):message("direct", 1)
		Events.sendNear(me.position, 20, "near", 2)
		Events.sendZone("zone", 3)
		Events.sendAll("all", 4)
	end,
	duel = function(me, other)
		local arena = Zone.createInstance("arena", "duel")
		me:teleport(nil, arena)
		other:teleport(vector.create(5, 0, 5), arena)
	end,
	where = function()
		return { Zone.name(), #Character.all(), #Zone.entities(), Zone.isActive(), (select(2, Zone.bounds())) }
	end,
	session = function(_, _, player)
		return { number = player.session, state = player.state, online = player.online, players = #Player.all() }
	end,
	close = function()
		Zone.closeInstance(Zone.id())
	end,
})
