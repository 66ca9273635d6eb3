-- ARGV is a verb, a reader's token, for how many seconds, and for `open` the families. Returns the time, or nothing
-- if the view is not that reader's.

local verb, token = ARGV[1], ARGV[2]
local is_own = redis.call('HGET', FROZEN, 'token') == token
if not (is_own or verb == 'open' and not is_frozen()) then
  return nil
end
if verb == 'close' then
  thaw()
else
  -- At `maxmemory`, Redis lets a script write if it has begun with a deletion. And a user that may not UNLINK must
  -- open no view, since no write could end it.
  redis.call('UNLINK', before(FROZEN))
  redis.call('HSET', FROZEN, 'token', token, 'lapses', now() + ARGV[3])
  for at = 4, #ARGV do
    redis.call('HSET', FROZEN, 'family:' .. ARGV[at], '')
  end
end
return redis.call('TIME')
