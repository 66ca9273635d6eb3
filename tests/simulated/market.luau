-- A chest, engraved helms, and auctions of them that end by a record's timer. The bids are gems.
Record.declare("house")
Record.declare("lot")

local function house()
	return Record.of("house", "market")
end

local function helmOf(player)
	for _, stack in player:stacks() do
		if stack.item == "helm" then
			return stack
		end
	end
	return player:equipped("head") or Scope.refuse("no helm")
end

Events.onClient("furnish", function(player)
	Entity.spawn({ prop = "chest", position = player.position, container = 3 })
end)

Events.onClient("engrave", function(player)
	local helm = helmOf(player)
	player:setMetadata(helm, { marks = tostring((tonumber(helm.metadata.marks) or 0) + 1) })
	return helm.instance
end)

Events.onClient("sell", function(player)
	local helm = helmOf(player)
	local lot = Record.of("lot", helm.instance)
	player:transfer(lot, helm)
	lot:send("open", player)
end)

Behaviour.on("open", { class = "lot" }, function(lot, seller)
	lot:set("seller", seller)
	Timer.delay(lot, "close", 2)
	Collection.set(house(), "lots", lot.name, Timer.now())
end)

Events.onClient("bid", function(player)
	if player:transfer(house(), "gem") then
		house():send("bid", player)
	end
end)

-- On the newest lot.
Behaviour.on("bid", { class = "house" }, function(record, bidder)
	local newest = Collection.page(record, "lots", { descending = true, count = 1 })[1]
	if newest then
		record:transfer(Record.of("lot", newest.key), "gem")
		Record.of("lot", newest.key):send("bid", bidder)
	else
		record:transfer(bidder, "gem")
	end
end)

-- The last bid wins.
Behaviour.on("bid", { class = "lot" }, function(lot, bidder)
	local loser = if lot:get("seller") then lot:get("bidder") else bidder
	if loser then
		lot:transfer(loser, "gem")
	end
	lot:set("bidder", lot:get("seller") and bidder)
end)

Timer.on("close", function(lot)
	local seller, buyer = lot:get("seller"), lot:get("bidder")
	lot:transfer(buyer or seller, helmOf(lot))
	if buyer then
		lot:transfer(seller, "gem")
		seller:message("sold")
	end
	lot:set("seller", nil)
	lot:set("bidder", nil)
	Collection.remove(house(), "lots", lot.name)
end)
