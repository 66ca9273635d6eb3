local function at(x, z)
	return vector.create(x, 0, z)
end

test("the hall's stairs lead to its gallery", function(world)
	local ada = world:join("Ada", at(-20, 24))
	for _, point in { at(-20, 29), at(-23.2, 29), at(-23.2, 32.2), at(-17, 32.2), at(-17, 29) } do
		ada:walkTo(point)
	end
	expect(math.round(ada.position.y), 10)
end)

test("one player crosses the bridge dry, while another swims under it", function(world)
	local ada, bo = world:join("Ada", at(17, 76)), world:join("Bo", at(51, 70))
	ada:walkTo(at(51, 76))
	bo:walkTo(at(51, 76))
	expect({ ada.mode, bo.mode, math.round(ada.position.y - bo.position.y) }, { "walking", "swimming", 4 })
	ada:walkTo(at(85, 76))
end)
