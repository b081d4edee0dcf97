-- Sparse formats, from lists of entries. An entry is its coordinates, with a field `value`.
local array = require("spec.support.array")

local sparse = {}

-- The bytes of each floating number in a dtype: the last of them holds the sign.
sparse.FLOAT_BYTES =
  { float16 = 2, bfloat16 = 2, float32 = 4, float64 = 8, complex64 = 4, complex128 = 8 }

local function is_zero(bytes, dtype)
  local float_bytes = sparse.FLOAT_BYTES[dtype]
  for i = 1, #bytes do
    local byte = bytes:byte(i)
    if byte ~= 0 and not (byte == 128 and float_bytes and i % float_bytes == 0) then
      return false
    end
  end
  return true
end

local function slice_bytes(dtype, shape, sparse_dim)
  return array.product(shape, sparse_dim + 1) * array.ELEMENT_BYTES[dtype]
end

-- The slices of an array that are not all zero, in order, with their bytes as values.
function sparse.entries(a, sparse_dim)
  local entries, width = {}, slice_bytes(a.dtype, a.shape, sparse_dim)
  for position = 0, array.product(a.shape, 1, sparse_dim) - 1 do
    local bytes = a.bytes:sub(position * width + 1, (position + 1) * width)
    if not is_zero(bytes, a.dtype) then
      local entry, rest = { value = bytes }, position
      for axis = sparse_dim, 1, -1 do
        entry[axis], rest = rest % a.shape[axis], math.floor(rest / a.shape[axis])
      end
      entries[#entries + 1] = entry
    end
  end
  return entries
end

function sparse.flat_position(entry, shape, axes)
  local position = 0
  for axis = 1, axes do
    position = position * shape[axis] + entry[axis]
  end
  return position
end

function sparse.to_dense(entries, dtype, shape, sparse_dim)
  local zeros = ("\0"):rep(slice_bytes(dtype, shape, sparse_dim))
  local slices = array.repeated(array.product(shape, 1, sparse_dim), zeros)
  for _, entry in ipairs(entries) do
    slices[sparse.flat_position(entry, shape, sparse_dim) + 1] = entry.value
  end
  return array.new(dtype, shape, table.concat(slices))
end

local function precedes(a, b)
  for axis = 1, #a do
    if a[axis] ~= b[axis] then
      return a[axis] < b[axis]
    end
  end
  return false
end

-- Sorts the entries, folding the values of each cell with combine(earlier, later).
function sparse.canonical(entries, combine)
  local cells, merged = {}, {}
  for _, entry in ipairs(entries) do
    local key = ("%.0f,"):rep(#entry):format(unpack(entry))
    if cells[key] then
      cells[key].value = combine(cells[key].value, entry.value)
    else
      cells[key] = { value = entry.value, unpack(entry) }
      merged[#merged + 1] = cells[key]
    end
  end
  table.sort(merged, precedes)
  return merged
end

-- One field of every entry: an axis counted from 1, or "value".
function sparse.column(entries, field)
  return array.list(#entries, function(i)
    return entries[i + 1][field]
  end)
end

function sparse.indices(entries, sparse_dim, index_dtype)
  local ids = array.list(sparse_dim * #entries, function(i)
    return entries[i % #entries + 1][math.floor(i / #entries) + 1]
  end)
  return array.of(ids, index_dtype, { sparse_dim, #entries })
end

-- For entries whose values are bytes.
function sparse.values(entries, dtype, dense_shape)
  local bytes = table.concat(sparse.column(entries, "value"))
  return array.new(dtype, array.joined({ #entries }, dense_shape or {}), bytes)
end

-- For a shape of [rows, columns] or [batches, rows, columns].
function sparse.crows(entries, shape, index_dtype)
  local batches, rows = array.product(shape, 1, #shape - 2), shape[#shape - 1]
  local counts = array.repeated(batches * rows, 0)
  for _, entry in ipairs(entries) do
    local row = sparse.flat_position(entry, shape, #shape - 1) + 1
    counts[row] = counts[row] + 1
  end
  local crows = {}
  for batch = 0, batches - 1 do
    crows[#crows + 1] = 0
    for row = 1, rows do
      crows[#crows + 1] = crows[#crows] + counts[batch * rows + row]
    end
  end
  return array.of(crows, index_dtype, #shape == 3 and { batches, rows + 1 } or nil)
end

return sparse
