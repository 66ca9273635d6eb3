--!strict
-- Tests act as a player at the page does: they pick a dialogue's lines by their text.

local Play = {}

-- The latest dialogue and toast of each player.
local dialogues: { [TestEntity]: any } = {}
local toasts: { [TestEntity]: string } = {}

local function catchUp(player: TestEntity)
	for _, event in player:events() do
		if event.name == "dialogue" then
			dialogues[player] = event.data
		elseif event.name == "toast" then
			toasts[player] = event.data.text
		end
	end
end

-- Returns the reason if it is refused.
local function emit(player: TestEntity, name: string, data: Value): string?
	local isDone, reply = player:emit(name, data)
	dialogues[player] = if isDone then reply else dialogues[player]
	return if isDone then nil else reply
end

-- Regions meet where x or z is 0.
function Play.at(x: number, z: number): vector
	return vector.create(x, 0, z)
end

function Play.give(player: TestEntity, items: { [string]: number })
	for item, quantity in items do
		player:give(item, quantity)
	end
end

function Play.stackOf(holder: TestEntity, item: string): Stack
	for _, stack in holder:stacks() do
		if stack.item == item then
			return stack
		end
	end
	error(`there is no {item} in the bag of {holder}`, 2)
end

function Play.toast(player: TestEntity): string?
	catchUp(player)
	return toasts[player]
end

function Play.dialogue(player: TestEntity): any
	catchUp(player)
	return dialogues[player]
end

function Play.interact(player: TestEntity, target: TestEntity): string?
	return emit(player, "interact", { target = target })
end

function Play.command(player: TestEntity, name: string, text: string?): string?
	return emit(player, "command", { name = name, text = text or "" })
end

function Play.choose(player: TestEntity, text: string): string?
	local dialogue = Play.dialogue(player) or error(`{player} has no dialogue open`, 2)
	for _, choice in dialogue.choices do
		if choice.text:find(text, 1, true) then
			return emit(player, "choose", { target = dialogue.speaker, id = choice.id })
		end
	end
	error(`no choice has "{text}"`, 2)
end

return Play
