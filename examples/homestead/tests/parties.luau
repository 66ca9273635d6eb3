--!strict

local Play = require("./support/play")

local function invite(host: TestEntity, guest: TestEntity)
	Play.command(host, "invite", guest.name)
	expect(Play.choose(guest, "Join"), nil)
end

test("a party has its own chat, at any distance, until one leaves", function(world)
	local ada, bo = world:join("Ada", Play.at(-1, 4)), world:join("Bo", Play.at(80, -5))
	local cy = world:join("Cy", Play.at(-1, 5))
	invite(ada, bo)
	world:crash()
	expect(ada:heard()[2].text, "Bo has joined.")
	expect(bo:say("Iron!", "party"), true)
	expect(ada:heard(), { { channel = "party", name = "Bo", text = "Iron!" } })
	expect(cy:heard(), {})

	Play.command(bo, "leave")
	expect(ada:heard()[1].text, "Bo has left.")
	expect(bo:say("Hello?", "party"), false)
	expect(bo:lastError(), "NOT_IN_GROUP")
end)

test("members cannot hurt each other, and alone hear their dead", function(world)
	local ada, bo = world:join("Ada", Play.at(-1, 4)), world:join("Bo", Play.at(1, 4))
	invite(ada, bo)
	ada:attack(bo)
	expect(bo.health, 100)
	bo:damage(1000)
	expect({ bo:say("Help") }, { false, "Only your party hears the dead." } :: { any })
	expect(bo:say("Help", "party"), true)
end)

test("joining takes an invitation, and room", function(world)
	local ada, eve = world:join("Ada"), world:join("Eve")
	Play.command(ada, "invite", "Nobody")
	expect(Play.toast(ada), "Nobody else of that name is online.")
	for _, name in { "Bo", "Cy", "Di" } do
		invite(ada, world:join(name))
	end
	expect(eve:emit("choose", { id = "join:any" }), false)
	invite(ada, eve)
	expect(Play.toast(eve), "That party is full.")
	expect(eve:channel("party"), nil)
end)
