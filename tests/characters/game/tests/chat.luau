local Testing = require("../lib/testing")
local at, ask, call, refusal = Testing.at, Testing.ask, Testing.call, Testing.refusal

test("a party hears its own lines anywhere, as the hook has left them", function(world)
	local ada, bo, cy = world:join("Ada", at(-9, 20)), world:join("Bo", at(300, -300)), world:join("Cy", at(-9, 21))
	expect(refusal(ada, "say", "hello", "party"), "NOT_IN_GROUP")
	for member, group in { [ada] = "red", [bo] = "red", [cy] = "blue" } do
		call(ada, member, "joinChannel", "party", group)
	end
	world:crash()
	assert(ada:say("darn it", "party"))
	expect({ ada:say("spam") }, { false, "no spam" })
	ask(cy, "announce", "red")
	local lines = { { channel = "party", name = "Ada", text = "**** it" }, { channel = "party", name = "", text = "Ready?" } }
	expect({ ada:heard(), bo:heard(), cy:heard() }, { lines, lines, {} })
	call(ada, bo, "leaveChannel", "party")
	ada:say("bye", "party")
	expect(bo:heard(), {})
end)

test("a script finds a character by name, and whether it is online", function(world)
	local ada, zoe = world:join("Ada", at(-9, 20)), world:join("Zoë", at(300, -300))
	local function find(who)
		ask(ada, "find", who)
		return ada:get("found")
	end
	expect(find(" ZOË "), { player = zoe, name = "Zoë", online = true, data = "why" })
	zoe:leave()
	expect(find(zoe), { player = zoe, name = "Zoë", online = false, data = "why" })
	expect(find("Nobody"), { online = false, data = "why" })
end)
