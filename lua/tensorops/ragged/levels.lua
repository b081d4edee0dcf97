-- The option `level` of the ops that give a ragged, which is the innermost level by default.
local T = require("tensorops.namespace")
local args = require("tensorops.args")
local ragged = require("tensorops.classes").ragged

local levels = {}

---@class tensorops.WithinOptions
---@field level? integer Whose sequences are meant; the innermost by default.

---@param r tensorops.Ragged
---@param level any
---@return integer
function levels.or_innermost(r, level)
  return args.int(level, "level", ragged.fields.levels(r) - 1)
end

---The handle of r without the levels inside `level`, whose sequences become runs of steps.
---@param r tensorops.Ragged
---@param level any
---@return any
function levels.merged_into(r, level)
  level = levels.or_innermost(r, level)
  if level == r.levels - 1 then
    return ragged.handle(r)
  end
  local runs, offsets = r:offsets(level), {}
  for inner = level + 1, r.levels - 1 do
    runs = r:offsets(inner):take(runs)
  end
  for outer = 0, level - 1 do
    offsets[outer + 1] = r:offsets(outer)
  end
  offsets[level + 1] = runs
  local width = runs.dtype --[[@as tensorops.IndexDtype]]
  return ragged.handle(T.ragged.from_offsets(r.values, offsets, { index_dtype = width }))
end

return levels
