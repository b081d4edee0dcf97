-- Sums up each block of a matrix, on its device and a piece at a time.
local T = require("tensorops.namespace")
local pieces = require("tensorops.pieces")

---@class tensorops.Block
---@field least number NaN if it holds one.
---@field most number
---@field mean number

---Adds some elements to the blocks of one band of rows.
---@param band tensorops.Block[]
---@param piece tensorops.Tensor `[rows, columns]`.
---@param offsets integer[] Where each block starts among those columns, and where the last ends.
---@param shares number One over the elements of a whole block.
---@param scratch tensorops.Scratch
local function add_piece(band, piece, offsets, shares, scratch)
  if piece.dtype:find("complex") then
    piece = scratch(piece:abs())
  end
  local function by_block(by_column, reduce, empty)
    local ragged = T.ragged.from_offsets(scratch(scratch(by_column):astype("float64")), offsets)
    return scratch(scratch(ragged)[reduce](ragged, { empty = empty })):to_table()
  end
  -- Scaling first keeps a sum of the largest numbers finite.
  local scaled = scratch(scratch(piece:astype("float64")) * shares)
  local sums = by_block(scaled:sum(0), "sum", 0)
  local least = by_block(piece:min(0), "min", math.huge)
  local most = by_block(piece:max(0), "max", -math.huge)
  for i, block in ipairs(band) do
    block.mean = block.mean + sums[i]
    block.most = math.max(block.most, most[i])
    if least[i] < block.least or least[i] ~= least[i] then
      block.least = least[i]
    end
  end
end

---The blocks of a range of rows.
---@param x tensorops.Tensor
---@param top integer
---@param bottom integer
---@param columns tensorops.GridAxis
---@return tensorops.Block[]
local function band_of(x, top, bottom, columns)
  local band, length = {}, pieces.length(x:size())
  for i = 1, columns.count do
    band[i] = { least = math.huge, most = -math.huge, mean = 0 }
  end
  local shares = 1 / ((bottom - top) * columns.step)
  -- A piece is some whole rows or a part of one, and so a view.
  pieces.each(top, bottom, math.ceil(length / columns.size), function(first, last, keep)
    local rows = keep(keep(x:rows(first, last)):reshape(-1))
    pieces.each(0, columns.size, length, function(start, stop, scratch)
      local run = scratch(rows:rows(start, #rows - columns.size + stop))
      local offsets = {}
      for i = 0, columns.count do
        offsets[i + 1] = math.max(start, math.min(i * columns.step, stop)) - start
      end
      add_piece(band, scratch(run:reshape({ last - first, -1 })), offsets, shares, scratch)
    end)
  end)
  local narrowest = columns.size - (columns.count - 1) * columns.step
  band[#band].mean = band[#band].mean * (columns.step / narrowest)
  return band
end

---@param x tensorops.Tensor A matrix.
---@param rows tensorops.GridAxis
---@param columns tensorops.GridAxis
---@return tensorops.Block[] blocks Row by row.
local function blocks_of(x, rows, columns)
  local blocks = {}
  for top = 0, rows.size - 1, rows.step do
    for _, block in ipairs(band_of(x, top, math.min(top + rows.step, rows.size), columns)) do
      blocks[#blocks + 1] = block
    end
  end
  return blocks
end

return blocks_of
