-- Applies an op to each element of tensors or raggeds.
local classes = require("tensorops.classes")
local fill = require("tensorops.operands").fill
local native = require("tensorops.native")

local C, ragged, tensor = native.C, classes.ragged, classes.tensor

local apply = {}

local slots = native.ctype("tops_operand[3]")()
local CPU = { device = "cpu" }

---@param value any
---@return tensorops.Home?
local function as_home(value)
  return (tensor.is(value) or ragged.is(value)) and value or nil
end

---@param op integer
---@param has_ragged boolean
---@return any
local function run(op, has_ragged)
  if has_ragged then
    return ragged.make(C.tops_ragged_map, op, slots)
  end
  return tensor.make(C.tops_tensor_map, op, slots)
end

---@param op integer
---@param x any
---@return any
function apply.unary(op, x)
  fill(slots[0], x, "the operand", x)
  return run(op, ragged.is(x))
end

---@param op integer
---@param a any
---@param b any
---@return any
function apply.binary(op, a, b)
  local home = as_home(a) or b
  fill(slots[0], a, "the first operand", home)
  fill(slots[1], b, "the second operand", home)
  return run(op, ragged.is(a) or ragged.is(b))
end

---@param op integer
---@param names string[]
---@param a any
---@param b any
---@param c any
---@return any
function apply.ternary(op, names, a, b, c)
  local home = as_home(a) or as_home(b) or as_home(c) or CPU
  fill(slots[0], a, names[1], home)
  fill(slots[1], b, names[2], home)
  fill(slots[2], c, names[3], home)
  return run(op, ragged.is(a) or ragged.is(b) or ragged.is(c))
end

---A function that is put here becomes a method of both types.
---@type any
apply.methods = setmetatable({}, {
  __newindex = function(_, name, method)
    tensor.methods[name], ragged.methods[name] = method, method
  end,
})

return apply
