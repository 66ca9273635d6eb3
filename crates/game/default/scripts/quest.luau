--!strict
-- The elder's quest: pick herbs before they wilt. It is all kept on the character, so it follows the player
-- over borders and through logins, and the herbs, the reward and the "done" mark change in one commit.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

type Quest = { title: string, text: string, item: string?, progress: number, goal: number, due: number }

local HERBS = 3
local SECONDS = 180
local COINS = 25
local DONE = "fever-cured"

local function isReady(character: Entity): boolean
	local quest: Quest? = character:get("quest")
	return quest ~= nil and quest.progress >= HERBS and character:count("herb") >= HERBS
end

local function talk(character: Entity, elder: Entity): Page.Dialogue?
	if character:hasTag(DONE) then
		return Page.dialogue(elder, "The child is well again. Marchton will remember you.")
	elseif character:get("quest") then
		return Page.liveDialogue(elder, "Have you the herbs? They must be freshly picked.", {
			{ id = "deliver", text = `Here are {HERBS} herbs.`, disabled = not isReady(character) },
			{ id = "leave", text = "Not yet." },
		})
	end
	return Page.dialogue(elder, `A child has a fever. Will you pick me {HERBS} herbs, and quickly?`, {
		{ id = "accept", text = "I will." },
		{ id = "leave", text = "Not now." },
	})
end

local function accept(character: Entity)
	local quest: Quest = {
		title = "A fever in Marchton",
		text = "Pick herbs from the grass outside town, and bring them to the elder.",
		item = "herb",
		progress = 0,
		goal = HERBS,
		due = Timer.now() + SECONDS,
	}
	character:set("quest", quest)
end

local function deliver(character: Entity)
	character:take("herb", HERBS)
	Page.give(character, "coin", COINS)
	Page.give(character, "key", 1)
	character:addTag(DONE)
	character:set("quest", nil)
end

Interact.add("elder", {
	verb = "Talk",
	use = talk,
	-- A client can send any id at any time, so each choice checks again that it is on offer.
	choose = function(character, elder, id)
		if id == "accept" and not character:hasTag(DONE) and not character:get("quest") then
			accept(character)
		elseif id == "deliver" and isReady(character) then
			deliver(character)
			return Page.dialogue(elder, "Bless you! This key opens the chest on the south road.")
		elseif id ~= "leave" then
			Scope.refuse("That is not a choice.")
		end
		return nil
	end,
})

Behaviour.on("harvested", { kind = "player", every = { "quest" } }, function(character, harvest)
	if harvest.item == "herb" then
		local quest: Quest = character:get("quest")
		quest.progress = math.min(quest.progress + harvest.quantity, HERBS)
		character:set("quest", quest)
	end
end)

-- The timer follows the quest, so it always agrees with the countdown that the player sees.
Entity.onChange("quest", function(character, quest: Quest?)
	if quest then
		Timer.delay(character, "wilt", math.max(quest.due - Timer.now(), 0))
	else
		Timer.clear(character, "wilt")
	end
end)

Timer.on("wilt", function(character)
	character:set("quest", nil)
	Page.toast(character, "Too late: the herbs have wilted. Ask the elder again.")
end)
