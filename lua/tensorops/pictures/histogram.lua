-- The picture of a ragged, or of strings: how many have each length.
local T = require("tensorops.namespace")
local args = require("tensorops.args")
local numbers = require("tensorops.pictures.numbers")
local pieces = require("tensorops.pieces")

local histogram = {}

---@class tensorops.Bar
---@field from integer The least length that it counts.
---@field to integer The most.
---@field count integer

---@class tensorops.BarsPicture: tensorops.Picture
---@field bars tensorops.Bar[]
---@field counted string What is counted, such as "sequences".

---Lengths that can be gone through, and what is known of them.
---@class tensorops.Lengths
---@field each fun(visit: fun(lengths: tensorops.Tensor, scratch: tensorops.Scratch))
---@field count integer
---@field least integer
---@field most integer
---@field total integer
---@field noun string What has a length.
---@field unit string What a length counts.

---Bars from one length on, with their counts, which are found on the device.
---@param lengths tensorops.Lengths
---@param from integer
---@param after fun(from: integer): integer Where the next bar starts.
---@return tensorops.Bar[]
local function count_bars(lengths, from, after)
  local bars, lasts = {}, {}
  while from <= lengths.most do
    local to = after(from) - 1
    bars[#bars + 1], lasts[#bars + 1] = { from = from, to = to, count = 0 }, to
    from = after(from)
  end
  lengths.each(function(piece, scratch)
    local edges = scratch(T.tensor(lasts, { dtype = "float64", device = piece.device }))
    local counts = scratch(scratch(edges:searchsorted(piece)):bincount(#bars))
    for i, count in ipairs(counts:to_table()) do
      bars[i].count = bars[i].count + count
    end
  end)
  return bars
end

---@param lengths tensorops.Lengths
---@param room tensorops.Room
---@return tensorops.Picture
local function describe(lengths, room)
  if lengths.count == 0 then
    return { kind = "blank", notes = { ("It has no %ss."):format(lengths.noun) } }
  end
  local least, most = lengths.least, lengths.most
  local notes = {
    ("%s of %s%s, %s on average."):format(
      numbers.counted(lengths.count, lengths.noun),
      least < most and numbers.grouped(least) .. " to " or "",
      numbers.counted(most, lengths.unit),
      numbers.rounded(lengths.total / lengths.count, 3)
    ),
  }
  local width = numbers.round_step(math.max((most - least) / (room.bars - 1), 1))
  local bars = count_bars(lengths, least - least % width, function(from)
    return from + width
  end)
  -- A long tail would leave most of the lengths in the first bar.
  if width > 1 and bars[1].count > lengths.count / 2 and most > 8 * least then
    local first = least > 0 and 2 ^ (select(2, math.frexp(least)) - 1) or 0
    bars = count_bars(lengths, first, function(from)
      return math.max(2 * from, 1)
    end)
    notes[2] = "Each bar spans twice the lengths of the one before."
  end
  return { kind = "bars", notes = notes, bars = bars, counted = lengths.noun .. "s" }
end

---@param r tensorops.Ragged
---@param room tensorops.Room
---@param options { level?: integer }
---@return tensorops.Picture
function histogram.of_ragged(r, room, options)
  local level = args.int(options.level, "level", 0)
  local offsets = r:offsets(level)
  local least, most = pieces.length_range(offsets)
  return describe({
    each = function(visit)
      pieces.of_lengths(offsets, visit)
    end,
    count = #offsets - 1,
    least = tonumber(least) --[[@as integer]],
    most = tonumber(most) --[[@as integer]],
    total = tonumber(offsets[#offsets - 1]) --[[@as integer]],
    noun = r.levels > 1 and ("level-%d sequence"):format(level) or "sequence",
    unit = level < r.levels - 1 and "sequence" or "step",
  }, room)
end

---@param s tensorops.Strings
---@param room tensorops.Room
---@return tensorops.Picture
function histogram.of_strings(s, room)
  local lengths = s:lengths()
  return describe({
    each = function(visit)
      pieces.of_rows(lengths, visit)
    end,
    count = #s,
    least = #s > 0 and lengths:min() or 0,
    most = #s > 0 and lengths:max() or 0,
    total = lengths:sum(),
    noun = "string",
    unit = "character",
  }, room)
end

return histogram
