-- A seeded generator (Park and Miller's, with the multiplier 48271), the same on every machine.
local ffi = require("ffi")

local MODULUS = 2 ^ 31 - 1

local Random = {}
Random.__index = Random

-- Uniform in (0, 1).
function Random:fraction()
  self.state = self.state * 48271 % MODULUS
  return self.state / MODULUS
end

-- Uniform from low to high, both included.
function Random:integer(low, high)
  return low + math.floor(self:fraction() * (high - low + 1))
end

function Random:integers(count, low, high)
  local list = {}
  for i = 1, count do
    list[i] = self:integer(low, high)
  end
  return list
end

-- Uniform in (-1, 1).
function Random:reals(count)
  local list = {}
  for i = 1, count do
    list[i] = 2 * self:fraction() - 1
  end
  return list
end

function Random:pick(list)
  return list[self:integer(1, #list)]
end

-- The numbers 0 to count - 1, shuffled.
function Random:permutation(count)
  local list = {}
  for i = 1, count do
    local j = self:integer(1, i)
    list[i] = list[j]
    list[j] = i - 1
  end
  return list
end

-- A string of bytes from 0 to `largest`, 255 by default.
function Random:bytes(count, largest)
  local buffer = ffi.new("uint8_t[?]", count)
  for i = 0, count - 1 do
    buffer[i] = self:integer(0, largest or 255)
  end
  return ffi.string(buffer, count)
end

return function(seed)
  local random = setmetatable({ state = seed % (MODULUS - 1) + 1 }, Random)
  -- The first draws from a small seed are small too.
  random:integers(3, 0, 1)
  return random
end
