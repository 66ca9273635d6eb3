-- Answers what a transaction would. KEYS are the queries' tables; each of ARGV is a field after one
-- character, or is empty for the whole table. Returns the answers, and then the time.

local answers = {}
for index, key in ipairs(KEYS) do
  local field = ARGV[index]
  answers[index] = field == '' and redis.call('HGETALL', key) or redis.call('HGET', key, field:sub(2))
end
answers[#KEYS + 1] = redis.call('TIME')
return answers
