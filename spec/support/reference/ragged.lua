-- Padding, on nested Lua lists whose innermost items are the bytes of a step.
local array = require("spec.support.array")

local ragged = {}

function ragged.offsets(lengths)
  local offsets = { 0 }
  for i, length in ipairs(lengths) do
    offsets[i + 1] = offsets[i] + length
  end
  return offsets
end

function ragged.group(items, lengths)
  local groups, start = {}, 0
  for i, length in ipairs(lengths) do
    groups[i] = array.list(length, function(position)
      return items[start + position + 1]
    end)
    start = start + length
  end
  return groups
end

function ragged.nest(values, levels, step_bytes)
  local items = array.list(values.shape[1], function(step)
    return values.bytes:sub(step * step_bytes + 1, (step + 1) * step_bytes)
  end)
  for level = #levels, 1, -1 do
    items = ragged.group(items, levels[level])
  end
  return items
end

local function padded_length(sequences, level, options)
  local length = type(options.length) == "table" and options.length[level] or options.length
  if not length then
    length = 0
    for _, sequence in ipairs(sequences) do
      length = math.max(length, #sequence)
    end
  end
  local multiple = options.multiple_of or 1
  return math.ceil(length / multiple) * multiple
end

-- Gives each slot, which holds a sequence or false, `length` slots for its items.
local function expand(slots, length, options)
  local expanded, items, lengths = {}, {}, {}
  for _, sequence in ipairs(slots) do
    local kept = sequence and math.min(#sequence, length) or 0
    local skipped = sequence and options.keep == "last" and #sequence - kept or 0
    local before = options.side == "left" and length - kept or 0
    for slot = 1, length do
      local item = slot > before and slot <= before + kept and sequence[skipped + slot - before]
      expanded[#expanded + 1] = item
      items[#items + 1] = item or nil
    end
    lengths[#lengths + 1] = sequence and kept or nil
  end
  return expanded, items, lengths
end

local function swap_first_axes(slots, shape)
  local swapped, run = {}, array.product(shape, 3)
  for time = 0, shape[2] - 1 do
    for batch = 0, shape[1] - 1 do
      for i = 1, run do
        swapped[#swapped + 1] = slots[(batch * shape[2] + time) * run + i]
      end
    end
  end
  return swapped, { shape[2], shape[1], unpack(shape, 3) }
end

-- Pads every level. `levels` lists the lengths of each; `filler` is the bytes of a padding step.
-- Gives the arrays `padded`, `mask` and `kept` (the steps that stay), and the `lengths` by level.
function ragged.pad(values, levels, filler, options)
  local items = ragged.nest(values, levels, #filler)
  local slots, shape, lengths = items, { #items }, {}
  for level = 1, #levels do
    shape[level + 1] = padded_length(items, level, options)
    slots, items, lengths[level] = expand(slots, shape[level + 1], options)
  end
  if options.layout == "time" then
    slots, shape = swap_first_axes(slots, shape)
  end

  local steps, flags = {}, {}
  for i, slot in ipairs(slots) do
    steps[i], flags[i] = slot or filler, slot and 1 or 0
  end
  local step_shape = { unpack(values.shape, 2) }
  return {
    padded = array.new(values.dtype, array.joined(shape, step_shape), table.concat(steps)),
    mask = array.of(flags, "bool", shape),
    kept = array.new(values.dtype, array.joined({ #items }, step_shape), table.concat(items)),
    lengths = lengths,
  }
end

return ragged
