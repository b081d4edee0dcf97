-- The sparse algebra on sorted lists of entries, as in reference/sparse.lua. An entry has a
-- coordinate on every axis, so a hybrid's slice is several of them. Axes count from 1 here.
local array = require("spec.support.array")
local sparse = require("spec.support.reference.sparse")

local algebra = {}

local function plus(a, b)
  return a + b
end

local function copy(entry)
  return { value = entry.value, unpack(entry) }
end

-- Gives change(entry) a copy of each entry to edit, and keeps it unless that returns false.
local function edited(entries, change)
  local kept = {}
  for _, entry in ipairs(entries) do
    entry = copy(entry)
    if change(entry) ~= false then
      kept[#kept + 1] = entry
    end
  end
  return sparse.canonical(kept, plus)
end

local function summed(lists)
  local all = {}
  for _, entries in ipairs(lists) do
    table.move(entries, 1, #entries, #all + 1, all)
  end
  return sparse.canonical(all, plus)
end

local function name_of(cell)
  return ("%.0f,"):rep(#cell):format(unpack(cell))
end

-- Gives the function that lists the entries whose coordinates agree with one's but for an axis.
local function lines_along(entries, axis)
  local function line_name(entry)
    entry = copy(entry)
    table.remove(entry, axis)
    return name_of(entry)
  end
  local lines = {}
  for _, entry in ipairs(entries) do
    lines[line_name(entry)] = lines[line_name(entry)] or {}
    table.insert(lines[line_name(entry)], entry)
  end
  return function(entry)
    return lines[line_name(entry)]
  end
end

function algebra.transpose(entries, order)
  return edited(entries, function(entry)
    local old = copy(entry)
    for axis, source in ipairs(order) do
      entry[axis] = old[source]
    end
  end)
end

function algebra.times(entries, factor_of)
  return edited(entries, function(entry)
    entry.value = entry.value * factor_of(entry)
  end)
end

function algebra.add(a, b, sign)
  return summed({ a, algebra.times(b, function()
    return sign
  end) })
end

function algebra.multiply(a, b)
  local factors = {}
  for _, entry in ipairs(b) do
    factors[name_of(entry)] = entry.value
  end
  return edited(a, function(entry)
    entry.value = entry.value * (factors[name_of(entry)] or 0)
    return factors[name_of(entry)] ~= nil
  end)
end

function algebra.sum(entries, axis)
  return edited(entries, function(entry)
    table.remove(entry, axis)
  end)
end

function algebra.diagonal(entries, row_axis, offset)
  return edited(entries, function(entry)
    local row, column = entry[row_axis], table.remove(entry, row_axis + 1)
    entry[row_axis] = math.min(row, column)
    return column - row == offset
  end)
end

function algebra.softmax(entries, axis)
  local line_of = lines_along(entries, axis)
  return edited(entries, function(entry)
    local total = 0
    for _, other in ipairs(line_of(entry)) do
      total = total + math.exp(other.value - entry.value)
    end
    entry.value = 1 / total
  end)
end

function algebra.topk(entries, k, axis)
  local line_of = lines_along(entries, axis)
  return edited(entries, function(entry)
    local ahead = 0
    for _, other in ipairs(line_of(entry)) do
      if other.value > entry.value or other.value == entry.value and other[axis] < entry[axis] then
        ahead = ahead + 1
      end
    end
    return ahead < k
  end)
end

function algebra.prune(entries, threshold, sparse_dim)
  local stays = {}
  for _, entry in ipairs(entries) do
    local slice = name_of({ unpack(entry, 1, sparse_dim) })
    stays[slice] = stays[slice] or math.abs(entry.value) > threshold
  end
  return edited(entries, function(entry)
    return stays[name_of({ unpack(entry, 1, sparse_dim) })]
  end)
end

function algebra.take(entries, ids, axis)
  return summed(array.list(#ids, function(place)
    return edited(entries, function(entry)
      local is_wanted = entry[axis] == ids[place + 1]
      entry[axis] = place
      return is_wanted
    end)
  end))
end

function algebra.rows(entries, start, stop)
  return edited(entries, function(entry)
    entry[1] = entry[1] - start
    return entry[1] >= 0 and entry[1] < stop - start
  end)
end

-- Each part, {shape, entries}, begins on the axes where the one before ends. Gives the shape too.
function algebra.join(parts, axes)
  local shape, lists = { unpack(parts[1].shape) }, {}
  for _, axis in ipairs(axes) do
    shape[axis] = 0
  end
  for i, part in ipairs(parts) do
    lists[i] = edited(part.entries, function(entry)
      for _, axis in ipairs(axes) do
        entry[axis] = entry[axis] + shape[axis]
      end
    end)
    for _, axis in ipairs(axes) do
      shape[axis] = shape[axis] + part.shape[axis]
    end
  end
  return summed(lists), shape
end

function algebra.stack(lists, axis)
  return summed(array.list(#lists, function(place)
    return edited(lists[place + 1], function(entry)
      table.insert(entry, axis, place)
    end)
  end))
end

return algebra
