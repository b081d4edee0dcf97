-- Whether two values of any type are the same, or nearly.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")

local C, tensor = native.C, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

local answer = native.ctype("bool[1]")()
local c_tolerance = native.ctype("tops_tolerance")

---Compares the numbers of two tensors.
---@alias tensorops.Judge fun(a: tensorops.Tensor, b: tensorops.Tensor): boolean

---@param c_function any
---@param a tensorops.Tensor
---@param b tensorops.Tensor
---@param setting any
---@return boolean
local function ask(c_function, a, b, setting)
  call.checked(c_function, tensor.handle(a), tensor.handle(b), setting, answer)
  return answer[0]
end

---@type tensorops.Judge
local function same(a, b)
  return ask(C.tops_tensor_equal, a, b, false)
end

---@param a { shape: integer[] }
---@param b { shape: integer[] }
---@return boolean
local function same_shape(a, b)
  local first, second = a.shape, b.shape
  for axis = 1, math.max(#first, #second) do
    if first[axis] ~= second[axis] then
      return false
    end
  end
  return true
end

---For each type: whether two values have one structure, and the judge accepts their numbers.
---@type table<string, fun(a: any, b: any, judge: tensorops.Judge): boolean>
local MATCH = {}

function MATCH.Tensor(a, b, judge)
  return judge(a, b)
end

function MATCH.Ragged(a, b, judge)
  if a.levels ~= b.levels or not same_shape(a.values, b.values) then
    return false
  end
  for level = 0, a.levels - 1 do
    if not same(a:offsets(level), b:offsets(level)) then
      return false
    end
  end
  return judge(a.values, b.values)
end

function MATCH.Sparse(a, b, judge)
  if not (same_shape(a, b) and same_shape(a.values, b.values)) then
    return false
  elseif a.format == "csr" and b.format == "csr" then
    return same(a.crows, b.crows) and same(a.cols, b.cols) and judge(a.values, b.values)
  end
  return same(a:to_coo().indices, b:to_coo().indices) and judge(a.values, b.values)
end

function MATCH.Forest(a, b)
  return MATCH.Ragged(a:children(), b:children(), same)
end

function MATCH.TreeIndex(a, b, judge)
  return same(a.info, b.info) and same_shape(a.vectors, b.vectors) and judge(a.vectors, b.vectors)
end

function MATCH.Strings(a, b)
  return C.tops_strings_equal(classes.strings.handle(a), classes.strings.handle(b))
end

function MATCH.Vocab(a, b)
  a, b = classes.vocab.handle(a), classes.vocab.handle(b)
  return C.tops_vocab_unknown(a) == C.tops_vocab_unknown(b)
    and C.tops_strings_equal(C.tops_vocab_words(a), C.tops_vocab_words(b))
end

local NO_DEVICE = { Strings = true, Vocab = true }

---A value as it is, or a tensor in place of a table or a number.
---@param value any
---@param name string
---@param other any
---@return any
local function comparable(value, name, other)
  if class.name_of(value) then
    return value
  elseif not tensor.is(other) then
    local message = "%s must be a value of tensorops, or a table to compare with a Tensor, got %s"
    entry.fail(message, name, class.phrase(value))
  end
  return operands.comparable(value, name, other)
end

---@param a any
---@param b any
---@param judge tensorops.Judge
---@return boolean
local function match(a, b, judge)
  a, b = comparable(a, "a", b), comparable(b, "b", a)
  local name = class.name_of(a)
  if name ~= class.name_of(b) then
    return false
  elseif not NO_DEVICE[name] and a.device ~= b.device then
    entry.fail("a is on %s, but b is on %s; move one with :to()", a.device, b.device)
  end
  return MATCH[name](a, b, judge)
end

---@class tensorops.EqualOptions
---@field equal_nan? boolean Without it, NaN matches nothing.

---Tells whether two values have one type, structure and shape, and equal numbers in any dtypes.
---```lua
---T.equal(T.arange(3), { 0, 1, 2 }) --> true
---```
---@param a any
---@param b any
---@param options? tensorops.EqualOptions
---@return boolean
function T.equal(a, b, options)
  local equal_nan = args.boolean(args.options(options, { "equal_nan" }).equal_nan, "equal_nan")
  return match(a, b, function(x, y)
    return ask(C.tops_tensor_equal, x, y, equal_nan)
  end)
end

---@param value any
---@param name string
---@param default number
---@return number
local function tolerance_of(value, name, default)
  if value ~= nil and not (type(value) == "number" and value >= 0) then
    entry.fail("%s must be a number, 0 or more, got %s", name, class.phrase(value))
  end
  return value == nil and default or value
end

---@class tensorops.AllcloseOptions: tensorops.EqualOptions
---@field rtol? number The relative tolerance; 1e-5 by default.
---@field atol? number The absolute tolerance; 1e-8 by default.

---As `T.equal`, but numbers need only meet |a - b| <= atol + rtol * |b|, and tensors broadcast.
---```lua
---T.allclose(T.tensor({ 1, 2 }), { 1, 2.01 }, { atol = 0.1 }) --> true
---```
---@param a any
---@param b any
---@param options? tensorops.AllcloseOptions
---@return boolean
function T.allclose(a, b, options)
  options = args.options(options, { "rtol", "atol", "equal_nan" })
  local tolerance = c_tolerance(
    tolerance_of(options.rtol, "rtol", 1e-5),
    tolerance_of(options.atol, "atol", 1e-8),
    args.boolean(options.equal_nan, "equal_nan")
  )
  return match(a, b, function(x, y)
    return ask(C.tops_tensor_allclose, x, y, tolerance)
  end)
end
