-- Lets a test run a function of a script, as a client's event with the player's character first.
return function(probes)
	for name, probe in probes do
		Events.onClient(name, function(player, data)
			return probe(player.character, data, player)
		end)
	end
end
