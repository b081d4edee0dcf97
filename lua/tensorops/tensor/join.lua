-- Joining tensors and splitting them.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local nested = require("tensorops.nested")
local operands = require("tensorops.operands")
local words = require("tensorops.words")

local new_table = require("table.new")

local C, fail, tensor = native.C, entry.fail, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.Tensor
local Tensor = tensor.methods

---The parts, with each table made a tensor of the dtype and device of the first tensor.
---@param parts any[]
---@return any[]
local function without_tables(parts)
  local home, tensors = operands.home(parts), {}
  local dtype = args.optional_dtype(home.dtype)
  for i = 1, #parts do
    local is_table = type(parts[i]) == "table"
    tensors[i] = is_table and operands.tensor(parts[i], ("parts[%d]"):format(i), home, dtype)
      or parts[i]
  end
  return tensors
end

---@param parts any[]
---@return any
local function handles_of(parts)
  for i = 1, #parts do
    if type(parts[i]) == "table" then
      return tensor.handles(without_tables(parts), "parts")
    end
  end
  return tensor.handles(parts, "parts")
end

---The function with which the parts' type joins them, if they are not tensors and it has one.
---@param parts any
---@param hook "concat"|"stack"
---@return function?
local function joiner(parts, hook)
  local first = args.list(parts, "parts")[1]
  if not tensor.is(first) then
    for _, kind in each_key(classes) do
      if kind.is(first) then
        return kind[hook]
      end
    end
  end
  return nil
end

---Joins dense, ragged or sparse values of one dtype along one of their axes, or forests end to end.
---```lua
---T.concat({ T.tensor({ 1, 2 }), T.tensor({ 3 }) }) --> { 1, 2, 3 }
---local r = T.ragged({ { 1, 2 }, { 3 } })
---T.concat({ r, r }, 1)                             --> { { 1, 2, 1, 2 }, { 3, 3 } }
---```
---@generic Part: tensorops.Value
---@param parts Part[] Among tensors, a table takes their dtype and device.
---@param axis? tensorops.Axis 0 by default. For raggeds 0 adds sequences, and 1 makes each longer.
---@return Part joined Of the parts' type.
function T.concat(parts, axis)
  local concat = joiner(parts, "concat")
  if concat then
    return concat(parts, (args.axis(axis)))
  end
  return tensor.make(C.tops_tensor_concat, handles_of(parts), #parts, (args.axis(axis)))
end

---Joins dense or sparse tensors of one dtype and shape along a new axis.
---```lua
---T.stack({ T.tensor({ 1, 2 }), T.tensor({ 3, 4 }) }, 1) --> { { 1, 3 }, { 2, 4 } }
---```
---@param parts tensorops.TensorLike[]
---@param axis? tensorops.Axis Where the new axis is in the result; 0 by default.
---@return tensorops.Tensor
---@overload fun(parts: tensorops.Sparse[], axis?: tensorops.Axis): tensorops.Sparse
function T.stack(parts, axis)
  local stack = joiner(parts, "stack")
  if stack then
    return stack(parts, (args.axis(axis)))
  end
  return tensor.make(C.tops_tensor_stack, handles_of(parts), #parts, (args.axis(axis)))
end

local bool_array = native.ctype("bool[?]")

---@param keep any
---@param count integer
---@return any
local function keep_flags(keep, count)
  if #args.list(keep, "keep") ~= count then
    fail("keep must have a boolean for each of %s, but has %d", words.count(count, "part"), #keep)
  end
  local flags = bool_array(count)
  for i = 1, count do
    if type(keep[i]) ~= "boolean" then
      fail("keep[%d] must be true or false, got %s", i, class.phrase(keep[i]))
    end
    flags[i - 1] = keep[i]
  end
  return flags
end

---@param sizes any
---@return any sizes NULL for equal ones.
---@return integer count
local function part_sizes(sizes)
  if tensor.is(sizes) then
    sizes = args.list(sizes:to_table(), "sizes")
  end
  if type(sizes) == "table" then
    return args.integers(sizes, "sizes")
  end
  local count = args.positive(sizes, "the count of parts")
  if count >= nested.MOST_ITEMS then
    fail("the count of parts must be under 2^27, to fit a Lua table, got %s", words.number(count))
  end
  return nil, count
end

---@class tensorops.SplitOptions
---@field axis? integer 0 by default.
---@field keep? boolean[] One for each part. A part not kept is `false`, and costs nothing.

---Cuts the tensor along an axis into a list of new tensors.
---```lua
---T.arange(5):split({ 2, -1 }) --> { { 0, 1 }, { 2, 3, 4 } }
---```
---@param sizes integer[]|tensorops.Tensor|integer One may be -1, for the rest; or a count of parts.
---@param axis? integer|tensorops.SplitOptions 0 by default.
---@param options? tensorops.SplitOptions
---@return tensorops.Tensor[]
function Tensor:split(sizes, axis, options)
  axis, options = args.axis(axis, options, { "axis", "keep" })
  local c_sizes, count = part_sizes(sizes)
  local keep = options.keep ~= nil and keep_flags(options.keep, count) or nil
  local parts, handles = new_table(count, 0), tensor.slots(count)
  call.checked(C.tops_tensor_split, tensor.handle(self), c_sizes, keep, count, axis, handles)
  for i = 1, count do
    local part = handles[i - 1]
    parts[i] = part ~= nil and tensor.adopt(part)
  end
  return parts
end
