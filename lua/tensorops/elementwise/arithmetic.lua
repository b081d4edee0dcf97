-- The operators, and the other ops that combine numbers element by element.
local apply = require("tensorops.elementwise.apply")
local classes = require("tensorops.classes")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")

local C = require("tensorops.native").C
local ragged, sparse, tensor = classes.ragged, classes.sparse, classes.tensor

local CLIP_NAMES = { "x", "low", "high" }

---What tensors and raggeds can do with each element. Operands broadcast.
---@class tensorops.Elementwise
local Elementwise = apply.methods

---@class tensorops.Tensor: tensorops.Elementwise
---@operator add(tensorops.Operand): tensorops.Tensor
---@operator sub(tensorops.Operand): tensorops.Tensor
---@operator mul(tensorops.Operand): tensorops.Tensor
---@operator div(tensorops.Operand): tensorops.Tensor
---@operator mod(tensorops.Operand): tensorops.Tensor
---@operator pow(tensorops.Operand): tensorops.Tensor
---@operator unm: tensorops.Tensor

---@class tensorops.Ragged: tensorops.Elementwise
---@operator add(tensorops.Operand): tensorops.Ragged
---@operator sub(tensorops.Operand): tensorops.Ragged
---@operator mul(tensorops.Operand): tensorops.Ragged
---@operator div(tensorops.Operand): tensorops.Ragged
---@operator mod(tensorops.Operand): tensorops.Ragged
---@operator pow(tensorops.Operand): tensorops.Ragged
---@operator unm: tensorops.Ragged

---Divides and rounds down. Integers stay integers, and a divisor of 0 is then an error.
---```lua
---T.tensor({ 7, -7 }):floordiv(2) --> { 3, -4 }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:floordiv(other)
  return apply.binary(C.TOPS_FLOORDIV, self, other)
end

---Gives the lesser of each pair, or NaN if either is.
---```lua
---T.tensor({ 1, 5 }):minimum(3) --> { 1, 3 }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:minimum(other)
  return apply.binary(C.TOPS_MINIMUM, self, other)
end

---Gives the greater of each pair, or NaN if either is.
---```lua
---T.tensor({ 1, 5 }):maximum({ 2, 4 }) --> { 2, 5 }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:maximum(other)
  return apply.binary(C.TOPS_MAXIMUM, self, other)
end

---Raises each element to at least `low`, and then lowers it to at most `high`. One may be nil.
---```lua
---T.tensor({ -5, 0.5, 5 }):clip(0, 1) --> { 0, 0.5, 1 }
---```
---@generic Self
---@param self Self
---@param low? tensorops.Operand
---@param high? tensorops.Operand
---@return Self
function Elementwise:clip(low, high)
  if low == nil and high == nil then
    entry.fail("needs low, high or both, as in x:clip(0, 1) or x:clip(nil, 1)")
  elseif high == nil then
    return apply.binary(C.TOPS_MAXIMUM, self, low)
  elseif low == nil then
    return apply.binary(C.TOPS_MINIMUM, self, high)
  end
  return apply.ternary(C.TOPS_CLIP, CLIP_NAMES, self, low, high)
end

local OPERATORS = {
  __add = C.TOPS_ADD,
  __sub = C.TOPS_SUBTRACT,
  __mul = C.TOPS_MULTIPLY,
  __div = C.TOPS_DIVIDE,
  __mod = C.TOPS_REMAINDER,
  __pow = C.TOPS_POWER,
}

for _, kind in ipairs({ tensor, ragged }) do
  for event, op in each_key(OPERATORS) do
    kind.operators[event] = function(a, b)
      if sparse.is(b) and sparse.operators[event] then
        return sparse.operators[event](a, b)
      end
      return apply.binary(op, a, b)
    end
  end
  function kind.operators.__unm(x)
    return apply.unary(C.TOPS_NEGATE, x)
  end
end
