--!strict
-- What the browser page can show. These work from any region, however far away the player is.

export type Choice = { id: string, text: string, item: string?, quantity: number?, disabled: boolean? }
export type Dialogue = { speaker: Entity, title: string, text: string, choices: { Choice } }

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

return Page
