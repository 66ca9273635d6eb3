-- Wisps fly to the nearest lantern, and feed it until they are spent.

local lanterns = Entity.query({ class = "lantern" })

Behaviour.on("feed", lanterns, function(lantern, gift)
	lantern:add("light", gift.amount)
end)

System.add("fly", { class = "wisp" }, function(wisps, seconds)
	for _, wisp in wisps do
		local lantern = Entity.nearest(wisp.position, 24, lanterns)
		local way = if lantern then lantern.position - wisp.position else vector.one
		if vector.magnitude(way) > 2 or not lantern then
			wisp.position += vector.normalize(way * vector.create(1, 0, 1) + vector.one / 100) * seconds
		elseif (wisp:get("given") or 0) < 20 then
			wisp:add("given", 1)
			lantern:send("feed", { amount = seconds })
		else
			wisp:set("given", nil)
			wisp.position += vector.create(math.random(-20, 20), 0, math.random(-20, 20))
		end
	end
end)
