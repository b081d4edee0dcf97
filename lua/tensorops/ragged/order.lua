-- Grouping rows into sequences, and putting each sequence in order, by the rules of Tensor:sort.
local args = require("tensorops.args")
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local convert = require("tensorops.text.convert")
local levels = require("tensorops.ragged.levels")
local operands = require("tensorops.operands")

local C = require("tensorops.native").C
local ragged, strings, tensor = classes.ragged, classes.strings, classes.tensor

---@class tensorops.ragged
local constructors = require("tensorops.namespace").ragged

---@class tensorops.Ragged
local Ragged = ragged.methods

---A vector of numbers or of strings.
---@alias tensorops.Column tensorops.TensorLike|tensorops.StringsLike

---A column as a handle of numbers in the same order, and for text the strings that they stand for.
---@param column any
---@param name string
---@param home tensorops.Home
---@return any
---@return tensorops.Strings?
local function as_numbers(column, name, home)
  if not (strings.is(column) or type(column) == "table" and type(column[1]) == "string") then
    return operands.handle(column, name, home)
  end
  local distinct, places = convert.strings(column, name):unique()
  return tensor.handle(places:to(home.device)), distinct
end

---@class tensorops.GroupOptions: tensorops.StructureOptions
---@field order_by? tensorops.Column For each row, what to sort it by within its sequence.

local GROUP_OPTIONS = { "order_by", "dtype", "device", "index_dtype" }

---Makes a sequence for each distinct key, of the rows of `values` that have it. They keep their
---order, or take that of `order_by`.
---```lua
---T.ragged.group_by({ "b", "a", "b" }, { 1, 2, 3 }) --> { { 2 }, { 1, 3 } }, { "a", "b" }
---```
---@param keys tensorops.Column
---@param values tensorops.TensorLike A row for each key.
---@param options? tensorops.GroupOptions|tensorops.Dtype The dtype is that of the values.
---@return tensorops.Ragged groups
---@return any keys The distinct ones, sorted: a Tensor or Strings, as the keys were.
function constructors.group_by(keys, values, options)
  options = args.options(options, GROUP_OPTIONS)
  local order_by = options.order_by
  local home = operands.home({ values, keys, order_by }, options.device)
  local numbers, texts = as_numbers(keys, "keys", home)
  local rows = operands.values(values, home, options.dtype)
  local order = order_by ~= nil and as_numbers(order_by, "order_by", home) or nil
  local groups, distinct = ragged.slots(1), tensor.slots(1)
  call.checked(C.tops_ragged_group_by, numbers, rows, order, groups, distinct)
  local made, sorted_keys = ragged.adopt(groups[0]), tensor.adopt(distinct[0])
  if options.index_dtype ~= nil then
    local width = { index_dtype = options.index_dtype }
    made = constructors.from_offsets(made.values, made:offsets(), width)
  end
  return operands.placed(made, options.device),
    texts or operands.placed(sorted_keys, options.device)
end

---@class tensorops.SequenceSortOptions: tensorops.WithinOptions
---@field descending? boolean Puts the largest first.

---@param c_function any
---@param r tensorops.Ragged
---@param options any
---@return tensorops.Ragged
local function sort_by(c_function, r, options)
  options = args.options(options, { "descending", "level" })
  local descending = args.boolean(options.descending, "descending")
  return ragged.make(c_function, levels.merged_into(r, options.level), descending)
end

---Sorts each sequence. Where steps have axes, each of their elements is sorted apart.
---```lua
---T.ragged({ { 3, 1, 2 }, { 9, 8 } }):sort() --> { { 1, 2, 3 }, { 8, 9 } }
---```
---@param options? tensorops.SequenceSortOptions
---@return tensorops.Ragged
function Ragged:sort(options)
  return sort_by(C.tops_ragged_sort, self, options)
end

---Gives the positions that sort each sequence, as int64.
---```lua
---T.ragged({ { 3, 1, 2 }, { 9, 8 } }):argsort() --> { { 1, 2, 0 }, { 1, 0 } }
---```
---@param options? tensorops.SequenceSortOptions
---@return tensorops.Ragged
function Ragged:argsort(options)
  return sort_by(C.tops_ragged_argsort, self, options)
end

---Gives the distinct numbers of each sequence, sorted.
---```lua
---T.ragged({ { 3, 1, 3 }, { 9, 9 } }):unique() --> { { 1, 3 }, { 9 } }
---```
---@param options? tensorops.WithinOptions
---@return tensorops.Ragged
function Ragged:unique(options)
  options = args.options(options, { "level" })
  return ragged.make(C.tops_ragged_unique, levels.merged_into(self, options.level))
end

---Gives the `k` largest of each sequence, or all of a shorter one, largest first.
---```lua
---T.ragged({ { 3, 1, 5 }, { 9 } }):topk(2) --> { { 5, 3 }, { 9 } }, { { 2, 0 }, { 0 } }
---```
---@param k integer
---@param options? tensorops.WithinOptions
---@return tensorops.Ragged values
---@return tensorops.Ragged positions
function Ragged:topk(k, options)
  k, options = args.count(k, "k"), args.options(options, { "level" })
  return ragged.make_pair(C.tops_ragged_topk, levels.merged_into(self, options.level), k)
end
