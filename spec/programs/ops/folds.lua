-- Reductions and scans: along an axis, within sequences, and by ids.
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local folds = require("spec.support.reference.folds")
local forest = require("spec.support.reference.forest")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local sequences = require("spec.support.reference.sequences")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local REAL, to_fraction = numbers.REAL, numbers.fraction_dtype

local function always(dtype)
  return function()
    return dtype
  end
end

local function same(dtype)
  return dtype
end

local function count_true(list)
  return folds.sum(
    tensors.astype({ dtype = "complex128", shape = { #list }, data = list }, "bool").data
  )
end

-- The meaning of each, and the dtype that it gives. `picks` marks those that need an element.
-- stylua: ignore
local FOLDS = {
  sum = { folds.sum, numbers.sum_dtype, tame = true },
  mean = { folds.mean, to_fraction, tame = true, dtypes = REAL, scale = 1e-3 },
  min = { folds.min, same, dtypes = REAL, picks = true },
  max = { folds.max, same, dtypes = REAL, picks = true },
  argmin = { folds.argmin, always("int64"), dtypes = REAL, picks = true },
  argmax = { folds.argmax, always("int64"), dtypes = REAL, picks = true },
  any = { count_true, always("bool") },
  all = { function(list) return numbers.bit(count_true(list) == #list) end, always("bool") },
  logsumexp = { folds.logsumexp, to_fraction, tame = true, dtypes = REAL, scale = 1 },
  norm = { folds.norm, to_fraction, tame = true, dtypes = REAL, scale = 1e-3, dense_only = true },
  std = { function(list) return #list > 0 and folds.std(list) or 0 / 0 end, to_fraction,
    tame = true, dtypes = REAL, scale = 1, dense_only = true },
}
local SCANS = {
  cumsum = { folds.cumsum, numbers.sum_dtype, tame = true },
  softmax = { folds.softmax, to_fraction, tame = true, dtypes = REAL, scale = 1e-4 },
}

local function result_of(rule, x, shape, exact)
  local result = tensors.new(rule[2](x.dtype), shape, exact)
  return rule.scale and tensors.inexact(result, rule.scale) or result
end

-- A row for each run of x's rows.
local function fold_runs(rule, x, runs, empty)
  local exact = folds.by_segment(function(list)
    return { #list == 0 and empty or rule[1](list) }
  end, x.data, runs, tensors.width(x))
  return result_of(rule, x, dense.replace_axis(x.shape, 0, { #runs }), exact)
end

local function wants_of(rule, ranks, shape)
  return { dtypes = rule.dtypes, tame = rule.tame, ranks = ranks, shape = shape }
end

local function reduce_tensor(g, name, rule)
  local x = g:tensor(wants_of(rule, { 1, 1, 2, 2, 3, 4 }))
  local axis, written = g:axis(#x.shape)
  local is_whole, keepdims = g:chance(0.2), g:flag()
  if rule.picks and (is_whole and #x.data or x.shape[axis + 1]) == 0 then
    return
  elseif is_whole then
    return g:emit(
      values.element(result_of(rule, x, {}, { rule[1](x.data) })),
      "$:" .. name .. "()",
      x
    )
  end
  local exact = tensors.along(x, axis, function(list)
    return { rule[1](list) }
  end)
  local result = result_of(rule, x, dense.replace_axis(x.shape, axis, { keepdims and 1 }), exact)
  g:emit(result, "$:" .. name .. "($, $)", x, written, { keepdims = keepdims })
end

local function reduce_ragged(g, name, rule)
  local r = operands.ragged(g, wants_of(rule))
  local level, meant = operands.level(g, r, 0)
  local runs = values.runs(r, meant)
  local needs_empty = numbers.RANGES[r.dtype] and (name == "mean" or name == "min" or name == "max")
  local empty = (needs_empty or g:flag()) and 1 or nil
  if g:affords({ #runs, tensors.width(r.values) }) then
    local options = { level = level, empty = empty }
    g:emit(fold_runs(rule, r.values, runs, empty), "$:" .. name .. "($)", r, options)
  end
end

for name, rule in pairs(FOLDS) do
  ops["Tensor:" .. name] = function(g)
    reduce_tensor(g, name, rule)
  end
  ops["Ragged:" .. name] = not rule.dense_only
      and function(g)
        reduce_ragged(g, name, rule)
      end
    or nil
end

for name, rule in pairs(SCANS) do
  ops["Tensor:" .. name] = function(g)
    local x = g:tensor(wants_of(rule, { 1, 2, 3 }))
    local axis, written = g:axis(#x.shape)
    local result = result_of(rule, x, x.shape, tensors.along(x, axis, rule[1]))
    g:emit(result, "$:" .. name .. "($)", x, written)
  end

  ops["Ragged:" .. name] = function(g)
    local r = operands.ragged(g, wants_of(rule))
    local x, level, meant = r.values, operands.level(g, r, #r.levels - 1)
    local exact = folds.by_segment(rule[1], x.data, values.runs(r, meant), tensors.width(x))
    local result = values.ragged(result_of(rule, x, x.shape, exact), r.levels)
    g:emit(result, "$:" .. name .. "($)", r, { level = level })
  end
end

ops["Tensor:diff"] = function(g)
  local x = g:tensor({ ranks = { 1, 2, 3 } })
  local axis, written = g:axis(#x.shape)
  local shape = dense.replace_axis(x.shape, axis, { math.max(x.shape[axis + 1] - 1, 0) })
  g:emit(tensors.new(x.dtype, shape, tensors.along(x, axis, folds.diff)), "$:diff($)", x, written)
end

local BY_IDS = { "sum", "mean", "min", "max" }

-- A row for each list of x's row numbers.
local function fold_groups(rule, x, groups, empty)
  local ids, runs = sequences.flatten(groups, 1)
  return fold_runs(rule, tensors.take(x, ids), runs[1], empty)
end

-- stylua: ignore
local LAST = { function(list) return list[#list] end, same }

ops["T.scatter"] = function(g)
  local reduce = g:maybe(BY_IDS)
  local rule = FOLDS[reduce] or LAST
  local x, fill = g:tensor(wants_of(rule, { 1, 2, 3 })), g:maybe({ 1 })
  local size = 1 + g:count(tensors.width(x) * g:pick({ 1, 20 }))
  local ids, given = g:positions(x.shape[1], size)
  local groups = array.list(size, function()
    return {}
  end)
  for i, id in ipairs(ids) do
    table.insert(groups[id + 1], i - 1)
  end
  local result = fold_groups(rule, x, groups, fill or 0)
  g:emit(result, "T.scatter($, $, $, $)", x, given, size, { reduce = reduce, fill = fill })
end

ops["Ragged:lookup"] = function(g)
  local reduce, r = g:pick(BY_IDS), operands.ragged(g)
  local steps, runs, is_weighted = r.values.shape[1], values.runs(r, 0), g:flag()
  local shape = operands.rows(g, math.max(steps, #runs))
  shape[1] = 1 + g:size(40)
  local dtypes = is_weighted and numbers.FLOATS or FOLDS[reduce].dtypes
  local lookup_table = g:tensor({ dtypes = dtypes, tame = true, shape = shape })
  local ids = g.random:integers(steps, 0, shape[1] - 1)
  local bags = operands.with_values(g, r, g:ids(ids, { steps }))
  local rows, width = tensors.take(lookup_table, ids), tensors.width(lookup_table)
  local weights = is_weighted
    and g:tensor({ dtypes = { rows.dtype }, tame = true, shape = { steps } })
  for i = 1, weights and #rows.data or 0 do
    rows.data[i] = rows.data[i] * weights.data[math.ceil(i / width)]
  end
  local options = { reduce = reduce, weights = weights, empty = 1 }
  g:emit(fold_runs(FOLDS[reduce], rows, runs, 1), "$:lookup($, $)", bags, lookup_table, options)
end

ops["Forest:pool"] = function(g)
  local f, reduce = operands.forest(g), g:pick(BY_IDS)
  local x = g:tensor(wants_of(FOLDS[reduce], nil, operands.rows(g, #f.parents)))
  g:emit(fold_groups(FOLDS[reduce], x, forest.grouped(f.tree_ids)), "$:pool($, $)", f, x, reduce)
end

return ops
