-- Choosing, joining and packing sequences that are plain nested lists.
local array = require("spec.support.array")

local sequences = {}

local function slice(list, first, last)
  return table.move(list, first, last, 1, {})
end

-- Replaces each of a level's sequences, in order, with change(sequence).
local function at_level(nested, level, change)
  return array.list(#nested, function(i)
    return level == 0 and change(nested[i + 1]) or at_level(nested[i + 1], level - 1, change)
  end)
end

-- Joins lists along an axis, from 0.
function sequences.concat(parts, axis)
  if axis > 0 then
    return array.list(#parts[1], function(i)
      local pieces = array.list(#parts, function(part)
        return parts[part + 1][i + 1]
      end)
      return sequences.concat(pieces, axis - 1)
    end)
  end
  local joined = {}
  for _, part in ipairs(parts) do
    table.move(part, 1, #part, #joined + 1, joined)
  end
  return joined
end

-- Gives the steps, and the lengths of each level.
function sequences.flatten(nested, levels)
  local lengths = {}
  for level = 1, levels do
    lengths[level] = array.list(#nested, function(i)
      return #nested[i + 1]
    end)
    nested = sequences.concat(nested, 0)
  end
  return nested, lengths
end

function sequences.take(nested, ids)
  return array.list(#ids, function(i)
    return nested[ids[i + 1] + 1]
  end)
end

function sequences.truncate(nested, length, keep, level)
  return at_level(nested, level, function(sequence)
    local kept = math.min(#sequence, length)
    return keep == "last" and slice(sequence, #sequence - kept + 1, #sequence)
      or slice(sequence, 1, kept)
  end)
end

-- `mask` has a 0 or a 1 for each step.
function sequences.compress(nested, levels, mask)
  local seen = 0
  return at_level(nested, levels - 1, function(sequence)
    local kept = {}
    for _, step in ipairs(sequence) do
      seen = seen + 1
      kept[#kept + 1] = mask[seen] == 1 and step or nil
    end
    return kept
  end)
end

-- The steps are strings, and a window is the string of its steps.
function sequences.windows(nested, levels, size, stride)
  return at_level(nested, levels - 1, function(sequence)
    local windows = {}
    for first = 1, #sequence - size + 1, stride do
      windows[#windows + 1] = table.concat(sequence, "", first, first + size - 1)
    end
    return windows
  end)
end

-- The ids, from 0, of the sequences in each row, by trying every row for each.
function sequences.best_fit(lengths, capacity)
  local order, rows, room = {}, {}, {}
  for i, length in ipairs(lengths) do
    order[#order + 1] = length > 0 and i or nil
  end
  table.sort(order, function(a, b)
    return lengths[a] > lengths[b] or lengths[a] == lengths[b] and a < b
  end)
  for _, i in ipairs(order) do
    local best = #rows + 1
    for row = 1, #rows do
      if room[row] >= lengths[i] and room[row] < (room[best] or math.huge) then
        best = row
      end
    end
    rows[best], room[best] = rows[best] or {}, (room[best] or capacity) - lengths[i]
    table.insert(rows[best], i - 1)
  end
  return rows
end

return sequences
