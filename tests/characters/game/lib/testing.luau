local Testing = {}

function Testing.at(x, z, y)
	return vector.create(x, y or 0, z)
end

-- Runs one of the script's probes, which must not fail.
function Testing.ask(player, probe, data)
	local isDone, reply = player:emit(probe, data)
	assert(isDone, reply)
	return reply
end

-- Has a script call a method of the entity, in a handler that is about the player.
function Testing.call(player, entity, method, ...)
	return Testing.ask(player, "call", { entity = entity, method = method, arguments = { ... } })
end

-- The code with which a command was refused.
function Testing.refusal(player, command, ...)
	player[command](player, ...)
	return player:lastError()
end

return Testing
