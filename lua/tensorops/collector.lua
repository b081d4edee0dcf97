-- Lua's collector sees a few bytes for each value, so this runs it by the native bytes behind them.
local C = require("tensorops.native").C

local collector = {}

local LEAST_ALLOWANCE = 64 * 2 ^ 20

-- The fewest bytes held since the last collection, and how many more may gather before the next.
local floor, allowance = 0, LEAST_ALLOWANCE

---Releases every value that can no longer be reached.
function collector.collect()
  collectgarbage()
  floor = tonumber(C.tops_bytes_held()) --[[@as number]]
  -- A collection costs as much as the Lua heap is large, so a large heap is walked less often.
  allowance = math.max(LEAST_ALLOWANCE, collectgarbage("count") * 1024, floor / 8)
end

---Collects if enough has gathered. Called before an op, so that it can reuse what was dropped.
function collector.step()
  local held = tonumber(C.tops_bytes_held()) --[[@as number]]
  floor = math.min(floor, held)
  if held - floor > allowance then
    collector.collect()
  end
end

return collector
