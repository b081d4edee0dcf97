-- Tensors of random numbers.
local args = require("tensorops.args")
local random = require("tensorops.random")
local tensor = require("tensorops.classes").tensor

local C = require("tensorops.native").C

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.RandomOptions: tensorops.MakeOptions
---@field seed? integer Without one, the op draws on the stream that `T.seed` restarts.

local OPTIONS = { "dtype", "device", "seed" }

---The arguments with which every random constructor ends.
---@param options any
---@param default_dtype integer
---@return any source
---@return integer dtype
---@return integer device
local function drawing(options, default_dtype)
  local dtype, device, given = args.dtype_and_device(options, default_dtype, OPTIONS)
  return random.source(given.seed), dtype, device
end

---Draws uniformly from [0, 1), as float64 by default. Every device draws the same values.
---```lua
---T.rand({ 2, 3 }, { seed = 1 }):lt(1):all() --> true
---```
---@param shape tensorops.Shape
---@param options? tensorops.RandomOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.rand(shape, options)
  return tensor.make(C.tops_tensor_rand, args.shape(shape), drawing(options, C.TOPS_FLOAT64))
end

---Draws from the standard normal distribution, as float64 by default.
---```lua
---T.randn({ 2, 3 }, "float32").shape --> { 2, 3 }
---```
---@param shape tensorops.Shape
---@param options? tensorops.RandomOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.randn(shape, options)
  return tensor.make(C.tops_tensor_randn, args.shape(shape), drawing(options, C.TOPS_FLOAT64))
end

---Draws whole numbers from `low` up to `high`, which is left out, as int64 by default.
---```lua
---T.randint(1, 7, { 100 }, { seed = 1 }):max() --> 6
---```
---@param low integer
---@param high integer
---@param shape tensorops.Shape
---@param options? tensorops.RandomOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.randint(low, high, shape, options)
  low, high, shape = args.integer(low, "low"), args.integer(high, "high"), args.shape(shape)
  return tensor.make(C.tops_tensor_randint, low, high, shape, drawing(options, C.TOPS_INT64))
end

---Shuffles the numbers from 0 to `count` - 1, as int64 by default.
---```lua
---T.randperm(4):sort() --> { 0, 1, 2, 3 }
---```
---@param count integer
---@param options? tensorops.RandomOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.randperm(count, options)
  count = args.count(count, "count")
  return tensor.make(C.tops_tensor_randperm, count, drawing(options, C.TOPS_INT64))
end
