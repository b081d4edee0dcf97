-- Functions of each element by itself.
local apply = require("tensorops.elementwise.apply")

local C = require("tensorops.native").C

---@class tensorops.Elementwise
local Elementwise = apply.methods

---Gives the magnitudes, which are real for complex numbers.
---```lua
---T.tensor({ -2, 3 }):abs() --> { 2, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:abs()
  return apply.unary(C.TOPS_ABS, self)
end

---Rounds down, keeping the dtype.
---```lua
---T.tensor({ 1.7, -1.2 }):floor() --> { 1, -2 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:floor()
  return apply.unary(C.TOPS_FLOOR, self)
end

---Rounds to the nearest whole number, and a tie to the even one.
---```lua
---T.tensor({ 1.5, 2.5, 2.6 }):round() --> { 2, 2, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:round()
  return apply.unary(C.TOPS_ROUND, self)
end

---Copies the real parts.
---```lua
---T.tensor({ 1, 2i }):real() --> { 1, 0 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:real()
  return apply.unary(C.TOPS_REAL, self)
end

---Copies the imaginary parts, which are 0 for real numbers.
---```lua
---T.tensor({ 1, 2i }):imag() --> { 0, 2 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:imag()
  return apply.unary(C.TOPS_IMAG, self)
end

---Negates the imaginary parts.
---```lua
---T.tensor({ 2i }):conj():imag() --> { -2 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:conj()
  return apply.unary(C.TOPS_CONJ, self)
end

---Replaces negative numbers by 0.
---```lua
---T.tensor({ -2, 3 }):relu() --> { 0, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:relu()
  return apply.unary(C.TOPS_RELU, self)
end

---Gives the square roots.
---```lua
---T.tensor({ 4, 9 }):sqrt() --> { 2, 3 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:sqrt()
  return apply.unary(C.TOPS_SQRT, self)
end

---Gives e to the power of each element.
---```lua
---T.tensor({ 0, -math.huge }):exp() --> { 1, 0 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:exp()
  return apply.unary(C.TOPS_EXP, self)
end

---Gives the natural logarithms.
---```lua
---T.tensor({ 1, 0 }):log() --> { 0, -math.huge }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:log()
  return apply.unary(C.TOPS_LOG, self)
end

---Gives log(1 + x), accurate for small real x too.
---```lua
---T.tensor({ 0, 1e-20 }):log1p() --> { 0, 1e-20 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:log1p()
  return apply.unary(C.TOPS_LOG1P, self)
end

---Gives the hyperbolic tangents.
---```lua
---T.tensor({ 0, math.huge }):tanh() --> { 0, 1 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:tanh()
  return apply.unary(C.TOPS_TANH, self)
end

---Gives 1 / (1 + exp(-x)).
---```lua
---T.tensor({ 0, math.huge }):sigmoid() --> { 0.5, 1 }
---```
---@generic Self
---@param self Self
---@return Self
function Elementwise:sigmoid()
  return apply.unary(C.TOPS_SIGMOID, self)
end
