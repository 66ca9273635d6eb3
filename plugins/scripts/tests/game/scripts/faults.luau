-- The tests name these lines by their numbers.
local tally, cache = 0, {}
total = 0

local function explode()
	error("boom")
end

local function dive(depth)
	return 1 + dive(depth + 1)
end

local mistakes = {
	error = function() explode() end,
	loop = function() while true do end end,
	caughtLoop = function() while true do pcall(function() while true do end end) end end,
	memory = function() local all = {} while true do table.insert(all, table.create(10000, #all)) end end,
	leap = function() return #string.rep("x", 1e9) end,
	recursion = function(me) me:send("echo") end,
	stack = function() return dive(0) end,
	effects = function(me) while true do me:heal(1) end end,
	global = function() total += 1 end,
	table = function() cache.x = 1 end,
	upvalue = function() tally += 1 end,
	member = function(me) return me.helth end,
	value = function(me) me:set("f", print) end,
	late = function() Events.on("x", print) end,
	key = function(me) Entity.spawn({ prop = "x", position = me.position, valeus = {} }) end,
}

Behaviour.on("echo", nil, function(entity) entity:send("echo") end)
Entity.onChange("spiral", function(entity) entity:add("spiral", 1) end)
Behaviour.on("damaged", { every = { "thorns" } }, function(entity) entity:damage(0.01) end)

System.add("fragile", { every = { "fragile" } }, function(entities)
	for _, entity in entities do
		entity:add("runs", 1)
		assert(not entity:get("fragile"), "it broke")
	end
end)

require("../lib/probe")({
	mistake = function(me, name)
		me:set("trace", true)
		me:give("coin")
		mistakes[name](me)
	end,
	sandbox = function()
		local reachable = { os, debug, coroutine, buffer, loadstring, getfenv, setfenv, gcinfo, math.randomseed, _G }
		return { next(reachable) == nil, tally, (pcall(require, "../lib/unused")), (pcall(rawset, string, "x", 1)) }
	end,
})
