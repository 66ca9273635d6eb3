local function at(x, z)
	return vector.create(x, 0, z)
end

test("the hall's stairs lead to its gallery", function(world)
	local ada = world:join("Ada", at(-11, 24))
	for _, point in { at(-11, 30), at(-14.2, 30), at(-14.2, 33.2), at(-8, 33.2), at(-8, 30) } do
		ada:walkTo(point)
	end
	expect(math.round(ada.position.y), 9)
end)

test("one player crosses the bridge dry, while another swims under it", function(world)
	local ada, bo = world:join("Ada", at(17, 76)), world:join("Bo", at(51, 70))
	ada:walkTo(at(51, 76))
	bo:walkTo(at(51, 76))
	expect({ ada.mode, bo.mode, math.round(ada.position.y - bo.position.y) }, { "walking", "swimming", 4 })
	ada:walkTo(at(85, 76))
end)
