-- A program as it is drawn: its steps, each a line of source with the models of its results.
local array = require("spec.support.array")
local ffi = require("ffi")
local numbers = require("spec.programs.model.numbers")
local random = require("spec.support.random")
local source = require("spec.programs.source")
local tensors = require("spec.programs.model.tensors")

local Chain = {}
Chain.__index = Chain

local SIZES =
  { 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 127, 256, 257, 1025 }

function Chain:chance(probability)
  return self.random:fraction() < probability
end

function Chain:integer(low, high)
  return self.random:integer(low, high)
end

function Chain:pick(list)
  return self.random:pick(list)
end

-- One of the list, or as often nil.
function Chain:maybe(list)
  return self:chance(0.5) and self:pick(list) or nil
end

function Chain:flag()
  return self:maybe({ true })
end

-- An awkward size from 0 to `most`.
function Chain:size(most)
  local size = self:pick(SIZES)
  return self:chance(0.05) and 0 or size <= most and size or self:integer(1, math.max(most, 1))
end

-- How many items of a width to make: mostly as many as the budget allows.
function Chain:count(width)
  local most = math.max(1, math.floor(self.budget / math.max(width or 1, 1)))
  return self:chance(0.3) and self:size(most) or self:integer(math.ceil(most / 3), most)
end

function Chain:shape(rank)
  local shape, volume = {}, 1
  for axis = 1, rank - 1 do
    shape[axis] = self:size(math.floor((self.budget / volume) ^ 0.6))
    volume = volume * math.max(shape[axis], 1)
  end
  if rank > 0 then
    table.insert(shape, self:integer(1, rank), self:count(volume))
  end
  return shape
end

-- An axis, and how the script writes it.
function Chain:axis(rank)
  local axis = self:integer(0, rank - 1)
  return axis, self:chance(0.25) and axis - rank or axis
end

function Chain:span(size)
  local start = self:integer(0, size)
  return start, self:integer(start, size)
end

-- Whether a result of this shape is cheap enough to model.
function Chain:affords(shape)
  local volume = 1
  for _, size in ipairs(shape) do
    volume = volume * math.max(size, 1)
  end
  return volume <= 3 * self.budget + 200
end

function Chain:set_aside(list)
  self.lists[#self.lists + 1] = tensors.map(list, function(item)
    return type(item) == "table" and item.re and ffi.new("complex", item.re, item.im) or item
  end)
  return ("lists[%d]"):format(#self.lists)
end

local function is_reusable(chain, result)
  local payload = result.values or result
  local is_known = not result.scale and not result.device and (result.dtype or not result.data)
  return is_known and chain:affords(payload.shape or { #(result.parents or {}) })
end

-- Adds a step, whose source is the template with an argument for each $, and gives its results.
-- `results` is a model or a list of them. A step that the model cannot follow is left out.
function Chain:emit(results, template, ...)
  results = results.kind and { results } or results
  local arguments, used, names = { ... }, 0, {}
  for _, result in ipairs(results) do
    if result.beyond then
      return
    end
  end
  local code = template:gsub("%$", function()
    used = used + 1
    return source.of(arguments[used], function(list)
      return self:set_aside(list)
    end)
  end)
  for i, result in ipairs(results) do
    assert(not result.variable, "a result needs a model of its own")
    self.variables = self.variables + 1
    names[i] = "v" .. self.variables
    result.variable = names[i]
    self.pool[#self.pool + 1] = is_reusable(self, result) and result or nil
  end
  code = table.concat(names, ", ") .. " = " .. code
  self.steps[#self.steps + 1] = { op = self.op, code = code, results = results }
  return unpack(results)
end

local function includes(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then
      return true
    end
  end
  return false
end

local function suits(value, wants)
  local payload = value.values or value
  return (not wants.dtypes or includes(wants.dtypes, value.dtype))
    and (not wants.shape or table.concat(wants.shape, " ") == table.concat(value.shape, " "))
    and (not wants.ranks or includes(wants.ranks, #value.shape))
    and (not wants.tame or tensors.all(payload, numbers.is_tame))
    and (not wants.test or wants.test(value))
end

-- An earlier result that suits, most often the latest; or nil.
function Chain:reuse(kind, wants)
  for i = #self.pool, 1, -1 do
    local value = self.pool[i]
    if value.kind == kind and suits(value, wants or {}) and self:chance(0.85) then
      return value
    end
  end
end

-- A constructor's options, with a width for the ids that it stores.
function Chain:structure_options(options)
  options = options or {}
  options.index_dtype, options.device = self:maybe(array.INDEX_DTYPES), source.DEVICE
  return options
end

-- Puts a model on the device, often as a view that starts some elements into its storage.
function Chain:place(x)
  local spare, options = self:pick({ 0, 0, 1, 3 }), { dtype = x.dtype, device = source.DEVICE }
  local stored = table.move(x.data, 1, #x.data, spare + 1, array.repeated(spare, 1))
  local template = "T.tensor($, $)" .. (spare > 0 and ":rows(" .. spare .. ")" or "")
  local op = self.op
  self.op = "T.tensor"
  self:emit(x, template .. (#x.shape == 1 and "" or ":reshape($)"), stored, options, x.shape)
  self.op = op
  return x
end

function Chain:number(dtype)
  return numbers.draw(self.random, dtype)
end

-- A new model, which is not on the device yet.
function Chain:draw(wants)
  local dtype = self:pick(wants.dtypes or numbers.ALL)
  local shape = wants.shape
    or self:shape(self:pick(wants.ranks or { 0, 1, 1, 1, 2, 2, 2, 3, 3, 5 }))
  local is_wild, density = not wants.tame and self:chance(0.4), self:pick({ 1, 1, 1, 0.5, 0.03 })
  local data = array.list(array.product(shape), function()
    return self:chance(density) and numbers.draw(self.random, dtype, is_wild) or 0
  end)
  return tensors.new(dtype, shape, data)
end

-- A tensor operand. It `wants` some of: dtypes, ranks, a shape, tame numbers.
function Chain:tensor(wants)
  return self:reuse("Tensor", wants) or self:place(self:draw(wants or {}))
end

-- An operand of whole numbers: a Lua list, or a tensor of any dtype that holds them.
function Chain:ids(list, shape)
  if not shape and self:chance(0.25) then
    return list
  end
  local dtype = self:pick({ "int32", "int32", "int64", "int64", "int16", "uint8", "float32" })
  for _, id in ipairs(list) do
    dtype = numbers.store(id, dtype) == id and dtype or "int64"
  end
  return self:place(tensors.new(dtype, shape or { #list }, list))
end

-- Up to `count` positions below `size`, and an operand that holds them.
function Chain:positions(count, size)
  local list = self.random:integers(size == 0 and 0 or count, 0, size - 1)
  return list, self:ids(list)
end

-- A mask's zeros and ones, and an operand that holds it.
function Chain:mask(size)
  local mask = self:tensor({ shape = { size }, dtypes = { "bool", "bool", "int32", "float32" } })
  return tensors.astype(mask, "bool").data, mask
end

-- `budget` is about the most elements that an operand has.
return function(seed, budget)
  -- The generator's streams from neighbouring seeds run in step, so the seed is scrambled first.
  local mixed = (seed + 1ULL) * 0x9E3779B97F4A7C15ULL
  mixed = bit.bxor(mixed, bit.rshift(mixed, 31)) * 0xBF58476D1CE4E5B9ULL
  local chain = { budget = budget, steps = {}, pool = {}, lists = {}, variables = 0 }
  chain.random = random(tonumber(bit.rshift(mixed, 33)))
  return setmetatable(chain, Chain)
end
