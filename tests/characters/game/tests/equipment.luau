local Testing = require("../lib/testing")
local at, ask, call, refusal = Testing.at, Testing.ask, Testing.call, Testing.refusal

test("what is equipped changes stats, is seen over a border, and is kept", function(world)
	local ada, bo = world:join("Ada", at(-9, 20)), world:join("Bo", at(9, 20))
	for _, item in { "axe", "ring", "ring", "helm" } do
		ada:give(item)
		assert(ada:equip(item))
	end
	ada.health = 150
	ada:handOff()
	world:crash()
	expect({ ada:stacks(), ada.health, call(bo, ada, "stat", "strength") }, { {}, 150, 60 })
	expect(ask(bo, "read", { entity = ada, key = "equipment" }), { hand = "axe", left = "ring", right = "ring", head = "helm" })
	assert(ada:unequip("head"))
	expect({ ada.health, ada:count("helm") }, { 100, 1 })
end)

test("a move that cannot be done is refused by its code, and changes nothing", function(world)
	local ada = world:join("Ada")
	ada:give("axe")
	ada:equip("axe")
	ada:give("coin", 99 * 2)
	ada:give("dart", 9)
	ada:give("helm")
	local bag, axe = ada:stacks(), ada:equipped("hand")
	expect(refusal(ada, "equip", "coin"), "NOT_EQUIPPABLE")
	expect(refusal(ada, "equip", "helm", "hand"), "NOT_EQUIPPABLE")
	expect(refusal(ada, "unequip", "head"), "INVALID_SLOT")
	expect(refusal(ada, "unequip", "hand"), "BAG_FULL")
	for _, action in { "equip", "unequip" } do
		ada:set("veto", action)
		expect(refusal(ada, "equip", "dart", "hand"), "REFUSED")
	end
	expect({ ada:stacks(), ada:equipped("hand") }, { bag, axe })

	ada:set("veto", nil)
	assert(ada:equip("dart", "hand"))
	expect({ ada:count("axe"), ada:equipped("hand").quantity }, { 1, 9 })
	expect(ada:get("log"), { "equipped axe", "unequipped axe", "equipped dart" })
end)

test("a script improves and breaks what is equipped", function(world)
	local ada = world:join("Ada")
	ask(ada, "steps", { { "give", "axe" }, { "equip", "axe" } })
	call(ada, ada, "setMetadata", ada:equipped("hand"), { ["add.strength"] = "7" })
	expect(ada:stat("strength"), 22)
	call(ada, ada, "take", ada:equipped("hand"))
	expect({ ada:stat("strength"), ada.equipment, ada:get("log") }, { 10, {}, { "equipped axe", "unequipped axe" } })
end)

test("a script names one of two alike stacks by its slot, and no slot that the game lacks", function(world)
	local ada = world:join("Ada")
	for _, slot in { "hand", "left" } do
		ada:give("dart", 3)
		ada:equip("dart", slot)
	end
	call(ada, ada, "take", ada:equipped("left"), 1)
	expect({ ada:equipped("hand").quantity, ada:equipped("left").quantity }, { 3, 2 })
	for _, method in { "equipped", "unequip" } do
		ada:emit("call", { entity = ada, method = method, arguments = { "hnad" } })
		assert(world:failures()[1]:find("equipment.slots does not have hnad"))
	end
end)

test("an item gives its ability while it is equipped, and one that is reusable stays", function(world)
	local ada = world:join("Ada")
	ada:give("wand")
	assert(ada:use("wand"))
	assert(ada:equip("wand"))
	expect({ ada.health, ada:knows("secret"), call(ada, ada, "knows", "secret"), (ada:cast("secret")) }, { 1, true, true, true })
	ada:unequip("hand")
	expect({ ada:knows("secret"), refusal(ada, "cast", "secret") }, { false, "UNKNOWN_ABILITY" })
end)

test("an NPC's equipment is dropped when it dies", function(world)
	local ada = world:join("Ada", at(-9, 20))
	local dummy = ask(ada, "spawn", { npc = "dummy", position = at(-9, 22) })
	call(ada, dummy, "give", "axe")
	call(ada, dummy, "equip", "axe")
	expect(dummy:stat("strength"), 8)
	dummy:damage(1000)
	assert(ada:pickUp(world:find("axe")))
end)
