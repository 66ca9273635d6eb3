--!strict

local Play = require("./support/play")

-- The auctioneer is south of the border at z = 0.
local NORTH, SOUTH, POST_OFFICE = Play.at(6, -1), Play.at(6, 2), Play.at(-1, -7)
local AUCTION_SECONDS = 300

local function sell(seller: TestEntity, name: string, price: number)
	Play.command(seller, "sell", tostring(price))
	expect(Play.choose(seller, name), nil)
end

local function collectMail(world: TestWorld, reader: TestEntity)
	reader:teleport(POST_OFFICE)
	Play.interact(reader, world:find("postmaster"))
	Play.choose(reader, "From the auctioneer")
	expect(#Play.dialogue(reader).choices, 0)
end

test("a signed axe goes to the best bidder while its maker is offline", function(world)
	local ada, bo, cy = world:join("Ada", Play.at(-6, 1)), world:join("Bo", NORTH), world:join("Cy", SOUTH)
	local auctioneer = world:find("auctioneer")
	Play.give(ada, { wood = 2, stone = 2, fibre = 1 })
	Play.interact(ada, world:find("workbench"))
	Play.choose(ada, "Stone axe")
	local axe = Play.stackOf(ada, "stone_axe")
	sell(ada, "Stone axe", 20)
	ada:leave()
	world:crash()

	Play.interact(bo, auctioneer)
	Play.choose(bo, "Bid 20 for Stone axe by Ada")
	Play.interact(cy, auctioneer)
	Play.choose(cy, "Bid 25")
	expect({ bo:count("coin"), cy:count("coin") }, { 50, 25 })
	cy:leave()
	world:crash()
	world:skip(AUCTION_SECONDS)
	world:crash()

	Play.interact(bo, auctioneer)
	expect(#Play.dialogue(bo).choices, 0)
	for _, player in { ada, cy } do
		player:rejoin()
		collectMail(world, player)
	end
	local bought = Play.stackOf(cy, "stone_axe")
	expect({ bought.instance, bought.metadata }, { axe.instance, { maker = "Ada" } } :: { any })
	expect({ ada:count("coin"), ada:count("stone_axe") }, { 75, 0 })
end)

test("a bid that comes second, or too late, goes back", function(world)
	local ada, bo, cy = world:join("Ada"), world:join("Bo", NORTH), world:join("Cy", SOUTH)
	local auctioneer = world:find("auctioneer")
	ada:give("bow")
	sell(ada, "Bow", 20)
	Play.interact(bo, auctioneer)
	Play.interact(cy, auctioneer)
	Play.choose(bo, "Bid 20")
	Play.choose(cy, "Bid 20")
	expect({ bo:count("coin"), cy:count("coin") }, { 30, 50 })

	Play.interact(cy, auctioneer)
	world:skip(AUCTION_SECONDS)
	Play.choose(cy, "Bid 25")
	expect(cy:count("coin"), 50)
end)

test("lots are paged by when they end, and come back if nobody bids", function(world)
	local ada = world:join("Ada", NORTH)
	ada:give("bow", 9)
	for price = 9, 1, -1 do
		sell(ada, "Bow", price)
	end
	Play.interact(ada, world:find("auctioneer"))
	Play.choose(ada, "More")
	expect(Play.dialogue(ada).choices[1].text, "Bid 1 for Bow, 5 min")

	world:skip(AUCTION_SECONDS)
	expect(world:record("mailbox", ada.id):count("bow"), 9)
end)

test("a crash at any tick of listing, bidding or closing sells once", function(world)
	local ada, bo = world:join("Ada"), world:join("Bo", NORTH)
	local auctioneer = world:find("auctioneer")
	local seller, buyer = world:record("mailbox", ada.id), world:record("mailbox", bo.id)
	for tick = 1, 5 do
		ada:give("bow")
		Play.command(ada, "sell", "10")
		world:crashIn(tick)
		Play.choose(ada, "Bow")
		Play.interact(bo, auctioneer)
		world:crashIn(tick)
		Play.choose(bo, "Bid 10")
		world:crashIn(tick)
		world:skip(AUCTION_SECONDS)
		world:wait(1)
		expect({ seller:count("coin"), bo:count("coin"), buyer:count("bow") }, { 10 * tick, 50 - 10 * tick, tick })
		expect(world:record("market", "village"):entries("lots"), {})
	end
end)
