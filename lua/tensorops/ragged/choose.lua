-- Choosing among a ragged's sequences and steps, and joining raggeds.
local args = require("tensorops.args")
local levels = require("tensorops.ragged.levels")
local operands = require("tensorops.operands")
local ragged = require("tensorops.classes").ragged

local C, handle = require("tensorops.native").C, ragged.handle

---@class tensorops.Ragged
local Ragged = ragged.methods

---Views the outermost sequences from `start` up to `stop`, which is left out.
---```lua
---T.ragged({ { 1, 2 }, { 3 }, { 4 } }):rows(1) --> { { 3 }, { 4 } }
---```
---@param start integer
---@param stop? integer The end by default.
---@return tensorops.Ragged
function Ragged:rows(start, stop)
  return ragged.make(C.tops_ragged_rows, handle(self), args.range(start, stop, #self))
end

---Copies the outermost sequences that the ids name.
---```lua
---T.ragged({ { 1, 2 }, { 3 } }):take({ 1, 1, 0 }) --> { { 3 }, { 3 }, { 1, 2 } }
---```
---@param ids tensorops.TensorLike A vector, in which ids may repeat.
---@return tensorops.Ragged
function Ragged:take(ids)
  return ragged.make(C.tops_ragged_take, handle(self), operands.ids(ids, "ids", self))
end

---@class tensorops.TruncateOptions
---@field keep? "first"|"last" Which end of a longer sequence stays; "first" by default.
---@field level? integer The level whose lengths are cut; the innermost by default.

---Cuts each sequence to at most `length`.
---```lua
---T.ragged({ { 1, 2, 3 }, { 4 } }):truncate(2, { keep = "last" }) --> { { 2, 3 }, { 4 } }
---```
---@param length integer
---@param options? tensorops.TruncateOptions
---@return tensorops.Ragged
function Ragged:truncate(length, options)
  length, options = args.count(length, "length"), args.options(options, { "keep", "level" })
  local keep = args.keep(options.keep, C.TOPS_KEEP_FIRST)
  local level = levels.or_innermost(self, options.level)
  return ragged.make(C.tops_ragged_truncate, handle(self), length, keep, level)
end

---Keeps the steps where the mask is true, or not zero. A sequence that loses them all stays, empty.
---```lua
---local r = T.ragged({ { 1, 5 }, { 2 } })
---r:compress(r:gt(2)) --> { { 5 }, {} }
---```
---@param mask tensorops.TensorLike|tensorops.Ragged A vector over the steps, or a ragged like this.
---@return tensorops.Ragged
function Ragged:compress(mask)
  if ragged.is(mask) then
    return ragged.make(C.tops_ragged_compress_by, handle(self), handle(mask, "mask"))
  end
  return ragged.make(C.tops_ragged_compress, handle(self), operands.handle(mask, "mask", self))
end

---@class tensorops.WindowOptions: tensorops.WithinOptions
---@field stride? integer How far apart the windows start; 1 by default.

---Turns each sequence into its whole windows. Each is one step, of shape `[size, ...]`.
---```lua
---T.ragged({ { 1, 2, 3 }, { 4 } }):windows(2) --> { { { 1, 2 }, { 2, 3 } }, {} }
---```
---@param size integer
---@param options? tensorops.WindowOptions
---@return tensorops.Ragged
function Ragged:windows(size, options)
  size, options = args.positive(size, "size"), args.options(options, { "stride", "level" })
  local stride = args.positive(options.stride, "stride", 1)
  return ragged.make(C.tops_ragged_windows, levels.merged_into(self, options.level), size, stride)
end

function ragged.concat(parts, axis)
  return ragged.make(C.tops_ragged_concat, ragged.handles(parts, "parts"), #parts, axis)
end
