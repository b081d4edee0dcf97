-- Grouping rows into sequences, and putting each sequence in order, by the rules of Tensor:sort.
local args = require("tensorops.args")
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local convert = require("tensorops.text.convert")
local operands = require("tensorops.operands")
local strings = require("tensorops.text.classes").strings

local C, ragged, tensor = require("tensorops.native").C, classes.ragged, classes.tensor

---@class tensorops.ragged
local constructors = require("tensorops.namespace").ragged

---@class tensorops.Ragged
local Ragged = ragged.methods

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

---Makes a sequence for each distinct key, of the rows of `values` that have it. They keep their
---order, or take that of `order_by`.
---@param keys tensorops.Column
---@param values tensorops.TensorLike A row for each key.
---@param options? { order_by?: tensorops.Column }
---@return tensorops.Ragged groups
---@return any keys The distinct ones, sorted: a Tensor or Strings, as the keys were.
function constructors.group_by(keys, values, options)
  local order_by = args.options(options, { "order_by" }).order_by
  local home = operands.home({ values, keys, order_by })
  local numbers, texts = as_numbers(keys, "keys", home)
  local rows = operands.handle(values, "values", home)
  local order = order_by ~= nil and as_numbers(order_by, "order_by", home) or nil
  local groups, distinct = ragged.slots(1), tensor.slots(1)
  call.checked(C.tops_ragged_group_by, numbers, rows, order, groups, distinct)
  local sorted_keys = tensor.adopt(distinct[0])
  return ragged.adopt(groups[0]), texts or sorted_keys
end

---@param options any
---@return boolean
local function is_descending(options)
  return args.boolean(args.options(options, { "descending" }).descending, "descending")
end

---Sorts each innermost sequence. Where steps have axes, each of their elements is sorted apart.
---@param options? { descending?: boolean }
---@return tensorops.Ragged
function Ragged:sort(options)
  return ragged.make(C.tops_ragged_sort, ragged.handle(self), is_descending(options))
end

---Gives the positions that sort each innermost sequence, as int64.
---@param options? { descending?: boolean }
---@return tensorops.Ragged
function Ragged:argsort(options)
  return ragged.make(C.tops_ragged_argsort, ragged.handle(self), is_descending(options))
end

---Gives the distinct numbers of each innermost sequence, sorted.
---@return tensorops.Ragged
function Ragged:unique()
  return ragged.make(C.tops_ragged_unique, ragged.handle(self))
end

---Gives the `k` largest of each innermost sequence, or all of a shorter one, largest first.
---@param k integer
---@return tensorops.Ragged values
---@return tensorops.Ragged positions
function Ragged:topk(k)
  return ragged.make_pair(C.tops_ragged_topk, ragged.handle(self), args.count(k, "k"))
end
