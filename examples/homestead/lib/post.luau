--!strict
-- Sending mail, for players and for the auction house. scripts/mail.luau has the mailbox's side.

export type Letter = {
	from: string,
	text: string,
	enclosed: Stack?,
	-- Gets the enclosure back if the mailbox is full. A letter with none is always taken.
	sender: Entity?,
}

local Post = {}

Record.declare("mailbox")

function Post.mailboxOf(character: Entity): Entity
	return Record.of("mailbox", character.id)
end

-- `holder` has the enclosed stack. One scope sends both, so no crash parts the letter from its items.
function Post.send(holder: Entity, to: Entity, letter: Letter)
	local mailbox = Post.mailboxOf(to)
	if letter.enclosed then
		assert(holder:transfer(mailbox, letter.enclosed), "the holder lacks what the letter encloses")
	end
	mailbox:send("deliver", letter)
end

return Post
