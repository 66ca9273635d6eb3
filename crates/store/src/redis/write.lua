-- Applies one batch. KEYS[2] counts each writer's batches, and the keys after it are the batch's tables. ARGV[1] names the
-- writer, and a list of steps follows, conditions first. Each is a verb, an index into KEYS and a field, and then whatever the
-- verb needs. A put has a count in place of the field, and then that many fields with their values.
-- Returns { index of the failed condition }, or { -1, the writer's count, the number of each append, ... }.

local call, KEYS, ARGV = redis.call, KEYS, ARGV
local widths = { empty = 3, absent = 3, equal = 4, delete = 3, mark = 5, append = 5, add = 4, clear = 3, rename = 3 }

-- Redis does not roll back a script that fails half-way, so whatever could fail is tried first: each table is read once.
local is_read = { true, true }

local function get(index, field)
  is_read[index + 0] = true
  return call('HGET', KEYS[index + 0], field)
end

local at, condition, last, first_write = 2, 0, #ARGV, nil
while at <= last do
  local verb = ARGV[at]
  if verb == 'absent' or verb == 'equal' then
    if get(ARGV[at + 1], ARGV[at + 2]) ~= (verb == 'equal' and ARGV[at + 3]) then
      return { condition }
    end
    condition = condition + 1
  elseif verb == 'empty' then
    if call('HLEN', KEYS[ARGV[at + 1] + 0]) > 0 then
      return { condition }
    end
    condition = condition + 1
  else
    first_write = first_write or at
    if verb == 'append' or verb == 'add' then
      local count = get(ARGV[at + 1], ARGV[at + 2])
      -- One with more digits could overflow.
      if count and (#count > 18 or not string.match(count, '^%d+$')) then
        return redis.error_reply('the counter ' .. ARGV[at + 2] .. ' is not a number')
      end
    elseif verb == 'rename' and call('HLEN', KEYS[ARGV[at + 2] + 0]) > 0 then
      return redis.error_reply('the table ' .. KEYS[ARGV[at + 2] + 0] .. ' is not empty')
    elseif verb == 'rename' and call('HLEN', KEYS[ARGV[at + 1] + 0]) > 0 then
      -- This changes nothing, and needs the same right.
      call('RENAME', KEYS[ARGV[at + 1] + 0], KEYS[ARGV[at + 1] + 0])
    end
  end
  at = at + (widths[verb] or 3 + 2 * ARGV[at + 2])
end

for index = 3, #KEYS do
  if not is_read[index] then
    call('HLEN', KEYS[index])
  end
end

local frozen, watched = is_frozen(), {}
local function is_watched(key)
  if watched[key] == nil then
    watched[key] = call('HEXISTS', FROZEN, 'family:' .. key:match('}:([^:]*)')) == 1
  end
  return watched[key]
end

local function preserve(key, field)
  if frozen and is_watched(key) and call('HEXISTS', before(key), field) == 0 then
    local value = call('HGET', key, field)
    call('HSETNX', FROZEN, key, '')
    call('HSET', before(key), field, value and '+' .. value or '-')
  end
end

local result = { -1, 0 }
at = first_write or last + 1
while at <= last do
  local verb, key, field = ARGV[at], KEYS[ARGV[at + 1] + 0], ARGV[at + 2]
  local after = at + (widths[verb] or 3 + 2 * field)
  if verb == 'put' then
    for place = at + 3, frozen and after - 1 or 0, 2 do
      preserve(key, ARGV[place])
    end
    call('HSET', key, unpack(ARGV, at + 3, after - 1))
  elseif verb == 'delete' then
    preserve(key, field)
    call('HDEL', key, field)
  elseif verb == 'mark' then
    if call('HEXISTS', KEYS[ARGV[at + 3] + 0], ARGV[at + 4]) == 0 then
      preserve(key, field)
      call('HSET', key, field, '')
    end
  elseif verb == 'add' then
    preserve(key, field)
    call('HINCRBY', key, field, ARGV[at + 3])
  elseif verb == 'append' then
    preserve(key, field)
    local table_key, number = KEYS[ARGV[at + 3] + 0], call('HINCRBY', key, field, '1')
    -- Formatted by hand: Lua would print a large number with an exponent.
    local name = string.format('%d', number)
    preserve(table_key, name)
    call('HSET', table_key, name, ARGV[at + 4])
    result[#result + 1] = number
  else
    local target = verb == 'rename' and KEYS[field + 0]
    -- A whole table is too much to preserve, so the view's reader fails.
    if frozen and (is_watched(key) or target and is_watched(target)) then
      frozen = thaw()
    end
    if not target then
      call('UNLINK', key)
    elseif call('HLEN', key) > 0 then
      call('RENAME', key, target)
    end
  end
  at = after
end
result[2] = call('HINCRBY', KEYS[2], ARGV[1], '1')
return result
