-- Makes masks by comparing elements, combines them, and chooses by them.
local apply = require("tensorops.elementwise.apply")

local C = require("tensorops.native").C

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.Elementwise
local Elementwise = apply.methods

local WHERE_NAMES = { "condition", "a", "b" }

---Marks the elements that equal the other's.
---```lua
---T.tensor({ 1, 2 }):eq(2) --> { false, true }
---```
---@generic Self
---@param self Self
---@param other tensorops.Operand
---@return Self
function Elementwise:eq(other)
  return apply.binary(C.TOPS_EQ, self, other)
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
  return apply.binary(C.TOPS_NE, self, other)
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
  return apply.binary(C.TOPS_LT, self, other)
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
  return apply.binary(C.TOPS_LE, self, other)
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
  return apply.binary(C.TOPS_GT, self, other)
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
  return apply.binary(C.TOPS_GE, self, other)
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
  return apply.binary(C.TOPS_LOGICAL_AND, self, other)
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
  return apply.binary(C.TOPS_LOGICAL_OR, self, other)
end

---Marks the elements that are zero or false.
---```lua
---T.tensor({ 0, 3 }):logical_not() --> { true, false }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:logical_not()
  return apply.unary(C.TOPS_LOGICAL_NOT, self)
end

---Marks the elements that are NaN, in either part if complex.
---```lua
---T.tensor({ 1, 0 / 0 }):isnan() --> { false, true }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:isnan()
  return apply.unary(C.TOPS_ISNAN, self)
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
  return apply.ternary(C.TOPS_WHERE, WHERE_NAMES, condition, a, b)
end
