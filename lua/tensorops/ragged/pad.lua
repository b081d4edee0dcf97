-- From sequences to padded batches and back.
local args = require("tensorops.args")
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")

local C, ragged, tensor = native.C, classes.ragged, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.Ragged
local Ragged = ragged.methods

---@class tensorops.LayoutOptions
---@field side? "right"|"left" Where the padding is; "right" by default.
---@field layout? "batch"|"time" `[B, L, ...]`, the default, or `[L, B, ...]`.
---@field normalize? boolean Divides each sequence's steps by its length; for floating dtypes.

---@class tensorops.UnpadOptions: tensorops.LayoutOptions
---@field index_dtype? tensorops.IndexDtype

---@class tensorops.PackOptions
---@field value? tensorops.Scalar|tensorops.TensorLike The padding, a number or a step; 0 if nil.

---@class tensorops.PadOptions: tensorops.LayoutOptions, tensorops.PackOptions
---@field length? integer|integer[] For every padded level, or by level; the longest by default.
---@field multiple_of? integer Rounds the length up to a multiple of this.
---@field keep? "first"|"last" Which steps of a longer sequence stay. Without it, one is an error.
---@field level? integer Pads only this level, each of its sequences as one run of steps.

local UNPAD_OPTIONS = { "side", "layout", "normalize", "index_dtype" }
local PAD_OPTIONS =
  { "side", "layout", "normalize", "value", "length", "multiple_of", "keep", "level" }

local SIDES = { right = C.TOPS_SIDE_RIGHT, left = C.TOPS_SIDE_LEFT }
local LAYOUTS = { batch = C.TOPS_LAYOUT_BATCH, time = C.TOPS_LAYOUT_TIME }

local c_options = native.ctype("tops_pad_options")

---A `tops_pad_options` with all but the value; and the options.
---@param options any
---@param known string[]
---@return any, table<string, any>
local function padding_of(options, known)
  options = args.options(options, known)
  local padding = c_options()
  padding.side = args.choice(options.side, "side", SIDES, SIDES.right)
  padding.layout = args.choice(options.layout, "layout", LAYOUTS, LAYOUTS.batch)
  padding.normalize = args.boolean(options.normalize, "normalize")
  padding.multiple_of = args.positive(options.multiple_of, "multiple_of", 0)
  padding.keep = args.keep(options.keep, C.TOPS_KEEP_ALL)
  padding.index_dtype = args.index_dtype(options.index_dtype)
  padding.one_level, padding.level = options.level ~= nil, args.int(options.level, "level", 0)
  if type(options.length) == "table" and #options.length > 0 then
    local lengths, count = args.integers(options.length, "length")
    padding.lengths, padding.length_count = entry.keep(lengths), count
  elseif options.length ~= nil then
    padding.lengths = entry.keep(args.optional_count(options.length, "length"))
    padding.length_count = 1
  end
  return padding, options
end

---The same with the value, which must suit the ragged.
---@param r tensorops.Ragged
---@param options any
---@param known string[]
---@return any
local function filled_padding_of(r, options, known)
  local padding, given = padding_of(options, known)
  if scalar.sort_of(given.value) then
    padding.value = scalar.to_c(given.value, "value")
  elseif given.value ~= nil then
    padding.step_value = operands.handle(given.value, "value", r, args.dtype(r.dtype))
  end
  return padding
end

---Lays the sequences out as a dense batch, and gives their lengths.
---```lua
---T.ragged({ { 7, 8 }, { 9 } }):pad({ value = -1 }) --> { { 7, 8 }, { 9, -1 } }, { 2, 1 }
---```
---@param options? tensorops.PadOptions
---@return tensorops.Tensor padded
---@return tensorops.Tensor|tensorops.Tensor[] lengths A list by level, if several are padded.
function Ragged:pad(options)
  local padding = filled_padding_of(self, options, PAD_OPTIONS)
  local levels = padding.one_level and 1 or self.levels
  local out, by_level = tensor.slots(1), tensor.slots(levels)
  call.checked(C.tops_ragged_pad, ragged.handle(self), padding, out, by_level)
  local lengths = {}
  for level = 1, levels do
    lengths[level] = tensor.adopt(by_level[level - 1])
  end
  return tensor.adopt(out[0]), levels == 1 and lengths[1] or lengths
end

---Marks with true the places where `pad`, with the same options, puts a step.
---```lua
---T.ragged({ { 7, 8 }, { 9 } }):mask() --> { { true, true }, { true, false } }
---```
---@param options? tensorops.PadOptions
---@return tensorops.Tensor
function Ragged:mask(options)
  return tensor.make(C.tops_ragged_mask, ragged.handle(self), (padding_of(options, PAD_OPTIONS)))
end

---@class tensorops.Packed
---@field values tensorops.Tensor The steps, as `[rows, length, ...]`.
---@field sequence_ids tensorops.Tensor The sequence that each step is from; -1 in the padding.
---@field positions tensorops.Tensor Each step's position in its sequence; 0 in the padding.

local c_packed = native.ctype("tops_packed")

---Fits the outermost sequences, whole, into rows: longest first, each in the fullest with room.
---```lua
---T.ragged({ { 1 }, { 2, 3 }, { 4, 5 } }):pack(3).values --> { { 2, 3, 1 }, { 4, 5, 0 } }
---```
---@param length integer
---@param options? tensorops.PackOptions
---@return tensorops.Packed
function Ragged:pack(length, options)
  length = args.positive(length, "length")
  local padding, packed = filled_padding_of(self, options, { "value" }), c_packed()
  call.checked(C.tops_ragged_pack, ragged.handle(self), length, padding, packed)
  return {
    values = tensor.adopt(packed.values),
    sequence_ids = tensor.adopt(packed.sequence_ids),
    positions = tensor.adopt(packed.positions),
  }
end

---Undoes `pad` with the same options, giving a ragged with these offsets at every level.
---```lua
---local r = T.ragged({ { 7, 8 }, { 9 } })
---r:unpad(r:pad() * 10) --> { { 70, 80 }, { 90 } }
---```
---@param padded tensorops.TensorLike Its steps may have any shape and dtype.
---@param options? tensorops.PadOptions
---@return tensorops.Ragged
function Ragged:unpad(padded, options)
  padded, options = operands.handle(padded, "padded", self), padding_of(options, PAD_OPTIONS)
  return ragged.make(C.tops_ragged_unpad, ragged.handle(self), padded, options)
end

---Takes the sequences out of a padded batch.
---```lua
---T.unpad({ { 7, 8 }, { 9, 0 } }, { 2, 1 }) --> { { 7, 8 }, { 9 } }
---```
---@param padded tensorops.TensorLike
---@param lengths tensorops.TensorLike A vector, or a list of them by level, as `pad` gives.
---@param options? tensorops.UnpadOptions
---@return tensorops.Ragged
function T.unpad(padded, lengths, options)
  local home = operands.home({ padded, operands.by_level(lengths)[1] })
  padded, options = operands.handle(padded, "padded", home), padding_of(options, UNPAD_OPTIONS)
  local handles, levels = operands.levels(lengths, "lengths", home)
  return ragged.make(C.tops_unpad, padded, handles, levels, options)
end
