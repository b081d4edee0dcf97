-- A ragged's fields, its structure, and its text.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")
local pieces = require("tensorops.pieces")
local printing = require("tensorops.tensor.print")
local results = require("tensorops.results")
local words = require("tensorops.words")

local C, ragged, tensor = require("tensorops.native").C, classes.ragged, classes.tensor
local handle = ragged.handle

---Sequences of unequal length. `r[i]` is one of them: a tensor, or a ragged with a level fewer.
---```lua
---local r = T.ragged({ { 7, 8 }, {}, { 9 } })
---#r, r[0]           --> 3, { 7, 8 }
---r.values, r.levels --> { 7, 8, 9 }, 1
---r.dtype, r.device  --> "float64", "cpu"
---```
---@class tensorops.Ragged: tensorops.Value
---@field values tensorops.Tensor The steps of all the sequences, `[steps, ...]`.
---@field levels integer How many levels of offsets lie over the values.
---@field dtype tensorops.Dtype
---@field device tensorops.Device
---@field [integer] any
---@operator len: integer
local Ragged = ragged.methods

---A level, from 0 for the outermost, by position or as an option.
---@alias tensorops.Level integer|{ level: integer }

function ragged.fields.values(r)
  return tensor.share(C.tops_ragged_values(handle(r)))
end

function ragged.fields.levels(r)
  return C.tops_ragged_levels(handle(r))
end

function ragged.fields.dtype(r)
  return results.dtype(C.tops_ragged_values(handle(r)))
end

function ragged.fields.device(r)
  return results.device(C.tops_tensor_device(C.tops_ragged_values(handle(r))))
end

function ragged.length(r)
  return tonumber(C.tops_ragged_count(handle(r))) --[[@as integer]]
end

function ragged.at(r, position)
  if r.levels == 1 then
    return tensor.make(C.tops_ragged_steps_at, handle(r), position)
  end
  return ragged.make(C.tops_ragged_at, handle(r), position)
end

---@param level any
---@return integer
local function level_of(level)
  return args.int(args.positional("level", level, nil, { "level" }), "level", 0)
end

---Gives where each of a level's sequences starts, and where the last ends; read-only.
---```lua
---T.ragged({ { 7, 8 }, {}, { 9 } }):offsets() --> { 0, 2, 2, 3 }
---```
---@param level? tensorops.Level 0 by default.
---@return tensorops.Tensor
function Ragged:offsets(level)
  return tensor.make(C.tops_ragged_offsets, handle(self), level_of(level))
end

---Counts what each of a level's sequences holds: sequences of the next level, or steps at the last.
---```lua
---T.ragged({ { 7, 8 }, {}, { 9 } }):lengths() --> { 2, 0, 1 }
---```
---@param level? tensorops.Level 0 by default.
---@return tensorops.Tensor
function Ragged:lengths(level)
  return tensor.make(C.tops_ragged_lengths, handle(self), level_of(level))
end

---Gives, for each step, which of a level's sequences holds it.
---```lua
---T.ragged({ { 7, 8 }, {}, { 9 } }):row_ids() --> { 0, 0, 2 }
---```
---@param level? tensorops.Level 0 by default.
---@return tensorops.Tensor
function Ragged:row_ids(level)
  return tensor.make(C.tops_ragged_row_ids, handle(self), level_of(level))
end

---Gives, for each step, how many steps come before it in its sequence of that level.
---```lua
---T.ragged({ { 7, 8 }, {}, { 9 } }):positions() --> { 0, 1, 0 }
---```
---@param level? tensorops.Level 0 by default.
---@return tensorops.Tensor
function Ragged:positions(level)
  return tensor.make(C.tops_ragged_positions, handle(self), level_of(level))
end

---Iterates over the outermost sequences, giving each position, from 0, and `r[position]`.
---```lua
---local next_sequence = T.ragged({ { 7, 8 }, { 9 } }):each()
---next_sequence() --> 0, { 7, 8 }
---```
---@return fun(): integer?, any
function Ragged:each()
  return results.each(self)
end

---Copies the sequences to nested Lua tables.
---```lua
---T.ragged({ { 7, 8 }, { 9 } }):to_table() --> { { 7, 8 }, { 9 } }
---```
---@return table
function Ragged:to_table()
  local items = self.values:to_table()
  for level = self.levels - 1, 0, -1 do
    local sequences, first = self:lengths(level):to_table(), 1
    for i, length in ipairs(sequences) do
      sequences[i], first = table.move(items, first, first + length - 1, 1, {}), first + length
    end
    items = sequences
  end
  return items
end

---Makes a ragged with the same offsets over other values, which it shares.
---```lua
---T.ragged({ { 7, 8 }, { 9 } }):with_values({ 1, 2, 3 }) --> { { 1, 2 }, { 3 } }
---```
---@param values tensorops.TensorLike As many steps, of any shape and dtype.
---@return tensorops.Ragged
function Ragged:with_values(values)
  return ragged.make(
    C.tops_ragged_with_values,
    handle(self),
    operands.handle(values, "values", self)
  )
end

---Copies the values into another dtype, as `Tensor:astype` does, under the same offsets.
---```lua
---T.ragged({ { 1.9, 2 }, { 3 } }):astype("int32") --> { { 1, 2 }, { 3 } }
---```
---@param dtype tensorops.Dtype
---@return tensorops.Ragged
function Ragged:astype(dtype)
  return self:with_values(self.values:astype(dtype))
end

---Copies the ragged to a device, or gives the ragged itself if it is there.
---```lua
---T.ragged({ { 7, 8 }, { 9 } }):to("cpu").device --> "cpu"
---```
---@param device tensorops.Device
---@return tensorops.Ragged
function Ragged:to(device)
  return ragged.move(C.tops_ragged_to, self, args.device(device))
end

---"0..52": the least and the most of a level's lengths.
---@param r tensorops.Ragged
---@param level integer
---@return string
local function length_range(r, level)
  local least, most = pieces.length_range(r:offsets(level))
  return words.number(least) .. ".." .. words.number(most)
end

---The ends of one sequence. It reads the offsets, where `r[i]` would copy those of inner levels.
---@param r tensorops.Ragged
---@param level integer
---@param position integer
---@return string
local function glimpse(r, level, position)
  local offsets = r:offsets(level)
  local start, stop = offsets[position], offsets[position + 1]
  if level == r.levels - 1 then
    return printing.glimpse(r.values:rows(start, stop), level + 1)
  end
  return printing.nested(level + 1, stop - start, function(inner)
    return glimpse(r, level + 1, start + inner)
  end)
end

function ragged.describe(r)
  local sizes = r.values.shape
  local steps = words.count(table.remove(sizes, 1), "step")
  for i, level in ipairs(printing.positions(r.levels, true)) do
    table.insert(sizes, i, level and length_range(r, level) or "...")
  end
  table.insert(sizes, 1, #r)
  local header = ("Ragged %s %s on %s, %s"):format(r.dtype, words.shape(sizes), r.device, steps)
  local function sequence(position)
    return glimpse(r, 0, position)
  end
  return header .. "\n" .. printing.list(#r, sequence, true)
end
