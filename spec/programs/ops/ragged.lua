-- Making raggeds, choosing from them and joining them.
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local ragged = require("spec.support.reference.ragged")
local sequences = require("spec.support.reference.sequences")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

-- Nested lists of the numbers of r's steps, counted from `first`.
local function nest(r, first)
  local items = tensors.range(r.values.shape[1], first)
  for level = #r.levels, 1, -1 do
    items = ragged.group(items, r.levels[level])
  end
  return items
end

local function unnest(steps, nested, depth)
  local ids, levels = sequences.flatten(nested, depth)
  return values.ragged(tensors.take(steps, ids), levels)
end

local function take(r, ids)
  return unnest(r.values, sequences.take(nest(r), ids), #r.levels)
end

for _, maker in ipairs({ "from_lengths", "from_offsets" }) do
  ops["T.ragged." .. maker] = function(g)
    operands.new_ragged(g, {}, maker)
  end
end

ops["T.ragged"] = function(g)
  local wants = { dtypes = { g:pick(numbers.ALL) } }
  local width = g:maybe({ 1, 3 })
  local parts = array.list(g:integer(1, 4), function()
    wants.shape = { g:count(8), width }
    return g:tensor(wants)
  end)
  local lengths = tensors.map(parts, function(part)
    return part.shape[1]
  end)
  g:emit(values.ragged(tensors.concat(parts, 0), { lengths }), "T.ragged($)", parts)
end

ops["Ragged:with_values"] = function(g)
  local r = operands.ragged(g)
  operands.with_values(g, r, g:tensor({ shape = operands.rows(g, r.values.shape[1]) }))
end

ops["Ragged:values"] = function(g)
  local r = operands.ragged(g)
  g:emit(tensors.reshape(r.values, r.values.shape), "$.values", r)
end

ops["Ragged:astype"] = function(g)
  local r, dtype = operands.ragged(g), g:pick(numbers.ALL)
  g:emit(values.ragged(tensors.astype(r.values, dtype), r.levels), "$:astype($)", r, dtype)
end

ops["Ragged:to"] = function(g)
  local r = operands.ragged(g)
  g:emit(values.ragged(r.values, r.levels), '$:to("cpu"):to(device)', r)
end

-- stylua: ignore
local LOOKS = {
  lengths = function(r, level) return r.levels[level + 1] end,
  offsets = function(r, level) return ragged.offsets(r.levels[level + 1]) end,
  row_ids = function(r, level) return values.owners(values.runs(r, level)) end,
  positions = function(r, level)
    local lists = tensors.map(values.runs(r, level), function(run) return tensors.range(run) end)
    return sequences.concat(lists, 0)
  end,
}
for name, look in pairs(LOOKS) do
  ops["Ragged:" .. name] = function(g)
    local r = operands.ragged(g)
    local level, widen = g:integer(0, #r.levels - 1), name == "offsets" and ':astype("int64")' or ""
    g:emit(tensors.ids(look(r, level)), "$:" .. name .. "($)" .. widen, r, level)
  end
end

ops["Ragged:[]"] = function(g)
  local r = operands.ragged(g)
  if #r.levels[1] > 0 then
    local i = g:integer(0, #r.levels[1] - 1)
    local item = unnest(r.values, nest(r)[i + 1], #r.levels - 1)
    g:emit(#r.levels == 1 and item.values or item, "$[$]", r, i)
  end
end

ops["Ragged:rows"] = function(g)
  local r = operands.ragged(g)
  local start, stop = g:span(#r.levels[1])
  g:emit(take(r, tensors.range(stop - start, start)), "$:rows($, $)", r, start, stop)
end

ops["Ragged:take"] = function(g)
  local r = operands.ragged(g)
  local count = #r.levels[1]
  local ids, given = g:positions(g:integer(0, count + 2), count)
  g:emit(take(r, ids), "$:take($)", r, given)
end

ops["Ragged:batches"] = function(g)
  local r = operands.ragged(g)
  local size = 1 + g:size(#r.levels[1])
  local ids = tensors.range(math.min(size, #r.levels[1]))
  if #ids > 0 then
    g:emit({ take(r, ids), tensors.ids(ids) }, "$:batches($)()", r, { size = size })
  end
end

ops["Ragged:truncate"] = function(g)
  local r, length, keep =
    operands.ragged(g), g:size(g:pick({ 3, 300 })), g:maybe({ "first", "last" })
  local level, meant = operands.level(g, r, #r.levels - 1)
  local result = unnest(r.values, sequences.truncate(nest(r), length, keep, meant), #r.levels)
  g:emit(result, "$:truncate($, $)", r, length, { keep = keep, level = level })
end

ops["Ragged:compress"] = function(g)
  local r = operands.ragged(g)
  local kept, mask = g:mask(r.values.shape[1])
  local result = unnest(r.values, sequences.compress(nest(r), #r.levels, kept), #r.levels)
  g:emit(result, "$:compress($)", r, g:flag() and operands.with_values(g, r, mask) or mask)
end

ops["Ragged:windows"] = function(g)
  local r, size, stride = operands.ragged(g), g:integer(1, 4), g:integer(1, 3)
  local x, depth = r.values, #r.levels
  local steps = ragged.nest(tensors.labels(x.shape), r.levels, 4 * tensors.width(x))
  local windows, levels = sequences.flatten(sequences.windows(steps, depth, size, stride), depth)
  local shape = dense.replace_axis(x.shape, 0, { #windows, size })
  local result = tensors.gather(x, array.new("int32", shape, table.concat(windows)))
  g:emit(values.ragged(result, levels), "$:windows($, $)", r, size, { stride = stride })
end

-- A ragged with r's steps' shape, and its lengths in the first `shared` levels.
local function joinable(g, r, shared)
  local levels = { unpack(r.levels, 1, math.max(shared - 1, 0)) }
  local count = shared == 0 and g:count(8)
    or shared == 1 and #r.levels[1]
    or array.sum(levels[shared - 1])
  for level = #levels + 1, #r.levels do
    local width = level == #r.levels and tensors.width(r.values) or 4
    levels[level] = operands.lengths(g, count > 0 and g:count(width) or 0, count)
    count = array.sum(levels[level])
  end
  local shape = dense.replace_axis(r.values.shape, 0, { count })
  local steps = g:tensor({ dtypes = { r.dtype }, shape = shape })
  local other = values.ragged(steps, levels)
  return g:emit(other, "T.ragged.from_lengths($, $, $)", steps, levels, g:structure_options())
end

ops["Ragged:concat"] = function(g)
  local r = operands.ragged(g)
  local axis, parts, nests, steps, seen = g:integer(0, #r.levels), {}, {}, {}, 0
  for i = 1, g:integer(1, 3) do
    parts[i] = g:chance(0.5) and r or joinable(g, r, axis)
    nests[i], steps[i] = nest(parts[i], seen), parts[i].values
    seen = seen + steps[i].shape[1]
  end
  local joined = unnest(tensors.concat(steps, 0), sequences.concat(nests, axis), #r.levels)
  g:emit(joined, "T.concat($, $)", parts, axis)
end

return ops
