-- Choosing among a ragged's sequences.
local args = require("tensorops.args")
local ragged = require("tensorops.classes").ragged

local C = require("tensorops.native").C

---@class tensorops.Ragged
local Ragged = ragged.methods

---Views the outermost sequences from `start` up to `stop`, which is left out.
---@param start integer
---@param stop? integer The end by default.
---@return tensorops.Ragged
function Ragged:rows(start, stop)
  return ragged.make(C.tops_ragged_rows, ragged.handle(self), args.range(start, stop, #self))
end
