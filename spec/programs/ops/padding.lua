-- Padding and packing.
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local order = require("spec.support.reference.order")
local ragged = require("spec.support.reference.ragged")
local sequences = require("spec.support.reference.sequences")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local function longest(lengths)
  local most = 0
  for _, length in ipairs(lengths) do
    most = math.max(most, length)
  end
  return most
end

-- Draws options for r, and gives them with what reference/ragged.lua makes of its steps' labels.
local function plan(g, r)
  local options = { side = g:maybe({ "left", "right" }), multiple_of = g:maybe({ 1, 2, 4 }) }
  options.layout, options.level = g:maybe({ "time", "batch" }), operands.level(g, r)
  local levels = options.level and { values.runs(r, options.level) } or r.levels
  local shape = array.joined({ #levels[1], tensors.width(r.values) }, tensors.map(levels, longest))
  if g:chance(0.4) or not g:affords(shape) then
    options.length, options.keep = g:size(#levels == 1 and 9 or 3), g:pick({ "first", "last" })
  end
  local filler = tensors.NO_LABEL:rep(shape[2])
  if options.length and not g:affords({ shape[1], shape[2], options.length ^ #levels / 4 }) then
    return nil
  end
  return options, ragged.pad(tensors.labels(r.values.shape), levels, filler, options)
end

local function define(name, finish)
  ops[name] = function(g)
    local r = operands.ragged(g)
    local options, padding = plan(g, r)
    if options then
      finish(g, r, options, padding)
    end
  end
end

define("Ragged:pad", function(g, r, options, padding)
  options.value = g:maybe({ g:number(r.dtype) })
  local results = { tensors.gather(r.values, padding.padded, options.value or 0) }
  results[2] = #padding.lengths == 1 and tensors.ids(padding.lengths[1]) or nil
  g:emit(results, "$:pad($)", r, options)
end)

define("Ragged:mask", function(g, r, options, padding)
  local mask = tensors.new("bool", padding.mask.shape, order.numbers(padding.mask))
  g:emit(mask, "$:mask($)", r, options)
end)

-- A batch with the steps of x where `pad` puts them, and what `unpad` should make of it.
local function batch_of(g, x, padding)
  local padded = g:place(tensors.gather(x, padding.padded, 1))
  return padded, values.ragged(tensors.gather(x, padding.kept), padding.lengths)
end

define("Ragged:unpad", function(g, r, options, padding)
  -- One level of several comes back with all of them, which only whole sequences can.
  if options.level and options.keep and #r.levels > 1 then
    return
  end
  local padded, result = batch_of(g, g:draw({ shape = r.values.shape }), padding)
  result.levels = options.level and #r.levels > 1 and r.levels or result.levels
  g:emit(result, "$:unpad($, $)", r, padded, options)
end)

define("T.unpad", function(g, r, options, padding)
  local padded, result = batch_of(g, r.values, padding)
  local lengths = tensors.map(padding.lengths, function(list)
    return g:ids(list)
  end)
  g:emit(
    result,
    "T.unpad($, $, $)",
    padded,
    lengths,
    { side = options.side, layout = options.layout }
  )
end)

ops["Ragged:pad, normalized"] = function(g)
  local r = operands.ragged(g, { dtypes = numbers.FLOATS, tame = true, levels = 1 })
  local options, padding = plan(g, r)
  if options and not options.keep then
    local owners, width = values.owners(r.levels[1]), tensors.width(r.values)
    local shares = tensors.map(r.values.data, function(x, i)
      return x / r.levels[1][owners[math.ceil(i / width)] + 1]
    end)
    local padded = tensors.gather(tensors.new(r.dtype, r.values.shape, shares), padding.padded, 3)
    options.normalize, options.value = true, 3
    g:emit(tensors.inexact(padded, 1e-3), "$:pad($)", r, options)
  end
end

ops["Ragged:pack"] = function(g)
  local r = operands.ragged(g)
  local runs = values.runs(r, 0)
  if #runs > 3000 then
    return
  end
  local length, starts = math.max(longest(runs), 1) + g:size(5), ragged.offsets(runs)
  local rows, steps, owners, positions = sequences.best_fit(runs, length), {}, {}, {}
  for row, ids in ipairs(rows) do
    for _, id in ipairs(ids) do
      for position = 0, runs[id + 1] - 1 do
        local at = #steps + 1
        steps[at], owners[at], positions[at] = starts[id + 1] + position, id, position
      end
    end
    for at = #steps + 1, row * length do
      steps[at], owners[at], positions[at] = -1, -1, 0
    end
  end
  local shape, value = { #rows, length }, g:number(r.dtype)
  local packed = tensors.take(r.values, steps, 0, value)
  local field, result = unpack(g:pick({
    { "values", tensors.reshape(packed, dense.replace_axis(packed.shape, 0, shape)) },
    { "sequence_ids", tensors.ids(owners, shape) },
    { "positions", tensors.ids(positions, shape) },
  }))
  g:emit(result, "$:pack($, $)." .. field, r, length, { value = value })
end

return ops
