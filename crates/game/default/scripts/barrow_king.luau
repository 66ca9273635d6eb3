--!strict
-- The Barrow King's phases. His blows and his quake are in game.toml. The crypt is an instance, and so one
-- region: he can check and change his servants directly.

local Page = require("../lib/page")

type Phase = { below: number, status: string, line: string, servants: number }

local KING = { class = "barrow_king" }
local WARD_SECONDS = 5
local PHASES: { Phase } = {
	{ below = 1, status = "Awakened", line = "Who disturbs my sleep?", servants = 0 },
	{ below = 0.6, status = "Summoning", line = "Rise, and serve your king!", servants = 2 },
	{ below = 0.2, status = "Enraged", line = "This crown is mine for ever!", servants = 0 },
}

local function showStatus(king: Entity)
	local phase: Phase? = PHASES[king:get("phase") or 0]
	king:set("status", if king:hasTag("warded") then "Warded" else phase and phase.status)
end

local function begin(king: Entity, phase: Phase)
	king:say(phase.line)
	Page.banner(king, phase.line)
	for index = 1, phase.servants do
		local angle = index / phase.servants * 2 * math.pi
		local beside = vector.create(math.cos(angle), 0, math.sin(angle)) * 3
		king:append("servants", Entity.spawn({ npc = "risen", position = king.position + beside }))
	end
	if phase.servants > 0 then
		king:addTag("warded")
		Timer.delay(king, "ward", WARD_SECONDS)
	end
end

local function reset(king: Entity)
	local servants: { Entity } = king:get("servants") or {}
	for _, servant in servants do
		if servant.exists then
			servant:destroy()
		end
	end
	king:set("servants", nil)
	king:set("phase", nil)
	king:removeTag("warded")
	Timer.clear(king, "ward")
	Timer.clear(king, "recover")
	showStatus(king)
end

Behaviour.on("damaged", KING, function(king)
	-- One great blow may pass several thresholds.
	for index = (king:get("phase") or 0) + 1, #PHASES do
		if king.health > 0 and king.health < king.maxHealth * PHASES[index].below then
			king:set("phase", index)
			begin(king, PHASES[index])
			showStatus(king)
			Timer.interval(king, "recover", 1)
		end
	end
end)

Behaviour.on("damage", { class = "barrow_king", every = { "warded" } }, function(_, blow)
	blow.amount /= 2
end)

Timer.on("ward", function(king)
	king:removeTag("warded")
	showStatus(king)
end)

-- His leash makes him whole again, and then the fight starts afresh. This timer runs only during one.
Timer.on("recover", function(king)
	if king.health >= king.maxHealth then
		reset(king)
	end
end)

Behaviour.on("died", KING, function(king)
	reset(king)
	Page.banner(king, "The Barrow King has fallen")
end)
