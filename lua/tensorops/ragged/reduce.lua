-- Reductions and scans within each sequence, column by column where a step is a row.
local T = require("tensorops.namespace")
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local levels = require("tensorops.ragged.levels")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")

local C, ragged, tensor = require("tensorops.native").C, classes.ragged, classes.tensor

---@class tensorops.Ragged
local Ragged = ragged.methods

---@class tensorops.SequenceReduceOptions
---@field level? integer Whose sequences are meant, each as one run of steps; 0 by default.
---@field empty? tensorops.Scalar What an empty sequence gives.

local SCAN_OPTIONS, REDUCE_OPTIONS = { "level" }, { "level", "empty" }

---The level, and the value of an empty sequence, as C takes them.
---@param options table<string, any>
---@return integer, any
local function level_and_empty(options)
  local empty = options.empty ~= nil and scalar.to_c(options.empty, "empty") or nil
  return args.int(options.level, "level", 0), empty
end

---@param r tensorops.Ragged
---@param op integer
---@param options any
---@return tensorops.Tensor
local function reduce(r, op, options)
  options = args.options(options, REDUCE_OPTIONS)
  return tensor.make(C.tops_ragged_reduce, ragged.handle(r), op, level_and_empty(options))
end

---@param r tensorops.Ragged
---@param op integer
---@param options any
---@return tensorops.Ragged
local function scan(r, op, options)
  local level = levels.or_innermost(r, args.options(options, SCAN_OPTIONS).level)
  return ragged.make(C.tops_ragged_scan, ragged.handle(r), op, level)
end

---Adds up each sequence. An empty one gives 0.
---```lua
---T.ragged({ { 1, 2 }, {}, { 4 } }):sum() --> { 3, 0, 4 }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:sum(options)
  return reduce(self, C.TOPS_SUM, options)
end

---Averages each sequence. An empty one gives NaN, or for integers an error.
---```lua
---T.ragged({ { 1, 2 }, {} }):mean({ empty = 0 }) --> { 1.5, 0 }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:mean(options)
  return reduce(self, C.TOPS_MEAN, options)
end

---Gives the least of each sequence. An empty one gives NaN, or for integers an error.
---```lua
---T.ragged({ { 5, 2 }, { 4 } }):min() --> { 2, 4 }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:min(options)
  return reduce(self, C.TOPS_MIN, options)
end

---Gives the greatest of each sequence. An empty one gives NaN, or for integers an error.
---```lua
---T.ragged({ { 5, 2 }, {} }):max({ empty = -1 }) --> { 5, -1 }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:max(options)
  return reduce(self, C.TOPS_MAX, options)
end

---Finds the first of the least within each sequence. An empty one gives -1.
---```lua
---T.ragged({ { 5, 2 }, {} }):argmin() --> { 1, -1 }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:argmin(options)
  return reduce(self, C.TOPS_ARGMIN, options)
end

---Finds the first of the greatest within each sequence. An empty one gives -1.
---```lua
---T.ragged({ { 5, 2 }, { 1, 4 } }):argmax() --> { 0, 1 }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:argmax(options)
  return reduce(self, C.TOPS_ARGMAX, options)
end

---Whether any step of each sequence is true, or not zero. An empty one gives false.
---```lua
---T.ragged({ { 0, 2 }, { 0 } }):any() --> { true, false }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:any(options)
  return reduce(self, C.TOPS_ANY, options)
end

---Whether every step of each sequence is true, or not zero. An empty one gives true.
---```lua
---T.ragged({ { 0, 2 }, { 3 } }):all() --> { false, true }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:all(options)
  return reduce(self, C.TOPS_ALL, options)
end

---Gives the log of the sum of the exps of each sequence. An empty one gives -inf.
---```lua
---T.ragged({ { 1000, 0 }, {} }):logsumexp() --> { 1000, -math.huge }
---```
---@param options? tensorops.SequenceReduceOptions
---@return tensorops.Tensor
function Ragged:logsumexp(options)
  return reduce(self, C.TOPS_LOGSUMEXP, options)
end

---Gives the running sums of each sequence.
---```lua
---T.ragged({ { 1, 2 }, { 3, 4 } }):cumsum() --> { { 1, 3 }, { 3, 7 } }
---```
---@param options? tensorops.WithinOptions
---@return tensorops.Ragged
function Ragged:cumsum(options)
  return scan(self, C.TOPS_CUMSUM, options)
end

---Gives the exps, scaled to add up to 1 in each sequence.
---```lua
---T.ragged({ { 3, 3 }, { 9 } }):softmax() --> { { 0.5, 0.5 }, { 1 } }
---```
---@param options? tensorops.WithinOptions
---@return tensorops.Ragged
function Ragged:softmax(options)
  return scan(self, C.TOPS_SOFTMAX, options)
end

---@class tensorops.LookupOptions: tensorops.SequenceReduceOptions
---@field reduce? "sum"|"mean"|"min"|"max" How the rows combine; "sum" by default.
---@field weights? tensorops.Ragged|tensorops.TensorLike A factor for each step's row.

local LOOKUP_OPTIONS = { "reduce", "weights", "level", "empty" }
local LOOKUPS = { sum = C.TOPS_SUM, mean = C.TOPS_MEAN, min = C.TOPS_MIN, max = C.TOPS_MAX }

---The dtype of a Lua list of weights, by that of the table; otherwise float64.
local WEIGHT_DTYPES = {
  float16 = C.TOPS_FLOAT16,
  bfloat16 = C.TOPS_BFLOAT16,
  float32 = C.TOPS_FLOAT32,
  complex64 = C.TOPS_FLOAT32,
}

---The handle of a weight a step.
---@param ids tensorops.Ragged
---@param weights any
---@param rows tensorops.Tensor
---@return any
local function weights_of(ids, weights, rows)
  if not ragged.is(weights) then
    return operands.handle(weights, "weights", ids, WEIGHT_DTYPES[rows.dtype])
  end
  local fits = weights.levels == ids.levels
  for level = 0, ids.levels - 1 do
    fits = fits and T.equal(weights:lengths(level):to(ids.device), ids:lengths(level))
  end
  if not fits then
    entry.fail("weights is a Ragged, but its lengths are not those of the ids")
  end
  return tensor.handle(weights.values)
end

---Reduces the rows of a table that each sequence names, without gathering them first.
---```lua
---local embeddings = T.tensor({ { 1, 2 }, { 10, 20 } })
---T.ragged({ { 0, 1 }, { 1 } }):lookup(embeddings) --> { { 11, 22 }, { 10, 20 } }
---```
---@param rows tensorops.TensorLike The table: a row for each id.
---@param options? tensorops.LookupOptions
---@return tensorops.Tensor
function Ragged:lookup(rows, options)
  rows, options = operands.tensor(rows, "rows", self), args.options(options, LOOKUP_OPTIONS)
  return tensor.make(
    C.tops_ragged_lookup,
    ragged.handle(self),
    tensor.handle(rows, "rows"),
    options.weights ~= nil and weights_of(self, options.weights, rows) or nil,
    args.choice(options.reduce, "reduce", LOOKUPS, C.TOPS_SUM),
    level_and_empty(options)
  )
end
