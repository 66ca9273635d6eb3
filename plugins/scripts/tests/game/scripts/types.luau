Entity.declare("typed-score", "public", "integer")
Entity.declare("typed-names", "local", "{ string }")
Player.declare("typed-side", "private", "'left' | 'right'")

Events.declare("typed-buy", { fromClient = "{ item: string, count: integer? }", reply = "number" })
Events.onClient("typed-buy", function(player, order)
	player.character:set("bought", order.item)
	return if order.item == "nothing" then "none" else order.count or 1
end)

Events.declare("typed-note", { toClient = "{ text: string }" })

local mistakes = {
	set = function(me) me:set("typed-score", "ten") end,
	add = function(me) me:add("typed-score", 0.5) end,
	append = function(me) me:append("typed-names", 7) end,
	player = function(_, player) player:set("typed-side", "up") end,
	spawn = function(me) Entity.spawn({ prop = "sign", position = me.position, values = { ["typed-score"] = true } }) end,
	message = function(_, player) player:message("typed-note", { txet = "hello" }) end,
	broadcast = function() Events.sendAll("typed-note") end,
	none = function(me, player)
		me:add("typed-score", 2)
		me:append("typed-names", "Ada")
		me:set("typed-score", nil)
		player:set("typed-side", "left")
		player:message("typed-note", { text = "hello" })
	end,
}

Events.onClient("typed-mistake", function(player, name)
	mistakes[name](player.character, player)
end)
