--!strict

local Play = require("./support/play")

-- The postmaster is east of the border at x = 0.
local POST_OFFICE = Play.at(-1, -7)

test("a friend who was offline gets a letter, and the very item in it, once", function(world)
	local ada, bo = world:join("Ada", Play.at(80, 5)), world:join("Bo Peep", POST_OFFICE)
	bo:leave()
	ada:give("iron_axe")
	local axe = Play.stackOf(ada, "iron_axe")
	Play.command(ada, "mail", '"bo peep" For your cabin.')
	expect(Play.dialogue(ada).title, "To Bo Peep, who is away")
	Play.choose(ada, "Enclose Iron axe")
	world:crash()

	bo:rejoin()
	expect(Play.toast(bo), "The postmaster has a letter from Ada.")
	local postmaster = world:find("postmaster")
	Play.interact(bo, postmaster)
	local letter = Play.dialogue(bo).choices[1]
	Play.choose(bo, "From Ada, with Iron axe")
	expect(Play.dialogue(bo).text, "Ada writes:\nFor your cabin.")
	bo:emit("choose", { target = postmaster, id = letter.id })
	expect({ ada:count("iron_axe"), bo:count("iron_axe") }, { 0, 1 })
	expect(Play.stackOf(bo, "iron_axe").instance, axe.instance)
end)

test("enclosures that stack together come out as they went in", function(world)
	local ada, bo = world:join("Ada"), world:join("Bo", POST_OFFICE)
	for _ = 1, 2 do
		ada:give("wood", 60)
		Play.command(ada, "mail", "Bo Timber.")
		Play.choose(ada, "Enclose 60 Wood")
	end
	Play.interact(bo, world:find("postmaster"))
	for count = 1, 2 do
		Play.choose(bo, "From Ada")
		expect(bo:count("wood"), 60 * count)
	end
end)

test("a wrong name and a full mailbox cost nothing", function(world)
	local ada = world:join("Ada")
	world:join("Bo")
	Play.command(ada, "mail", "Nobody Hello.")
	expect(Play.toast(ada), "Nobody has that name.")
	for index = 1, 21 do
		Play.command(ada, "mail", "Bo Hello.")
		Play.choose(ada, if index <= 20 then "Send" else "Enclose 50 Coin")
	end
	expect(Play.toast(ada), "That mailbox is full.")
	expect(ada:count("coin"), 50)
end)

test("a crash at any tick of sending or reading delivers once", function(world)
	local ada, bo = world:join("Ada"), world:join("Bo", POST_OFFICE)
	local postmaster = world:find("postmaster")
	for tick = 1, 5 do
		ada:give("pelt")
		Play.command(ada, "mail", "Bo For the winter.")
		world:crashIn(tick)
		Play.choose(ada, "Enclose 1 Pelt")
		Play.interact(bo, postmaster)
		world:crashIn(tick)
		Play.choose(bo, "From Ada")
		expect({ ada:count("pelt"), bo:count("pelt") }, { 0, tick })
		expect(world:record("mailbox", bo.id):entries("letters"), {})
	end
end)
