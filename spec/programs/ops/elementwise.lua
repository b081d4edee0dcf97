-- Ops on each element of a tensor or a ragged.
local array = require("spec.support.array")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local bit, is_true, parts = numbers.bit, numbers.is_true, numbers.parts
local REAL, SIGNED = numbers.REAL, numbers.SIGNED
local REAL_NUMBERS = { unpack(REAL, 2) }
local DIVISORS, EXPONENTS = { -3, 7 }, { 1, 3 }

local function to_bool()
  return "bool"
end

local function to_part(dtype)
  return numbers.PARTS[dtype] or dtype
end

local function least(a, b)
  return (a ~= a or a < b) and a or b
end

local function greatest(a, b)
  return (a ~= a or a > b) and a or b
end

local function function_of(meaning)
  return {
    1,
    meaning,
    dtypes = REAL,
    tame = true,
    works_in = numbers.fraction_dtype,
    inexact = true,
  }
end

-- How many operands each op has, and its meaning. The rest says what operands it takes, what dtype
-- it `works_in`, what it `gives` from that, and what its `second` operand must be.
-- stylua: ignore
local RULES = {
  ["+"] = { 2, function(a, b) return a + b end },
  ["-"] = { 2, function(a, b) return a - b end, dtypes = { unpack(numbers.ALL, 2) } },
  ["*"] = { 2, function(a, b) return a * b end },
  ["/"] = { 2, function(a, b) return a / b end, dtypes = REAL, second = DIVISORS,
    works_in = numbers.fraction_dtype },
  ["%"] = { 2, function(a, b) return a % b end, dtypes = REAL_NUMBERS, tame = true,
    second = DIVISORS },
  ["^"] = { 2, function(a, b) return a ^ b end, dtypes = REAL_NUMBERS, tame = true,
    second = EXPONENTS, inexact = true },
  floordiv = { 2, function(a, b) return math.floor(a / b) end, dtypes = REAL_NUMBERS, tame = true,
    second = DIVISORS },
  minimum = { 2, least, dtypes = REAL },
  maximum = { 2, greatest, dtypes = REAL },
  clip = { 3, function(x, low, high) return least(greatest(x, low), high) end, dtypes = REAL },
  eq = { 2, function(a, b) return bit(a == b) end, gives = to_bool },
  ne = { 2, function(a, b) return bit(a ~= b) end, gives = to_bool },
  lt = { 2, function(a, b) return bit(a < b) end, dtypes = REAL, gives = to_bool },
  le = { 2, function(a, b) return bit(a <= b) end, dtypes = REAL, gives = to_bool },
  gt = { 2, function(a, b) return bit(a > b) end, dtypes = REAL, gives = to_bool },
  ge = { 2, function(a, b) return bit(a >= b) end, dtypes = REAL, gives = to_bool },
  logical_and = { 2, function(a, b) return bit(is_true(a) and is_true(b)) end, gives = to_bool },
  logical_or = { 2, function(a, b) return bit(is_true(a) or is_true(b)) end, gives = to_bool },
  logical_not = { 1, function(z) return bit(not is_true(z)) end, gives = to_bool },
  isnan = { 1, function(z) return bit(z ~= z) end, dtypes = REAL, gives = to_bool },
  negate = { 1, function(z) return -z end, dtypes = SIGNED },
  abs = { 1, math.abs, dtypes = REAL },
  floor = { 1, math.floor, dtypes = REAL },
  round = { 1, numbers.round_to_even, dtypes = REAL },
  relu = { 1, function(x) return greatest(x, 0) end, dtypes = REAL },
  real = { 1, function(z) return (parts(z)) end, gives = to_part },
  imag = { 1, function(z) return (select(2, parts(z))) end, gives = to_part },
  conj = { 1, function(z) return type(z) == "table" and numbers.complex(z.re, -z.im) or z end },
  sqrt = function_of(math.sqrt),
  exp = function_of(math.exp),
  log = function_of(function(x) return math.log(x) end),
  log1p = function_of(function(x) return math.log(1 + x) end),
  tanh = function_of(math.tanh),
  sigmoid = function_of(function(x) return 1 / (1 + math.exp(-x)) end),
}

local function template_of(name, arity)
  if name == "negate" then
    return "-$"
  elseif name:find("^%p") then
    return "$ " .. name .. " $"
  end
  return "$:" .. name .. "(" .. table.concat(array.repeated(arity - 1, "$"), ", ") .. ")"
end

local function apply(rule, shape, inputs)
  local dtype = "bool"
  for _, x in ipairs(inputs) do
    dtype = numbers.promote(dtype, x.dtype)
  end
  dtype = rule.works_in and rule.works_in(dtype) or dtype
  local lists = tensors.map(inputs, function(x)
    return tensors.broadcast(tensors.astype(x, dtype), shape).data
  end)
  local a, b, c = lists[1], lists[2] or {}, lists[3] or {}
  local exact = array.list(#a, function(i)
    return rule[2](a[i + 1], b[i + 1], c[i + 1])
  end)
  local result = tensors.new(rule.gives and rule.gives(dtype) or dtype, shape, exact)
  return rule.inexact and not numbers.RANGES[dtype] and tensors.inexact(result, 1e-3) or result
end

-- A shape that broadcasts to another.
local function narrowed(g, shape)
  local first = g:chance(0.7) and 1 or g:integer(1, #shape + 1)
  return tensors.map({ unpack(shape, first) }, function(size)
    return g:chance(0.25) and 1 or size
  end)
end

-- An operand to go with a first one of some dtype.
local function partner(g, rule, dtype, shape)
  local wants = { dtypes = g:maybe({ { dtype } }) or rule.dtypes, tame = rule.tame, shape = shape }
  if not rule.second then
    return g:tensor(wants)
  end
  local x = g:draw(wants)
  local low, high = unpack(rule.second)
  return g:place(tensors.new(
    x.dtype,
    shape,
    tensors.map(x.data, function()
      local number = g:integer(low, high)
      return number == 0 and 2 or number
    end)
  ))
end

-- Each gives an operand as the script has it, and as a tensor that broadcasts to x's elements.
local function lua_number(g, x)
  local number = g:integer(1, 3)
  return number, tensors.new(x.dtype == "bool" and "int64" or x.dtype, {}, { number })
end

local function beside_tensor(g, rule, x)
  local y = partner(g, rule, x.dtype, narrowed(g, x.shape))
  return y, y
end

local function beside_ragged(g, rule, r)
  local step = tensors.map({ unpack(r.values.shape, 2) }, function(size)
    return g:chance(0.25) and 1 or size
  end)
  local by_sequence = array.joined({ #r.levels[1] }, step)
  if g:chance(0.5) and g:affords(by_sequence) then
    local rows = partner(g, rule, r.dtype, by_sequence)
    return rows, tensors.take(rows, values.owners(values.runs(r, 0)))
  end
  local steps = partner(g, rule, r.dtype, array.joined({ r.values.shape[1] }, step))
  return operands.with_values(g, r, steps), steps
end

for name, rule in pairs(RULES) do
  for kind, beside in pairs({ Tensor = beside_tensor, Ragged = beside_ragged }) do
    ops[kind .. ":" .. name] = function(g)
      local wants = { dtypes = rule.dtypes, tame = rule.tame }
      local x = kind == "Tensor" and g:tensor(wants) or operands.ragged(g, wants)
      local given, inputs = { x }, { x.values or x }
      for i = 2, rule[1] do
        if g:chance(0.25) and (rule[1] == 2 or x.dtype ~= "bool") then
          given[i], inputs[i] = lua_number(g, x)
        else
          given[i], inputs[i] = beside(g, rule, x)
        end
      end
      if name:find("^[+*-]$") and g:chance(0.3) then
        given, inputs = { given[2], given[1] }, { inputs[2], inputs[1] }
      end
      local result = apply(rule, (x.values or x).shape, inputs)
      -- How a complex product rounds depends on which of its steps are fused.
      if name == "*" and numbers.PARTS[result.dtype] then
        result.beyond = not (
          tensors.all(inputs[1], numbers.is_tame) and tensors.all(inputs[2], numbers.is_tame)
        )
      end
      result = x.levels and values.ragged(result, x.levels) or result
      g:emit(result, template_of(name, rule[1]), unpack(given))
    end
  end
end

ops["T.where"] = function(g)
  local condition = g:tensor()
  local shape, chosen = condition.shape, tensors.astype(condition, "bool").data
  local a = partner(g, {}, condition.dtype, narrowed(g, shape))
  local b = partner(g, {}, a.dtype, narrowed(g, shape))
  local at = 0
  local function choose(first, second)
    at = at + 1
    return chosen[at] == 1 and first or second
  end
  g:emit(apply({ 2, choose }, shape, { a, b }), "T.where($, $, $)", condition, a, b)
end

return ops
