--!strict

test("a potion is kept while it would restore nothing", function(world)
	local ada = world:join("Ada")
	ada:give("potion", 2)
	ada:give("tonic")
	expect({ ada:use("potion") }, { false, "Your health and mana are full." } :: { any })
	expect(ada:use("tonic"), false)
	ada:setResource("mana", 0)
	expect(ada:use("potion"), true)
	ada:damage(50)
	expect(ada:use("tonic"), true)
	expect({ ada:count("potion"), ada:count("tonic") }, { 1, 0 })
end)
