--!strict
-- What the browser page can show. These work from any region, however far away the player is.

export type Choice = { id: string, text: string, disabled: boolean? }
export type Dialogue = { speaker: Entity, title: string?, text: string, choices: { Choice }? }

local Page = {}

Entity.declare("interact", "public") -- The verb of an entity's prompt.
Entity.declare("status", "public") -- A line under its name.

local function tell(character: Entity, name: string, data: Value)
	local player = Player.of(character)
	if player then
		player:message(name, data)
	end
end

function Page.toast(character: Entity, text: string)
	tell(character, "toast", { text = text })
end

-- For a dialogue that is not the reply to an event.
function Page.show(character: Entity, dialogue: Dialogue)
	tell(character, "dialogue", dialogue)
end

return Page
