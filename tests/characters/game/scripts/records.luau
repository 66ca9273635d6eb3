Record.declare("board")

local function board()
	return Record.of("board", "scores")
end

-- Each step is a function of `Collection`, and its arguments after the name. The record keeps what the last has returned.
Behaviour.on("collect", nil, function(record, steps)
	local result
	for _, step in steps do
		result = Collection[step[1]](record, "top", table.unpack(step, 2))
	end
	record:set("result", result)
end)

Events.onClient("score", function(player, score)
	Collection.set(board(), "top", player.name, score, { by = player })
end)

-- Writes at random, and holds every kind of read against a plain list, before the scope has ended.
Behaviour.on("shuffle", nil, function(record)
	local model = record:get("model") or {}
	for _ = 1, 25 do
		local key = `k{math.random(60)}`
		model[key] = if math.random() < 0.3 then nil else math.random(20)
		if model[key] then
			Collection.set(record, "top", key, model[key], string.rep("x", 200))
		else
			Collection.remove(record, "top", key)
		end
	end
	record:set("model", model)
	local keys = {}
	for key in model do
		table.insert(keys, key)
	end
	table.sort(keys, function(a, b)
		return if model[a] == model[b] then a < b else model[a] < model[b]
	end)
	assert(Collection.count(record, "top") == #keys)
	for first = 1, #keys + 2 do
		local up = Collection.page(record, "top", { first = first, count = 3 })
		local down = Collection.page(record, "top", { first = first, count = 3, descending = true })
		for index = 1, 3 do
			local place = first + index - 1
			assert((up[index] and up[index].key) == keys[place])
			assert((down[index] and down[index].key) == keys[#keys + 1 - place])
		end
		assert(first > #keys or Collection.get(record, "top", keys[first]).rank == first)
	end
	record:add("rounds", 1)
end)

Behaviour.on("close", nil, function(record)
	record:destroy()
end)
Behaviour.on("wind", nil, function(record, seconds)
	record:set("due", Timer.now() + seconds)
	Timer.interval(record, "ring", seconds)
end)
Timer.on("ring", function(record)
	record:add("rings", 1)
	record:set("late", record:get("late") or Timer.now() - record:get("due"))
end)
