-- The hostile drill adds this to the default game. Each abuse is a client's event, and a timer that rings in every tick.

Record.declare("hoard")
Entity.declare("banner", "public")

-- Enough keys to reach every region that keeps records.
local HOARDS = 128
local PAGE = string.rep("x", 16000)

local function forever(body)
	while true do
		body()
	end
end

-- Anywhere in the region, borders included, of a character who stands in its middle.
local function spawn(character, count, spec)
	for _ = 1, count do
		spec.position = character.position + vector.create(math.random(-195, 195), 0, math.random(-195, 195))
		Entity.spawn(spec)
	end
end

local abuses = {}

function abuses.spin()
	while true do
	end
end

function abuses.sort()
	local numbers = table.create(50000, 1)
	forever(function() table.sort(numbers) end)
end

function abuses.rep()
	forever(function() return string.rep("x", 1e6) end)
end

function abuses.gsub()
	forever(function() return string.gsub(PAGE, "x", "yy") end)
end

function abuses.pcall()
	forever(function() pcall(abuses.spin) end)
end

function abuses.join()
	local text = ""
	for line = 1, 400000 do
		text ..= `line {line}\n`
	end
end

-- Comparing strings takes time and hardly any steps, so only the watchdog ends this.
function abuses.hang()
	local text = string.rep("x", 4e6)
	local one, other = text .. "a", text .. "b"
	while one < other do
	end
end

function abuses.props(character)
	spawn(character, 1000, { prop = "rock" })
end

function abuses.npcs(character)
	spawn(character, 100, { npc = "deer" })
end

function abuses.bodies(character)
	spawn(character, 100, { body = "crate" })
end

function abuses.spill(character)
	local chest = Entity.spawn({ prop = "sack", position = character.position })
	for _ = 1, 10 do
		chest:give("keepsake", 100)
	end
end

function abuses.values(character)
	spawn(character, 20, { prop = "rock", values = { banner = PAGE } })
end

function abuses.diary(character)
	character:set(`page{math.random(1e9)}`, PAGE)
end

function abuses.record()
	local hoard = Record.of("hoard", tostring(math.random(HOARDS)))
	hoard:set(`page{math.random(1e9)}`, PAGE)
	hoard:give("keepsake", 100)
end

function abuses.message(character)
	for _ = 1, 10 do
		character.player:message("page", PAGE)
	end
end

function abuses.broadcast()
	Events.sendAll("page", PAGE)
end

for name, abuse in abuses do
	Timer.on(name, abuse)
	Events.onClient(name, function(player)
		abuse(player.character)
	end)
end

Events.onClient("every-tick", function(player, name)
	Timer.interval(player.character, name, Timer.tickLength())
end)

Events.onClient("visit", function(player, place)
	player:teleport(place.position, place.zone)
end)

Events.onClient("find-vendor", function(player)
	return Entity.nearest(player.position, 20, { class = "vendor" })
end)

Events.onClient("wake-records", function()
	for key = 1, HOARDS do
		Record.of("hoard", tostring(key)):send("wake")
	end
end)
