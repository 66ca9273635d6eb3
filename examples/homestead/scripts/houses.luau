--!strict
-- A cabin is a floor with its other pieces attached, so it is one family, and one region has all of it wherever it
-- stands. Its door and its chest each have a lock, which its keys turn. A key is an item, to keep, mail or lose.

local Input = require("../lib/input")
local Page = require("../lib/page")

local SIDE, HEIGHT, THICKNESS, DOORWAY = 6, 2.6, 0.3, 1.6
local JAMB, EDGE = (SIDE - DOORWAY) / 2, (SIDE - THICKNESS) / 2

local PLOT = { width = SIDE, depth = SIDE, height = HEIGHT + 2 * THICKNESS }
local SLAB = { width = SIDE, depth = SIDE, height = THICKNESS }
local DOOR = { width = DOORWAY, depth = THICKNESS, height = HEIGHT }
-- Each is x, z, width and depth. The doorway is at -z, towards the builder.
local WALLS = {
	{ 0, EDGE, SIDE, THICKNESS },
	{ EDGE, 0, THICKNESS, SIDE },
	{ -EDGE, 0, THICKNESS, SIDE },
	{ (SIDE - JAMB) / 2, -EDGE, JAMB, THICKNESS },
	{ (JAMB - SIDE) / 2, -EDGE, JAMB, THICKNESS },
}
local MAX_UNEVENNESS = 0.3
local KEYS = 2

local IN_USE: Terms = { every = { "interact" } }
local LOCKS: Terms = { kind = "prop", every = { "lock" } }

local function plotBefore(builder: Entity): vector
	local ahead = vector.create(math.sin(builder.yaw), 0, math.cos(builder.yaw)) * SIDE / 2
	local aside = vector.create(ahead.z, 0, -ahead.x)
	local centre = Zone.ground(builder.position + ahead * 1.5)
	for _, corner in { ahead + aside, ahead - aside, aside - ahead, -ahead - aside } do
		local ground = Zone.ground(centre + corner)
		if math.abs(ground.y - centre.y) > MAX_UNEVENNESS or ground.y < (Zone.water(ground) or -math.huge) then
			Scope.refuse("A cabin needs dry, level ground.")
		end
	end
	if not Zone.isFree(centre, PLOT, builder.yaw) then
		Scope.refuse("Something is in the way.")
	elseif vector.magnitude(centre - Zone.waypoint("green")) < SIDE or Entity.nearest(centre, SIDE, IN_USE) then
		Scope.refuse("That would shut in what others need.")
	end
	return centre
end

local function build(builder: Entity)
	local floor =
		Entity.spawn({ prop = "floor", asset = "planks", position = plotBefore(builder), yaw = builder.yaw, solid = SLAB })
	local function add(x: number, y: number, z: number, piece: Spec)
		piece.parent, piece.offset = floor, vector.create(x, THICKNESS + y, z)
		Entity.spawn(piece)
	end
	for _, wall in WALLS do
		local x, z, width, depth = table.unpack(wall)
		add(x, 0, z, { prop = "wall", asset = "planks", solid = { width = width, depth = depth, height = HEIGHT } })
	end
	add(0, HEIGHT, 0, { prop = "roof", asset = "planks", solid = SLAB })
	add(0, 0, -EDGE, { prop = "door", name = "Door", solid = DOOR, values = { lock = floor.id } })
	add(0, 0, EDGE - 0.8, { prop = "chest", name = "Chest", container = 12, values = { lock = floor.id } })
	builder:give("key", KEYS, { opens = `{builder.name}'s cabin`, _lock = floor.id })
end

local function turnKey(character: Entity, key: Stack)
	for _, lock in Entity.near(character.position, SIDE, LOCKS) do
		if lock:get("lock") == key.metadata._lock and character:reaches(lock) then
			lock:send("turnKey", { by = character })
			return
		end
	end
	Scope.refuse("It fits no lock within reach.")
end

-- A refusal here keeps the kit in the bag.
Behaviour.on("use", { kind = "player" }, function(character, use)
	if use.item == "cabin" then
		build(character)
	elseif use.item == "key" then
		turnKey(character, use.stack)
	end
end)

Behaviour.on("turnKey", LOCKS, function(lock, data)
	if lock:hasTag("locked") then
		lock:removeTag("locked")
		lock:set("status", nil)
	elseif lock.class == "door" and not lock.solid then
		Page.toast(data.by, "Shut the door first.")
	else
		lock:addTag("locked")
		lock:set("status", "Locked")
	end
end)

Input.onUse("door", "Open", function(character, door)
	door:send("swing", { by = character })
end)

-- The door decides, in its own region: it may have been locked since the player's region last saw it.
Behaviour.on("swing", { class = "door" }, function(door, data)
	if door:hasTag("locked") then
		Page.toast(data.by, "It is locked.")
	else
		door.solid = if door.solid then nil else DOOR
		door:set("interact", if door.solid then "Open" else "Shut")
	end
end)

-- This is asked for each opening and each move, so it also stops one who had the chest open already.
Behaviour.on("access", { class = "chest", every = { "locked" } }, function()
	return false, "It is locked."
end)
