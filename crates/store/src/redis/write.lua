-- Applies one batch. KEYS are its tables. ARGV is a list of steps, conditions first; each is a verb,
-- an index into KEYS and a field, and then whatever the verb needs. A put has a count in place of the
-- field, and then that many fields with their values.
-- Returns { index of the failed condition }, or { -1, the number of each append, ... }.

local widths = { empty = 3, absent = 3, equal = 4, delete = 3, append = 5, add = 4 }
local function after(at)
  return at + (widths[ARGV[at]] or 3 + 2 * ARGV[at + 2])
end

-- Redis does not roll back a script that fails half-way, so whatever could fail is tried first.
for _, key in ipairs(KEYS) do
  redis.call('HLEN', key)
end

local at, condition = 1, 0
while at <= #ARGV do
  local verb = ARGV[at]
  if verb == 'absent' or verb == 'equal' then
    local expected = verb == 'equal' and ARGV[at + 3]
    if redis.call('HGET', KEYS[tonumber(ARGV[at + 1])], ARGV[at + 2]) ~= expected then
      return { condition }
    end
    condition = condition + 1
  elseif verb == 'empty' then
    if redis.call('HLEN', KEYS[tonumber(ARGV[at + 1])]) > 0 then
      return { condition }
    end
    condition = condition + 1
  elseif verb == 'append' or verb == 'add' then
    local count = redis.call('HGET', KEYS[tonumber(ARGV[at + 1])], ARGV[at + 2])
    -- One with more digits could overflow.
    if count and (#count > 18 or not string.match(count, '^%d+$')) then
      return redis.error_reply('the counter ' .. ARGV[at + 2] .. ' is not a number')
    end
  end
  at = after(at)
end

local result = { -1 }
at = 1
while at <= #ARGV do
  local verb, key, field = ARGV[at], KEYS[tonumber(ARGV[at + 1])], ARGV[at + 2]
  if verb == 'put' then
    redis.call('HSET', key, unpack(ARGV, at + 3, after(at) - 1))
  elseif verb == 'delete' then
    redis.call('HDEL', key, field)
  elseif verb == 'add' then
    redis.call('HINCRBY', key, field, ARGV[at + 3])
  elseif verb == 'append' then
    local number = redis.call('HINCRBY', key, field, 1)
    -- Formatted by hand: Lua would print a large number with an exponent.
    redis.call('HSET', KEYS[tonumber(ARGV[at + 3])], string.format('%d', number), ARGV[at + 4])
    result[#result + 1] = number
  end
  at = after(at)
end
return result
