-- Philox-4x32-10 (Salmon et al., 2011): four words from a counter of four and a key of two.
local bit = require("bit")

local WORD = 0x100000000ULL

return function(counter, key)
  local a, b, c, d = unpack(counter)
  for round = 0, 9 do
    local first, second = 0xD2511F53ULL * a, 0xCD9E8D57ULL * c
    local low_key = (0x9E3779B9ULL * round + key[1]) % WORD
    local high_key = (0xBB67AE85ULL * round + key[2]) % WORD
    a, c = bit.bxor(second / WORD, b + 0ULL, low_key), bit.bxor(first / WORD, d + 0ULL, high_key)
    b, d = second % WORD, first % WORD
  end
  return { tonumber(a), tonumber(b), tonumber(c), tonumber(d) }
end
