-- Every kind of type, and names that C# would not take as they are.
local PARCEL = [[{
	flag: boolean, weight: number, count: integer, label: string, at: vector, who: Entity, side: 'l' | 'r',
	extra: any, spare: integer?, note: string?, friend: Entity?, hand: ('l' | 'r')?,
	tags: { string }, grid: { { integer } }, places: { [string]: vector },
	inner: { depth: integer, parts: { { name: string, size: number? } }, more: { [string]: { boolean } }? }?,
	class: string, value: number, ['2 fast']: boolean, ['to value']: string?, ['to-value']: string?, ['größe']: number?
}]]

Entity.declare("hp", "public", "integer")
Entity.declare("secret", "private", "{ pin: integer }")
Entity.declare("colour", "public")
Events.declare("parcel", { fromClient = PARCEL, reply = PARCEL, toClient = PARCEL })
Events.declare("ping", { fromClient = "nil", reply = "boolean?" })

local function on(name, handler)
	Events.onClient(name, function(player, data)
		return handler(data, player.character, player)
	end)
end

on("parcel", function(parcel, _, player)
	player:message("parcel", parcel)
	return parcel
end)
on("ping", function() return true end)
on("echo", function(data) return data end)
on("refuse", function() Scope.refuse("not today") end)
on("spawn", function(spec) return Entity.spawn(spec) end)
on("destroy", function(entity) entity:destroy() end)
on("set", function(data) data.on:set(data.name, data.value) end)
on("rename", function(data) data.on.name = data.name end)
on("go", function(position, character) character:teleport(position) end)
on("ride", function(mount, _, player) player:possess(mount, vector.create(0, 1, 0)) end)
on("party", function(name, character) character:joinChannel("party", name) end)
on("kick", function(_, _, player) player:kick("no spitting") end)
