-- Each would run for seconds or for hours, if only its loop were counted.
local greedy = {
	join = function()
		local text = ""
		for index = 1, 400000 do
			text ..= `line {index}\n`
		end
	end,
	interpolate = function()
		local text = string.rep("x", 1e6)
		for index = 1, 100000 do
			local _ = `{text}{index}`
		end
	end,
	sort = function()
		local numbers = table.create(10000, 1)
		for _ = 1, 100000 do
			table.sort(numbers)
		end
	end,
	find = function()
		string.find(string.rep("a", 2e6), string.rep("a", 1e6) .. "b", 1, true)
	end,
	move = function()
		table.move({}, 1, 2 ^ 30, 2)
	end,
	shift = function()
		local numbers = table.create(100000, 1)
		for _ = 1, 100000 do
			table.insert(numbers, 1, table.remove(numbers))
		end
	end,
	copy = function()
		local numbers, text = table.create(100000, 1), string.rep("x", 1e6)
		for _ = 1, 50000 do
			table.clone(numbers)
			text:upper()
		end
	end,
	values = function(player)
		local numbers = table.create(1000, 1)
		for _ = 1, 2000 do
			player.character:set("numbers", numbers)
		end
	end,
}

Events.onClient("greedy", function(player, name)
	pcall(greedy[name], player)
end)

Events.onClient("modest", function()
	local text, numbers, letters = "", {}, 0
	for index = 1, 1000 do
		text ..= `line {index}\n`
		table.insert(numbers, -index)
	end
	for index = 1, #text do
		letters += if text:sub(index, index):find("^%a") then 1 else 0
	end
	table.sort(numbers)
	return { letters, #text:split("\n"), numbers[1] }
end)
