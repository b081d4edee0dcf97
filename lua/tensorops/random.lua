-- Which run of random numbers each random op draws on.
local args = require("tensorops.args")
local native = require("tensorops.native")

---@class tensorops
local T = require("tensorops.namespace")

local random = {}

local c_random = native.ctype("tops_random")
local shared_seed, streams_used = 0, 0

---Restarts the stream on which random ops draw when they are given no `seed`. It starts from 0.
---```lua
---T.seed(7)
---local first = T.rand(3)
---T.seed(7)
---T.equal(T.rand(3), first) --> true
---```
---@param seed integer
function T.seed(seed)
  shared_seed, streams_used = args.count(seed, "seed"), 0
end

---A `tops_random`: stream 0 of the seed, or with no seed the next stream of the shared one.
---@param seed any
---@return any
function random.source(seed)
  if seed ~= nil then
    return c_random(args.count(seed, "seed"), 0)
  end
  streams_used = streams_used + 1
  return c_random(shared_seed, streams_used)
end

return random
