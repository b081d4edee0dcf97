-- Sorting, and the ops that rest on it.
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local order = require("spec.support.reference.order")
local sequences = require("spec.support.reference.sequences")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local REAL = numbers.REAL

local function picked(x, positions, shape)
  return tensors.new(x.dtype, shape or { #positions }, sequences.take(x.data, positions))
end

-- The sorted numbers and their ids, or the one of them that the op gives.
local function results_of(name, x, shape, positions, ids)
  local sorted, places = picked(x, positions, shape), tensors.ids(ids, shape)
  return ({ sort = { sorted }, argsort = { places }, topk = { sorted, places } })[name]
end

local function sort_tensor(g, name)
  local x = g:tensor({ dtypes = REAL, ranks = { 1, 1, 2, 2, 3 } })
  local axis, written = g:axis(#x.shape)
  local size, lengths, width = x.shape[axis + 1], tensors.lanes(x, axis)
  local k = name == "topk" and math.min(g:size(size), size) or nil
  local descending = k ~= nil or g:flag()
  local shape = dense.replace_axis(x.shape, axis, { k or size })
  local results = results_of(name, x, shape, order.within(x.data, lengths, width, descending, k))
  if k then
    return g:emit(results, "$:topk($, $)", x, k, written)
  end
  g:emit(results, "$:" .. name .. "($, $)", x, written, { descending = descending })
end

local function with_innermost(r, level, lengths)
  return array.joined({ unpack(r.levels, 1, level) }, { lengths })
end

local function sort_ragged(g, name)
  local r = operands.ragged(g, { dtypes = REAL })
  local x, level, meant = r.values, operands.level(g, r, #r.levels - 1)
  local runs, k = values.runs(r, meant), name == "topk" and g:size(40) or nil
  local descending = k ~= nil or g:flag()
  local kept = tensors.map(runs, function(run)
    return math.min(run, k or run)
  end)
  local shape = dense.replace_axis(x.shape, 0, { array.sum(kept) })
  local results =
    results_of(name, x, shape, order.within(x.data, runs, tensors.width(x), descending, k))
  results = tensors.map(results, function(steps)
    return values.ragged(steps, with_innermost(r, meant, kept))
  end)
  if k then
    return g:emit(results, "$:topk($, $)", r, k, { level = level })
  end
  g:emit(results, "$:" .. name .. "($)", r, { descending = descending, level = level })
end

for _, name in ipairs({ "sort", "argsort", "topk" }) do
  ops["Tensor:" .. name] = function(g)
    sort_tensor(g, name)
  end
  ops["Ragged:" .. name] = function(g)
    sort_ragged(g, name)
  end
end

local function sorted_positions(x, first, count)
  return order.sort(order.span(first or 0, count or #x.data), x.data)
end

ops["Tensor:unique"] = function(g)
  local x = g:tensor({ dtypes = REAL })
  local firsts, counts, places = order.runs(sorted_positions(x), x.data)
  g:emit({ picked(x, firsts), tensors.ids(places, x.shape), tensors.ids(counts) }, "$:unique()", x)
end

ops["Ragged:unique"] = function(g)
  local r = operands.ragged(g, { dtypes = REAL, flat = true })
  local x, level, meant = r.values, operands.level(g, r, #r.levels - 1)
  local start = 0
  local distinct = tensors.map(values.runs(r, meant), function(run)
    start = start + run
    return (order.runs(sorted_positions(x, start - run, run), x.data))
  end)
  local firsts, lengths = sequences.flatten(distinct, 1)
  local result = values.ragged(picked(x, firsts), with_innermost(r, meant, lengths[1]))
  g:emit(result, "$:unique($)", r, { level = level })
end

ops["T.ragged.group_by"] = function(g)
  local x = g:tensor({ ranks = { 1, 2 } })
  local column = { dtypes = REAL, shape = { x.shape[1] } }
  local keys, order_by = g:tensor(column), g:flag() and g:tensor(column)
  local rows =
    order.sort(order_by and sorted_positions(order_by) or order.span(0, #keys.data), keys.data)
  local firsts, lengths = order.runs(rows, keys.data)
  local results = { values.ragged(tensors.take(x, rows), { lengths }), picked(keys, firsts) }
  g:emit(
    results,
    "T.ragged.group_by($, $, $)",
    keys,
    x,
    g:structure_options({ order_by = order_by })
  )
end

ops["Tensor:searchsorted"] = function(g)
  local wanted, side = g:tensor({ dtypes = REAL }), g:pick({ "left", "right" })
  local x = g:draw({
    dtypes = g:pick({ REAL, { wanted.dtype } }),
    shape = { g:size(math.min(g.budget, 300)) },
  })
  x = g:place(picked(x, sorted_positions(x)))
  local places = tensors.map(wanted.data, function(value)
    local place = 0
    for _, edge in ipairs(x.data) do
      local is_before = order.precedes(edge, value)
        or side == "right" and not order.precedes(value, edge)
      place = place + numbers.bit(is_before)
    end
    return place
  end)
  g:emit(tensors.ids(places, wanted.shape), "$:searchsorted($, $)", x, wanted, { side = side })
end

ops["Tensor:isin"] = function(g)
  local x, listed, is_listed = g:tensor({ dtypes = REAL }), g:tensor({ dtypes = REAL }), {}
  for _, value in ipairs(listed.data) do
    is_listed[value == value and value or "NaN"] = 1
  end
  local marks = tensors.map(x.data, function(value)
    return is_listed[value] or 0
  end)
  g:emit(tensors.new("bool", x.shape, marks), "$:isin($)", x, listed)
end

return ops
