--!strict
-- A player acts by pressing E on something, by picking a line of a dialogue, or by typing a /command. A client can
-- send anything, so what it sends is checked here, once.
--
-- The handlers run in the character's region, so they may check and change the character. Their target may be over a
-- border: to check and change that, they send it an action. A dialogue that they return is shown.

local Page = require("./page")

type OnUse = (character: Entity, target: Entity) -> ...Page.Dialogue?
type OnChoice = (character: Entity, argument: string, speaker: Entity) -> ...Page.Dialogue?
type OnCommand = (character: Entity, text: string) -> ...Page.Dialogue?

-- A metre more than the players' reach, since a client sees the world a little late.
local REACH = 5
local MAX_TEXT_BYTES = 300

-- Filled while the scripts load, and frozen after that.
local uses: { [string]: OnUse } = {}
local choices: { [string]: { speakers: { string }?, handler: OnChoice } } = {}
local commands: { [string]: OnCommand } = {}
local usages: { string } = {}

local Input = {}

-- Gives every entity of a class a prompt.
function Input.onUse(class: string, verb: string, handler: OnUse)
	uses[class] = handler
	System.watch(`prompt:{class}`, { class = class }, {
		enter = function(target)
			target:set("interact", verb)
		end,
	})
	Behaviour.on("damage", { class = class }, function()
		return false, "Leave that be."
	end)
end

-- For choices whose id is `verb:argument`. With `speakers`, the player must be beside one of those classes.
function Input.onChoice(verb: string, speakers: { string }?, handler: OnChoice)
	choices[verb] = { speakers = speakers, handler = handler }
end

function Input.onCommand(name: string, usage: string, handler: OnCommand)
	commands[name] = handler
	table.insert(usages, `/{name} {usage}`)
end

local function textIn(data: any, key: string): string
	local text = if type(data) == "table" then data[key] else nil
	if type(text) ~= "string" or #text > MAX_TEXT_BYTES then
		Scope.refuse("That is too long, or no text.")
	end
	return text
end

local function targetIn(data: any, character: Entity): Entity
	local target = if type(data) == "table" then data.target else nil
	if character.health <= 0 then
		Scope.refuse("You are dead.")
	elseif typeof(target) ~= "Entity" or not character:reaches(target, REACH) then
		Scope.refuse("That is out of reach.")
	end
	return target
end

Events.onClient("interact", function(player, data)
	local target = targetIn(data, player.character)
	local handler = uses[target.class] or Scope.refuse("There is nothing to use there.")
	return handler(player.character, target)
end)

Events.onClient("choose", function(player, data)
	local verb, argument = textIn(data, "id"):match("^(%a+):(.*)$")
	local choice = choices[verb or ""] or Scope.refuse("That is not a choice.")
	local speaker = if choice.speakers then targetIn(data, player.character) else player.character
	if choice.speakers and not table.find(choice.speakers, speaker.class) then
		Scope.refuse("That cannot be done here.")
	end
	return choice.handler(player.character, argument or "", speaker)
end)

Events.onClient("command", function(player, data)
	local handler = commands[textIn(data, "name")]
	if handler then
		return handler(player.character, textIn(data, "text"))
	end
	return { speaker = player.character, title = "Commands", text = table.concat(usages, "\n") }
end)

return Input
