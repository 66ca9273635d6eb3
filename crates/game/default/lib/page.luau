--!strict
-- What the browser page can show. These work from any region, however far away the player is.

export type Choice = { id: string, text: string, item: string?, quantity: number?, disabled: boolean? }
export type Dialogue = { speaker: Entity, title: string, text: string, choices: { Choice }, live: boolean? }

local Page = {}

Entity.declare("interact", "public") -- The verb of an entity's prompt.
Entity.declare("status", "public") -- A line under its name.
Entity.declare("open", "public") -- A chest's lid.
Entity.declare("quest", "private") -- The tracker.

function Page.tell(character: Entity, name: string, data: Value)
	local player = Player.of(character)
	if player then
		player:message(name, data)
	end
end

function Page.toast(character: Entity, text: string)
	Page.tell(character, "toast", { text = text })
end

-- Gives items, and says so.
function Page.give(character: Entity, item: string, quantity: number)
	character:give(item, quantity)
	Page.tell(character, "toast", { text = `+{quantity} {assert(Game.item(item)).name}`, item = item })
end

-- For a dialogue that is not the reply to an event.
function Page.show(character: Entity, dialogue: Dialogue)
	Page.tell(character, "dialogue", dialogue)
end

function Page.banner(around: Entity, text: string)
	Events.sendNear(around.position, 40, "banner", { text = text })
end

function Page.dialogue(speaker: Entity, text: string, choices: { Choice }?): Dialogue
	return { speaker = speaker, title = speaker.name, text = text, choices = choices or {} }
end

-- One that depends on the bag. The page asks for it again whenever that changes.
function Page.liveDialogue(speaker: Entity, text: string, choices: { Choice }): Dialogue
	local dialogue = Page.dialogue(speaker, text, choices)
	dialogue.live = true
	return dialogue
end

return Page
