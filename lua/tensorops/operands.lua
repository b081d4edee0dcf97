-- The tensors that ops take, for which Lua tables may stand in.
local args = require("tensorops.args")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local dtypes = require("tensorops.dtypes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local nested = require("tensorops.nested")
local scalar = require("tensorops.scalar")

local C, ragged, tensor = native.C, classes.ragged, classes.tensor
local c_operand_pair = native.ctype("tops_operand[2]")

local operands = {}

---A tensor, or nested Lua tables to make one of.
---@alias tensorops.TensorLike tensorops.Tensor|any[]

---Numbers, alone or in tables, adopt the dtype of the tensors that they meet.
---@alias tensorops.Operand tensorops.Tensor|tensorops.Ragged|tensorops.Scalar|any[]

---Anything with a `device`, which is where the tables among an op's operands go.
---@alias tensorops.Home { device: tensorops.Device, dtype?: tensorops.Dtype }

---The first tensor in a list of operands, which may have gaps; failing that, the device named.
---@param candidates any[]
---@param named? tensorops.Device "cpu" by default.
---@return tensorops.Home
function operands.home(candidates, named)
  for i = 1, table.maxn(candidates) do
    if tensor.is(candidates[i]) then
      return candidates[i]
    end
  end
  return { device = named == nil and "cpu" or named }
end

---A tensor as it is, or a new one from a table or a number.
---@param value any
---@param name string
---@param home tensorops.Home
---@param dtype? integer For a new one.
---@return tensorops.Tensor
function operands.tensor(value, name, home, dtype)
  if tensor.is(value) then
    return value
  elseif type(value) ~= "table" and not scalar.sort_of(value) then
    entry.fail("%s must be a Tensor or a table, got %s", name, class.phrase(value))
  end
  return nested.to_tensor(value, name, args.device(home.device), dtype)
end

---The handle of `operands.tensor`.
---@param value any
---@param name string
---@param home tensorops.Home
---@param dtype? integer
---@return any
function operands.handle(value, name, home, dtype)
  return tensor.handle(operands.tensor(value, name, home, dtype), name)
end

---A tensor to compare with x. Lua's numbers are rounded as a floating x's were, and beside integers
---whole ones stay exact.
---@param value any
---@param name string
---@param x tensorops.Tensor
---@return tensorops.Tensor
function operands.comparable(value, name, x)
  local dtype = dtypes.codes[x.dtype]
  local is_floating = dtypes.widest[dtype] ~= C.TOPS_INT64
  return operands.tensor(value, name, x, is_floating and dtype or nested.INTEGERS_IF_WHOLE)
end

---Writes an operand of arithmetic into a `tops_operand`.
---@param slot any
---@param value any
---@param name string
---@param home tensorops.Home
function operands.fill(slot, value, name, home)
  slot.tensor, slot.ragged, slot.adopts = nil, nil, false
  if tensor.is(value) then
    slot.tensor = tensor.handle(value, name)
  elseif ragged.is(value) then
    slot.ragged = ragged.handle(value, name)
  elseif type(value) == "table" then
    slot.tensor, slot.adopts = operands.handle(value, name, home), true
  elseif scalar.sort_of(value) then
    slot.number, slot.is_boolean = scalar.to_c(value, name), type(value) == "boolean"
  else
    local message = "%s must be a Tensor, a Ragged, a number or a table, got %s"
    entry.fail(message, name, class.phrase(value))
  end
end

---The handle of a factor of a product. A table's numbers adopt the dtype of the other factor.
---@param value any
---@param name string
---@param other tensorops.Tensor|tensorops.Sparse
---@return any
function operands.factor(value, name, other)
  if type(value) == "table" then
    local terms = c_operand_pair() -- adding it to zero promotes as + does
    terms[0].tensor = operands.handle(0, "zero", other, args.dtype(other.dtype))
    operands.fill(terms[1], value, name, other)
    value = tensor.make(C.tops_tensor_map, C.TOPS_ADD, terms)
  end
  return operands.handle(value, name, other)
end

---The handle of ids, lengths or offsets. A table becomes int64, so that large ones stay exact.
---@param value any
---@param name string
---@param home tensorops.Home
---@return any
function operands.ids(value, name, home)
  local handle = operands.handle(value, name, home, nested.IDS)
  -- Read as 0 and 1, a mask would choose the wrong rows without a word.
  if C.tops_tensor_dtype(handle) == C.TOPS_BOOL then
    entry.fail("%s must be whole numbers, got a bool Tensor; :nonzero() gives a mask's ids", name)
  end
  return handle
end

---The lengths or offsets of a ragged, as a list by level: one vector stands for one level.
---@param value any
---@return any[]
function operands.by_level(value)
  local is_list = type(value) == "table" and (type(value[1]) == "table" or tensor.is(value[1]))
  return is_list and value or { value }
end

---The handles of `operands.by_level`, as a C array and its length.
---@param value any
---@param name string
---@param home tensorops.Home
---@return any, integer
function operands.levels(value, name, home)
  local levels, vectors = args.list(operands.by_level(value), name), {}
  for i = 1, math.max(#levels, 1) do
    local called = levels == value and ("%s[%d]"):format(name, i) or name
    vectors[i] = tensor.share(operands.ids(levels[i], called, home))
  end
  return tensor.handles(vectors, name), #vectors
end

---The handle of a constructor's values, converted if the user names a dtype.
---@param value any
---@param home tensorops.Home
---@param dtype_name? tensorops.Dtype
---@return any
function operands.values(value, home, dtype_name)
  local dtype = args.optional_dtype(dtype_name)
  local handle = operands.handle(value, "values", home, dtype)
  if dtype and C.tops_tensor_dtype(handle) ~= dtype then
    return tensor.handle(tensor.make(C.tops_tensor_astype_checked, handle, dtype))
  end
  return handle
end

---A constructor's result, moved if the user names a device.
---@generic V
---@param value V
---@param named? tensorops.Device
---@return V
function operands.placed(value, named)
  return named == nil and value or (value --[[@as any]]):to(named)
end

return operands
