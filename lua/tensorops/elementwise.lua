-- Ops on each element of a tensor or a ragged.
local classes = require("tensorops.classes")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local fill = require("tensorops.fill_operand")
local native = require("tensorops.native")

local C, ragged, sparse, tensor = native.C, classes.ragged, classes.sparse, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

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
local function apply(op, has_ragged)
  if has_ragged then
    return ragged.make(C.tops_ragged_map, op, slots)
  end
  return tensor.make(C.tops_tensor_map, op, slots)
end

---@param op integer
---@param x any
---@return any
local function unary(op, x)
  fill(slots[0], x, "the operand", x)
  return apply(op, ragged.is(x))
end

---@param op integer
---@param a any
---@param b any
---@return any
local function binary(op, a, b)
  local home = as_home(a) or b
  fill(slots[0], a, "the first operand", home)
  fill(slots[1], b, "the second operand", home)
  return apply(op, ragged.is(a) or ragged.is(b))
end

---@param op integer
---@param names string[]
---@param a any
---@param b any
---@param c any
---@return any
local function ternary(op, names, a, b, c)
  local home = as_home(a) or as_home(b) or as_home(c) or CPU
  fill(slots[0], a, names[1], home)
  fill(slots[1], b, names[2], home)
  fill(slots[2], c, names[3], home)
  return apply(op, ragged.is(a) or ragged.is(b) or ragged.is(c))
end

---What tensors and raggeds can do with each element. Operands broadcast.
---@class tensorops.Elementwise
local Elementwise = {}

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
  return binary(C.TOPS_FLOORDIV, self, other)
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
  return binary(C.TOPS_MINIMUM, self, other)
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
  return binary(C.TOPS_MAXIMUM, self, other)
end

---Marks the elements that equal the other's.
---```lua
---T.tensor({ 1, 2 }):eq(2) --> { false, true }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:eq(other)
  return binary(C.TOPS_EQ, self, other)
end

---Marks the elements that differ from the other's, as NaN always does.
---```lua
---T.tensor({ 1, 2 }):ne(2) --> { true, false }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:ne(other)
  return binary(C.TOPS_NE, self, other)
end

---Marks the elements that are less than the other's.
---```lua
---T.tensor({ 1, 2 }):lt(2) --> { true, false }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:lt(other)
  return binary(C.TOPS_LT, self, other)
end

---Marks the elements that are at most the other's.
---```lua
---T.tensor({ 2, 3 }):le(2) --> { true, false }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:le(other)
  return binary(C.TOPS_LE, self, other)
end

---Marks the elements that are greater than the other's.
---```lua
---T.ragged({ { 1, 5 }, { 3 } }):gt(2) --> { { false, true }, { true } }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:gt(other)
  return binary(C.TOPS_GT, self, other)
end

---Marks the elements that are at least the other's.
---```lua
---T.tensor({ 1, 2 }):ge(2) --> { false, true }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:ge(other)
  return binary(C.TOPS_GE, self, other)
end

---Marks where neither is zero or false.
---```lua
---T.tensor({ true, true }):logical_and({ true, false }) --> { true, false }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:logical_and(other)
  return binary(C.TOPS_LOGICAL_AND, self, other)
end

---Marks where at least one is not zero or false.
---```lua
---T.tensor({ false, false }):logical_or({ true, false }) --> { true, false }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:logical_or(other)
  return binary(C.TOPS_LOGICAL_OR, self, other)
end

---Marks the elements that are zero or false.
---```lua
---T.tensor({ 0, 3 }):logical_not() --> { true, false }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:logical_not()
  return unary(C.TOPS_LOGICAL_NOT, self)
end

---Marks the elements that are NaN, in either part if complex.
---```lua
---T.tensor({ 1, 0 / 0 }):isnan() --> { false, true }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:isnan()
  return unary(C.TOPS_ISNAN, self)
end

---Gives the magnitudes, which are real for complex numbers.
---```lua
---T.tensor({ -2, 3 }):abs() --> { 2, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:abs()
  return unary(C.TOPS_ABS, self)
end

---Rounds down, keeping the dtype.
---```lua
---T.tensor({ 1.7, -1.2 }):floor() --> { 1, -2 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:floor()
  return unary(C.TOPS_FLOOR, self)
end

---Rounds to the nearest whole number, and a tie to the even one.
---```lua
---T.tensor({ 1.5, 2.5, 2.6 }):round() --> { 2, 2, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:round()
  return unary(C.TOPS_ROUND, self)
end

---Copies the real parts.
---```lua
---T.tensor({ 1, 2i }):real() --> { 1, 0 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:real()
  return unary(C.TOPS_REAL, self)
end

---Copies the imaginary parts, which are 0 for real numbers.
---```lua
---T.tensor({ 1, 2i }):imag() --> { 0, 2 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:imag()
  return unary(C.TOPS_IMAG, self)
end

---Negates the imaginary parts.
---```lua
---T.tensor({ 2i }):conj():imag() --> { -2 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:conj()
  return unary(C.TOPS_CONJ, self)
end

---Replaces negative numbers by 0.
---```lua
---T.tensor({ -2, 3 }):relu() --> { 0, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:relu()
  return unary(C.TOPS_RELU, self)
end

---Gives the square roots.
---```lua
---T.tensor({ 4, 9 }):sqrt() --> { 2, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:sqrt()
  return unary(C.TOPS_SQRT, self)
end

---Gives e to the power of each element.
---```lua
---T.tensor({ 0, -math.huge }):exp() --> { 1, 0 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:exp()
  return unary(C.TOPS_EXP, self)
end

---Gives the natural logarithms.
---```lua
---T.tensor({ 1, 0 }):log() --> { 0, -math.huge }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:log()
  return unary(C.TOPS_LOG, self)
end

---Gives log(1 + x), accurate for small real x too.
---```lua
---T.tensor({ 0, 1e-20 }):log1p() --> { 0, 1e-20 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:log1p()
  return unary(C.TOPS_LOG1P, self)
end

---Gives the hyperbolic tangents.
---```lua
---T.tensor({ 0, math.huge }):tanh() --> { 0, 1 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:tanh()
  return unary(C.TOPS_TANH, self)
end

---Gives 1 / (1 + exp(-x)).
---```lua
---T.tensor({ 0, math.huge }):sigmoid() --> { 0.5, 1 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:sigmoid()
  return unary(C.TOPS_SIGMOID, self)
end

local CLIP_NAMES, WHERE_NAMES = { "x", "low", "high" }, { "condition", "a", "b" }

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
    return binary(C.TOPS_MAXIMUM, self, low)
  elseif low == nil then
    return binary(C.TOPS_MINIMUM, self, high)
  end
  return ternary(C.TOPS_CLIP, CLIP_NAMES, self, low, high)
end

---Takes each element from `a` where the condition is true or not zero, and otherwise from `b`.
---```lua
---T.where({ true, false }, { 1, 2 }, -1) --> { 1, -1 }
---```
---@param condition tensorops.Operand
---@param a tensorops.Operand
---@param b tensorops.Operand
---@return any result A ragged if any operand is one, and otherwise a tensor.
function T.where(condition, a, b)
  return ternary(C.TOPS_WHERE, WHERE_NAMES, condition, a, b)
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
  for name, method in each_key(Elementwise) do
    kind.methods[name] = method
  end
  for event, op in each_key(OPERATORS) do
    kind.operators[event] = function(a, b)
      if sparse.is(b) and sparse.operators[event] then
        return sparse.operators[event](a, b)
      end
      return binary(op, a, b)
    end
  end
  function kind.operators.__unm(x)
    return unary(C.TOPS_NEGATE, x)
  end
end
