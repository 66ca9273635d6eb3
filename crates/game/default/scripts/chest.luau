--!strict
-- A locked chest, which shows how two entities trade when a border may lie between them. Each checks only
-- itself: the character gives up a key, and the chest answers with its contents or with the key.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

local CONTENTS = { coin = 40, potion = 1, charm = 1 }
local REFILL_SECONDS = 30
local EMPTY = "The chest is empty. Come back later."

Interact.add("chest", {
	verb = "Open",
	setUp = function(chest)
		chest.name = "Town chest"
		chest.dormant = true
	end,
	use = function(character, chest)
		-- Only a courtesy: from over a border, this is the chest as it was a tick ago.
		if chest:get("open") then
			Scope.refuse(EMPTY)
		elseif not character:take("key") then
			Scope.refuse("It is locked. The elder has a key, and the workbench can make one.")
		end
		chest:send("unlock", { opener = character })
		return nil
	end,
})

-- This runs in the chest's region, one opener after another, so only the first finds it shut.
Behaviour.on("unlock", { class = "chest" }, function(chest, data)
	local opener: Entity = data.opener
	if chest:get("open") then
		opener:give("key")
		Page.toast(opener, EMPTY)
		return
	end
	for item, quantity in CONTENTS do
		Page.give(opener, item, quantity)
	end
	chest:set("open", true)
	Timer.delay(chest, "refill", REFILL_SECONDS)
end)

Timer.on("refill", function(chest)
	chest:set("open", nil)
end)
