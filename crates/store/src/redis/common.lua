-- Goes before write.lua and freeze.lua. KEYS[1] is the hash of the frozen view, if there is one: its reader's `token`, when it
-- `lapses`, each of its families, and the key of each table that has been changed under it. Such a table's fields, as they were
-- before their first change, are in the table `before:TABLE`: a value after a `+`, or a `-` for none.

local FROZEN = KEYS[1]

local function before(key)
  return (key:gsub('}:', '}:before:', 1))
end

local function now()
  return tonumber(redis.call('TIME')[1])
end

local function thaw()
  for _, field in ipairs(redis.call('HKEYS', FROZEN)) do
    if field:sub(1, 1) == '{' then
      redis.call('UNLINK', before(field))
    end
  end
  redis.call('UNLINK', FROZEN)
end

local function is_frozen()
  local lapses = redis.call('HGET', FROZEN, 'lapses')
  if lapses and tonumber(lapses) < now() then
    thaw()
    return false
  end
  return lapses
end

