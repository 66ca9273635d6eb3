Record.declare("guild")
Entity.declare("title", "public")

local EDITION = 1

Timer.on("ring", function(entity, data)
	entity:append("rings", data)
end)

Timer.on("toll", function() end)

Behaviour.on("join", { kind = "record", class = "guild" }, function(guild, member)
	guild:append("members", member.name)
	guild:give("coin", 40)
end)

Behaviour.on("report", { kind = "record", class = "guild" }, function(guild, character)
	character:set("guild", { members = guild:get("members"), coins = guild:count("coin") })
end)

Behaviour.on("report", { class = "chest" }, function(chest, character)
	character:set("chest", { opened = chest:get("opened"), coins = chest:count("coin") })
end)

Events.onClient("go", function(player, x)
	player.character:teleport(vector.create(x, 0, 20))
end)

Events.onClient("settle", function(player)
	local me, chest = player.character, Entity.ofClass("chest")[1]
	me:set("title", "the Fïrst")
	me:set("diary", { yes = true, pi = 3.25, place = vector.create(1, 2, 3), chest = chest, list = { 1, { deep = "x" } } })
	me:addTag("founder")
	me:give("coin", 7, { mint = "north" })
	Entity.spawn({ prop = "hat", parent = me })
	Timer.delay(me, "ring:soon", 86400, "a day")
	Timer.interval(me, "toll", 365 * 86400)
	chest:give("coin", 12)
	chest:set("opened", 3)
	Record.of("guild", "Wardens"):send("join", { name = me.name })
end)

Events.onClient("recall", function(player)
	local me = player.character
	local diary = me:get("diary")
	Record.of("guild", "Wardens"):send("report", me)
	diary.chest:send("report", me)
	if not (me:get("guild") and me:get("chest") and me:get("rings")) then
		return nil
	end
	return table.concat({
		`edition {EDITION}`,
		`{me.name} {me:get("title")}, founder {me:hasTag("founder")}, in a {me.children[1].class}`,
		`diary {diary.yes} {diary.pi} {diary.place} {diary.list[1]} {diary.list[2].deep}`,
		`rung after {table.concat(me:get("rings"), " and ")}, more to come {Timer.remaining(me, "toll") > 0}`,
		`chest opened {me:get("chest").opened} times, with {me:get("chest").coins} coins`,
		`guild of {table.concat(me:get("guild").members, " and ")}, with {me:get("guild").coins} coins`,
	}, "\n")
end)

Events.onClient("echo", function(_, data)
	return data
end)
