-- The picture of a sparse tensor: where its entries are.
local T = require("tensorops.namespace")
local grid = require("tensorops.pictures.grid")
local numbers = require("tensorops.pictures.numbers")
local pieces = require("tensorops.pieces")

---Gives the rows, if there are any, and the columns of a range of entries.
---@alias tensorops.Places fun(start: integer, stop: integer, scratch: tensorops.Scratch): any, any

---@param s tensorops.Sparse
---@return tensorops.Places
---@return integer sparse_dim
local function coo_places(s)
  local indices = s.indices
  local rows, columns = #indices > 1 and indices[#indices - 2], indices[#indices - 1]
  return function(start, stop, scratch)
    return rows and scratch(rows:rows(start, stop)), scratch(columns:rows(start, stop))
  end,
    #indices
end

---The row of each of a range of entries, which is how many rows end at it or before.
---@param ends tensorops.Tensor Of all the rows.
---@param start integer
---@param stop integer
---@return tensorops.Tensor
local function rows_of(ends, start, stop)
  local first, last = ends:searchsorted(start + 1), ends:searchsorted(stop)
  local ended = T.zeros({ stop - start }, { dtype = "int64", device = ends.device })
  ended[0] = first
  -- Any number of empty rows may end among these entries.
  pieces.each(first, last, pieces.length(#ends), function(from, to, scratch)
    local places = scratch(scratch(ends:rows(from, to)) - start)
    ended = scratch(ended) + scratch(places:bincount(#ended))
  end)
  local rows = ended:cumsum()
  ended:free()
  return rows
end

---@param s tensorops.Sparse
---@return tensorops.Places
---@return integer sparse_dim
local function csr_places(s)
  -- These offsets run on through a batch, where `crows` starts again.
  local ends, columns = s:to_ragged():offsets(s.ndim - 2):rows(1), s.cols
  return function(start, stop, scratch)
    local rows = scratch(rows_of(ends, start, stop))
    if s.ndim == 3 then
      rows = scratch(rows % s.shape[2])
    end
    return rows, scratch(columns:rows(start, stop))
  end,
    s.ndim
end

---The cell of an axis that each id lies in.
---@param ids tensorops.Tensor
---@param axis tensorops.GridAxis
---@param scratch tensorops.Scratch
---@return tensorops.Tensor
local function cells_of(ids, axis, scratch)
  local cells = scratch(scratch(ids:astype("int64")):floordiv(axis.step))
  -- A size above 2^53 may have been rounded down.
  return axis.size < 2 ^ 53 and cells or scratch(cells:minimum(axis.count - 1))
end

---Counts the entries in each cell, on their device.
---@param s tensorops.Sparse
---@param places tensorops.Places
---@param rows tensorops.GridAxis
---@param columns tensorops.GridAxis
---@return integer[]
local function count_entries(s, places, rows, columns)
  local counts = T.zeros(rows.count * columns.count, { dtype = "int64", device = s.device })
  pieces.each(0, s.nnz, pieces.length(s.nnz), function(start, stop, scratch)
    local row_ids, column_ids = places(start, stop, scratch)
    local cells = cells_of(column_ids, columns, scratch)
    if row_ids then
      cells = scratch(scratch(cells_of(row_ids, rows, scratch) * columns.count) + cells)
    end
    counts = scratch(counts) + scratch(cells:bincount(#counts))
  end)
  return counts:to_table()
end

---Shades the cells by the logarithm of their counts, so that a lone entry shows beside a crowd.
---@param picture tensorops.GridPicture
---@param counts integer[]
local function add_shades(picture, counts)
  local least, most = math.huge, 0
  for _, count in ipairs(counts) do
    least, most = count > 0 and math.min(least, count) or least, math.max(most, count)
  end
  local function shade(count)
    return least < most and math.log(count / least) / math.log(most / least) or 0
  end
  for i, count in ipairs(counts) do
    picture.shades[i] = count > 0 and shade(count)
  end
  if least == most then
    picture.keys = { { shade = 0, text = numbers.counted(most, "entry", "entries") } }
  elseif least < most then
    local count = least
    picture.scale = {}
    while count < most do
      table.insert(picture.scale, { at = shade(count), text = numbers.brief(count) })
      count = numbers.round_step(count + 1)
    end
    table.insert(picture.scale, { at = 1, text = numbers.grouped(most) })
  end
end

---@param s tensorops.Sparse
---@param room tensorops.Room
---@param options { labels: tensorops.LabelList[] }
---@return tensorops.Picture
local function pattern(s, room, options)
  local places, sparse_dim = (s.format == "coo" and coo_places or csr_places)(s)
  local shape = { unpack(s.shape, math.max(sparse_dim - 1, 1), sparse_dim) }
  if shape[1] == 0 or shape[2] == 0 then
    return { kind = "blank", notes = { "It has no elements." } }
  end
  local rows, columns, notes = grid.axes(shape, room, options.labels[1])

  local block = grid.block(rows, columns, "places")
  if sparse_dim > 2 then
    local note = "The matrices of axes %d and %d are laid over each other."
    notes[#notes + 1] = note:format(sparse_dim - 2, sparse_dim - 1)
  end
  if sparse_dim < s.ndim then
    notes[#notes + 1] = ("An entry is a dense slice, from axis %d on."):format(sparse_dim)
  end
  notes[#notes + 1] = block and ("A cell counts the entries in %s."):format(block)
  ---@type tensorops.GridPicture
  local picture = {
    kind = "grid",
    notes = notes,
    rows = rows,
    columns = columns,
    palette = "counts",
    shades = {},
    keys = {},
  }
  add_shades(picture, count_entries(s, places, rows, columns))
  return picture
end

return pattern
