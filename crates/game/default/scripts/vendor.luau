--!strict
-- The pedlar. Coins and goods change in one scope, so both move or neither, and the ledger has both.

local Interact = require("../lib/interact")
local Page = require("../lib/page")

type Deal = { id: string, text: string, pay: string, price: number, get: string, quantity: number }

local DEALS: { Deal } = {
	{ id = "buy-potion", text = "Buy a healing potion for 12 coins", pay = "coin", price = 12, get = "potion", quantity = 1 },
	{ id = "buy-tonic", text = "Buy a tonic for 8 coins", pay = "coin", price = 8, get = "tonic", quantity = 1 },
	{ id = "sell-wood", text = "Sell 3 wood for 2 coins", pay = "wood", price = 3, get = "coin", quantity = 2 },
	{ id = "sell-stone", text = "Sell 2 stone for 2 coins", pay = "stone", price = 2, get = "coin", quantity = 2 },
	{ id = "sell-meat", text = "Sell meat for 3 coins", pay = "meat", price = 1, get = "coin", quantity = 3 },
	{ id = "sell-pelt", text = "Sell a pelt for 5 coins", pay = "pelt", price = 1, get = "coin", quantity = 5 },
}

local function stall(character: Entity, vendor: Entity): Page.Dialogue?
	local choices: { Page.Choice } = {}
	for index, deal in DEALS do
		choices[index] = { id = deal.id, text = deal.text, disabled = character:count(deal.pay) < deal.price }
	end
	return Page.liveDialogue(vendor, `Buying or selling? You have {character:count("coin")} coins.`, choices)
end

Interact.add("vendor", {
	verb = "Shop",
	use = stall,
	choose = function(character, vendor, id)
		for _, deal in DEALS do
			if deal.id == id then
				if not character:take(deal.pay, deal.price) then
					Scope.refuse("You cannot afford that.")
				end
				Page.give(character, deal.get, deal.quantity)
				return stall(character, vendor)
			end
		end
		return Scope.refuse("That is not a choice.")
	end,
})
