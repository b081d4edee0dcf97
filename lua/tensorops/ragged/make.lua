-- Raggeds from nested tables, from lists of tensors, and from values with lengths or offsets.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local nested = require("tensorops.nested")
local operands = require("tensorops.operands")

local C, ragged, tensor = require("tensorops.native").C, classes.ragged, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.StructureOptions: tensorops.MakeOptions
---@field index_dtype? tensorops.IndexDtype

---@class tensorops.RaggedOptions: tensorops.StructureOptions
---@field levels? integer How many depths have unequal lengths; 1 by default.

---Makes a ragged from a list of sequences, each a tensor or a table of steps.
---```lua
---T.ragged({ { 7, 8, 9 }, {}, { 5 } }, "int32"):lengths() --> { 3, 0, 1 }
---```
---@class tensorops.ragged
---@overload fun(sequences: table, options?: tensorops.RaggedOptions|string): tensorops.Ragged
T.ragged = {}

local OPTIONS = { "dtype", "device", "index_dtype" }

-- Far more than data has; it stops a table that contains itself from being followed for ever.
local MOST_LEVELS = 1000

---@param c_function any
---@param values any
---@param levels any
---@param name string
---@param options table<string, any>
---@return tensorops.Ragged
local function over_values(c_function, values, levels, name, options)
  local home = operands.home({ values, operands.by_level(levels)[1] }, options.device)
  values = operands.values(values, home, options.dtype)
  local handles, count = operands.levels(levels, name, home)
  local made =
    ragged.make(c_function, values, handles, count, args.index_dtype(options.index_dtype))
  return operands.placed(made, options.device)
end

---Makes a ragged over the values, which it shares, from the length of each sequence.
---```lua
---T.ragged.from_lengths({ 7, 8, 9 }, { 2, 0, 1 }) --> { { 7, 8 }, {}, { 9 } }
---```
---@param values tensorops.TensorLike `[steps, ...]`.
---@param lengths tensorops.TensorLike A vector, or a list of them by level, outermost first.
---@param options? tensorops.StructureOptions|tensorops.Dtype
---@return tensorops.Ragged
function T.ragged.from_lengths(values, lengths, options)
  options = args.options(options, OPTIONS)
  return over_values(C.tops_ragged_from_lengths, values, lengths, "lengths", options)
end

---Makes a ragged over the values, which it shares, from each sequence's start and the last's end.
---```lua
---T.ragged.from_offsets({ 7, 8, 9 }, { 0, 2, 3 }) --> { { 7, 8 }, { 9 } }
---```
---@param values tensorops.TensorLike `[steps, ...]`.
---@param offsets tensorops.TensorLike A vector, or a list of them by level, outermost first.
---@param options? tensorops.StructureOptions|tensorops.Dtype
---@return tensorops.Ragged
function T.ragged.from_offsets(values, offsets, options)
  options = args.options(options, OPTIONS)
  return over_values(C.tops_ragged_from_offsets, values, offsets, "offsets", options)
end

---Joins sequences of which `model` is one. Those that are tables take its dtype and device.
---@param sequences tensorops.Layer
---@param model tensorops.Tensor
---@param named? tensorops.Dtype A dtype for them all, in place of the model's.
---@return tensorops.Tensor values
---@return integer[] lengths
local function join_tensors(sequences, model, named)
  local parts, lengths, dtype = {}, {}, args.dtype(named or model.dtype)
  for i = 1, sequences.count do
    local sequence = sequences.items[i]
    if type(sequence) == "table" and next(sequence) == nil then
      sequence = model:rows(0, 0)
    elseif not tensor.is(sequence) then
      local name = nested.path(sequences, i)
      sequence = operands.tensor(args.list(sequence, name), name, model, dtype)
    end
    if named and sequence.dtype ~= named then
      sequence = tensor.make(C.tops_tensor_astype_checked, tensor.handle(sequence), dtype)
    end
    parts[i], lengths[i] = sequence, #sequence
  end
  local is_joined, values = pcall(T.concat, parts)
  if not is_joined then
    entry.rethrow((tostring(values):gsub("parts%[(%d+)%]", function(i)
      return nested.path(sequences, assert(tonumber(i)))
    end)))
  end
  return values, lengths
end

---The steps of the innermost sequences, and how many each has.
---@param sequences tensorops.Layer
---@param options table<string, any>
---@return tensorops.Tensor values
---@return integer[] lengths
local function steps_of(sequences, options)
  for i = 1, sequences.count do
    if tensor.is(sequences.items[i]) then
      return join_tensors(sequences, sequences.items[i], options.dtype)
    end
  end
  local steps, device = nested.descend(sequences), args.device(options.device, C.TOPS_CPU)
  local values = nested.gather(steps, { steps.count }, device, args.optional_dtype(options.dtype))
  return values, steps.lengths
end

local function from_sequences(_, sequences, options)
  options = args.options(options, { "dtype", "device", "index_dtype", "levels" })
  local levels = args.positive(options.levels, "levels", 1)
  if levels > MOST_LEVELS then
    entry.fail("levels must be at most %d, got %s", MOST_LEVELS, levels)
  end
  local layer, lengths = nested.descend(nested.top(sequences, "sequences")), {}
  for level = 1, levels - 1 do
    layer = nested.descend(layer)
    lengths[level] = layer.lengths
  end
  local values, innermost = steps_of(layer, options)
  lengths[levels] = innermost
  return over_values(C.tops_ragged_from_lengths, values, lengths, "lengths", options)
end

setmetatable(T.ragged --[[@as table]], { __call = from_sequences })

---Makes a ragged of ids for another op, from a list of lists or of tensors.
---@param lists any
---@param name string
---@param device tensorops.Device
---@return tensorops.Ragged
local function of_ids(lists, name, device)
  local sequences = nested.descend(nested.top(lists, name))
  for i = 1, sequences.count do
    local list, called = sequences.items[i], ("%s[%d]"):format(name, i)
    if tensor.is(list) then
      operands.ids(list, called, list)
    else
      nested.refuse_booleans(nested.descend(nested.top(list, called)))
    end
  end
  local values, lengths = steps_of(sequences, { dtype = "int64" })
  return over_values(C.tops_ragged_from_lengths, values, lengths, "lengths", { device = device })
end

return { of_ids = of_ids }
