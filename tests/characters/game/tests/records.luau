local Testing = require("../lib/testing")
local at, ask = Testing.at, Testing.ask

local function collect(record, ...)
	record:send("collect", { ... })
	return record:get("result")
end

test("a leaderboard is written from anywhere, pages, and outlasts a crash", function(world)
	local board, players = world:record("board", "scores"), {}
	for index, name in { "Ada", "Bo", "Cy" } do
		players[name] = world:join(name, at(200 * index - 400, 20))
		ask(players[name], "score", 10 * index)
	end
	ask(players.Ada, "score", 25)
	world:crash()
	local ada = { key = "Ada", score = 25, rank = 2, data = { by = players.Ada } }
	expect({ collect(board, { "get", "Ada" }), board:entries("top")[2] }, { ada, ada })
	expect(collect(board, { "page", { descending = true, first = 2, count = 1 } }), { ada })
	expect(collect(board, { "page", { from = 21, count = 1 } }), { ada })
	expect(collect(board, { "remove", "Bo" }, { "count" }), 2)
	board:send("close")
	expect(collect(board, { "count" }), 0)
end)

test("a collection reads as a sorted list does, whatever its scope has written", function(world)
	local board = world:record("board", "scores")
	for round = 1, 12 do
		board:send("shuffle")
		if round % 4 == 0 then
			world:crash()
		end
	end
	expect(board:get("rounds"), 12)
end)

test("a record's timer rings on time, with nobody there, and after a crash", function(world)
	local clock = world:record("board", "clock")
	clock:send("wind", 10)
	world:crash()
	world:wait(35)
	expect({ clock:get("rings"), clock:get("late") < 0.35 }, { 3, true })
	clock:send("close")
	world:wait(20)
	expect(clock.exists, false)
end)
