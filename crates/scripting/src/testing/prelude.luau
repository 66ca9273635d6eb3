-- What a game's tests can call. Each function asks the rig, which runs the world until it has an answer.
local register, ask, fields, countParameters = ...

local Entity, World = {}, {}
local known, codes = {}, {}

local function wrap(id)
	known[id] = known[id] or setmetatable({ id = id }, Entity)
	return known[id]
end

local function call(operation, arguments)
	return ask(operation, arguments, wrap)
end

local function read(entity, field)
	return call("read", { entity = entity, field = field })
end

function Entity.__index(entity, key)
	if key == "exists" then
		return read(entity, "kind") ~= nil
	elseif key == "maxHealth" then
		return entity:stat("max_health")
	elseif key == "equipment" then
		return read(entity, key) or {}
	end
	return rawget(Entity, key) or read(entity, fields[key] or error(`an entity has no member "{key}"`, 0))
end

function Entity.__newindex(entity, key, value)
	local field = fields[key] or error(`an entity has no property "{key}"`, 0)
	call("write", { entity = entity, field = field, value = value or nil })
end

function Entity.__tostring(entity)
	return `{entity.name or "an entity that is gone"} ({entity.id})`
end

function Entity:get(name)
	return read(self, `value:{name}`)
end

function Entity:set(name, value)
	call("write", { entity = self, field = `value:{name}`, value = value })
end

function Entity:hasTag(tag)
	return read(self, `tag:{tag}`) ~= nil
end

function Entity:count(item)
	return read(self, `item:{item}`) or 0
end

local function stacksWhere(entity, isWanted)
	local found = {}
	for _, stack in read(entity, "stacks") or {} do
		if isWanted(stack.slot) then
			table.insert(found, stack)
		end
	end
	return found
end

function Entity:stacks()
	return stacksWhere(self, function(slot)
		return type(slot) == "number"
	end)
end

function Entity:equipped(name)
	return stacksWhere(self, function(slot)
		return slot == name
	end)[1]
end

function Entity:stat(name)
	return read(self, `effective.{name}`)
end

function Entity:resource(name)
	return read(self, `resource.{name}`)
end

function Entity:effect(effect)
	return (read(self, "effects") or {})[effect]
end

function Entity:knows(ability)
	return table.find(call("abilities", { entity = self }), ability) ~= nil
end

function Entity:channel(channel)
	return read(self, `channel.{channel}`)
end

function Entity:entries(collection)
	return call("entries", { entity = self, name = collection })
end

function Entity:setResource(name, amount)
	call("write", { entity = self, field = `resource.{name}`, value = amount })
end

function Entity:addEffect(effect)
	call("add_effect", { entity = self, effect = effect })
end

function Entity:give(item, quantity, metadata)
	call("give", { entity = self, item = item, quantity = quantity or 1, metadata = metadata })
end

function Entity:send(name, data)
	call("send", { entity = self, name = name, data = data })
end

function Entity:damage(amount, source)
	call("damage", { entity = self, amount = amount, source = source })
end

function Entity:teleport(position, zone)
	call("teleport", { entity = self, position = position, zone = zone })
end

function Entity:handOff()
	call("hand_off", { entity = self })
end

-- What a player does returns true and the reply, or false and why not.
local function command(operation, arguments)
	local result = call(operation, arguments)
	codes[arguments.entity] = result.code
	if result.refusal then
		return false, result.refusal
	end
	return true, result.reply
end

function Entity:emit(name, data)
	return command("emit", { entity = self, name = name, data = data })
end

function Entity:use(item)
	return command("use", { entity = self, item = item })
end

function Entity:attack(target)
	return command("attack", { entity = self, target = target })
end

function Entity:pickUp(target)
	return command("pick_up", { entity = self, target = target })
end

function Entity:harvest(object)
	return command("harvest", { entity = self, object = object })
end

function Entity:equip(item, slot)
	return command("equip", { entity = self, item = item, slot = slot })
end

function Entity:unequip(slot)
	return command("unequip", { entity = self, slot = slot })
end

function Entity:open(container)
	return command("open", { entity = self, target = container })
end

function Entity:putIn(item, quantity)
	return command("put_in", { entity = self, item = item, quantity = quantity })
end

function Entity:takeOut(item, quantity)
	return command("take_out", { entity = self, item = item, quantity = quantity })
end

function Entity:opened()
	return call("opened", { entity = self })
end

function Entity:cast(ability, aim)
	return command("cast", { entity = self, ability = ability, aim = aim })
end

function Entity:say(text, channel)
	return command("say", { entity = self, text = text, channel = channel })
end

function Entity:heard()
	return call("heard", { entity = self })
end

function Entity:lastError()
	return codes[self]
end

function Entity:walkTo(position)
	call("walk", { entity = self, position = position })
end

function Entity:events()
	return call("events", { entity = self })
end

function Entity:leave()
	call("leave", { entity = self })
end

function Entity:rejoin()
	call("rejoin", { entity = self })
end

function World:join(name, position, class)
	return call("join", { name = name, position = position, class = class })
end

function World:all(class)
	return call("find", { class = class })
end

function World:find(class)
	return self:all(class)[1] or error(`there is no {class} near a player, and no spawner places one`, 0)
end

function World:record(kind, key)
	return call("record", { kind = kind, key = key })
end

function World:wait(seconds)
	call("wait", { seconds = seconds })
end

function World:skip(seconds)
	call("skip", { seconds = seconds })
end

function World:waitUntil(condition, seconds)
	local deadline = call("wait", { seconds = 0 }) + (seconds or 60)
	while not condition() do
		if call("tick") > deadline then
			error(`it has not come to that in {seconds or 60} s`, 0)
		end
	end
end

function World:crash()
	call("crash")
end

function World:crashIn(ticks)
	call("crash_in", { ticks = ticks })
end

function World:reload()
	call("reload")
end

function World:failures()
	return call("failures")
end

-- Refuses arguments that the function would ignore. `takes` counts a method's `self`.
local function strict(name, body, takes)
	return function(...)
		for index = takes + 1, select("#", ...) do
			if select(index, ...) ~= nil then
				error(`\`{name}\` has been given more arguments than it takes`, 0)
			end
		end
		return body(...)
	end
end

for _, class in { Entity, World } do
	for name, method in next, class do
		class[name] = strict(name, method, countParameters(method))
	end
end

local function isRecord(value)
	return type(value) == "table" and getmetatable(value) == nil
end

local function show(value)
	if not isRecord(value) then
		return if type(value) == "string" then string.format("%q", value) else tostring(value)
	end
	local parts = {}
	for key, item in value do
		table.insert(parts, if type(key) == "number" then show(item) else `{key} = {show(item)}`)
	end
	if #value == 0 then
		table.sort(parts)
	end
	return "{ " .. table.concat(parts, ", ") .. " }"
end

local function areEqual(one, other)
	if not (isRecord(one) and isRecord(other)) then
		return one == other
	end
	for _, pair in { { one, other }, { other, one } } do
		for key, value in pair[1] do
			if not areEqual(value, pair[2][key]) then
				return false
			end
		end
	end
	return true
end

return {
	test = strict("test", function(name, body)
		register(name, body, function()
			body(World)
		end)
	end, 2),
	expect = function(actual, expected)
		if not areEqual(actual, expected) then
			error(`expected {show(expected)}, got {show(actual)}`, 0)
		end
	end,
	print = function(...)
		local words = table.pack(...)
		for index = 1, words.n do
			words[index] = if type(words[index]) == "string" then words[index] else show(words[index])
		end
		call("print", { line = table.concat(words, " ") })
	end,
}
