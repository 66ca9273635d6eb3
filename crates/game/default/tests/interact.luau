--!strict

test("nonsense, the distant and the dead are refused", function(world)
	local ada, elder = world:join("Ada", vector.create(-18, 0, -2)), world:find("elder")
	local function refusal(event: string, data: any): string
		local accepted, reason = ada:emit(event, data)
		expect(accepted, false)
		return reason
	end

	local nonsense: { any } = { 7, "elder", {}, { target = "elder" }, { target = {} }, { target = ada } }
	for _, data in nonsense do
		expect(refusal("interact", data), "There is nothing to use there.")
	end
	expect(refusal("choose", nil), "There is nothing to use there.")
	expect(refusal("choose", { target = elder, id = 1 }), "That is not a choice.")
	expect(refusal("choose", { target = elder, id = "rob" }), "That is not a choice.")
	expect(refusal("dismount", nil), "You are not riding.")
	ada:teleport(vector.create(-10, 0, -2))
	expect(refusal("interact", { target = elder }), "That is too far away.")
	ada:damage(1000)
	expect(refusal("interact", { target = elder }), "You are dead.")

	for _, townsman in { elder, world:find("crier") } do
		townsman:damage(1000)
		expect(townsman.health, townsman.maxHealth)
	end
end)
