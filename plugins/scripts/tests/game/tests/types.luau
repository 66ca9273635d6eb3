test("an event of the wrong type is refused before its handler runs, however often", function(world)
	local ada = world:join("Ada")
	for _ = 1, 6 do
		expect({ ada:emit("typed-buy", { item = "axe", count = "2" }) }, { false, "in `typed-buy`, data.count is text, not a whole number" })
	end
	expect({ ada:emit("typed-buy") }, { false, "in `typed-buy`, data is nil, not a table" })
	expect(ada:get("bought"), nil)
	expect({ ada:emit("typed-buy", { item = "axe", count = 2 }) }, { true, 2 })
end)

test("a reply of the wrong type is a failure of its handler", function(world)
	local ada = world:join("Ada")
	expect(ada:emit("typed-buy", { item = "nothing" }), false)
	local failure = world:failures()[1]
	assert(string.find(failure, "reply is text, not a number", 1, true), failure)
	expect(ada:get("bought"), nil)
end)

for name, words in {
	set = "typed-score is text, not a whole number",
	add = "typed-score is a number, not a whole number",
	append = "typed-names[1] is a number, not text",
	player = 'player.typed-side is text, not one of ["left", "right"]',
	spawn = "typed-score is a boolean",
	message = "data.txet is not declared",
	broadcast = "data is nil, not a table",
} do
	test(`a script keeps to the types that it has declared: {name}`, function(world)
		local ada = world:join("Ada")
		expect({ ada:emit("typed-mistake", name), (ada:emit("typed-mistake", "none")) }, { false, true })
		local failure = world:failures()[1]
		assert(string.find(failure, words, 1, true), failure)
	end)
end
