-- Brings a tensor's elements into Lua.
local call = require("tensorops.call")
local dtypes = require("tensorops.dtypes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local nested = require("tensorops.nested")
local results = require("tensorops.results")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

local new_table = require("table.new")

local C = native.C

local elements = {}

---The element at a row-major position.
---@param handle any
---@param position integer
---@return tensorops.Scalar
function elements.get(handle, position)
  call.checked(C.tops_tensor_get, handle, position, scalar.receiver)
  if C.tops_tensor_dtype(handle) == C.TOPS_BOOL then
    return scalar.received() ~= 0
  end
  return scalar.received()
end

local integers, doubles = native.ctype("const int64_t *"), native.ctype("const double *")

local function read_boolean(data, position)
  return data[position] ~= 0
end

local function read_integer(data, position)
  return scalar.from_int64(data[position])
end

local READERS = {
  [C.TOPS_INT64] = read_integer,
  [C.TOPS_FLOAT64] = native.read_double,
  [C.TOPS_COMPLEX128] = scalar.read_complex,
}

---@param shape integer[]
local function check_fits_tables(shape)
  local count = 1
  for _, size in ipairs(shape) do
    count = count * tonumber(size)
    if count > nested.MOST_ITEMS then
      local message = "%s is too large for Lua tables, which take up to 2^27 items; take some rows"
      entry.fail(message, words.shape(shape))
    end
  end
end

---All the elements, as nested tables; the one element of a tensor without axes.
---@param x tensorops.Tensor
---@return any
function elements.to_table(x)
  local handle = tensor.handle(x)
  local shape, dtype =
    results.shape(C.tops_tensor_shape(handle)), tonumber(C.tops_tensor_dtype(handle))
  check_fits_tables(shape)
  local wide = dtypes.widest[dtype]
  local on_host = tensor.make(C.tops_tensor_to, handle, C.TOPS_CPU)
  local widened = dtype == wide and on_host
    or tensor.make(C.tops_tensor_astype, tensor.handle(on_host), wide)
  local address = C.tops_tensor_data(tensor.handle(widened))
  local data = native.cast(wide == C.TOPS_INT64 and integers or doubles, address)
  local read = dtype == C.TOPS_BOOL and read_boolean or READERS[wide]

  local function build(axis, row)
    local size = shape[axis]
    local list, first = new_table(size, 0), row * size - 1
    if axis == #shape then
      for i = 1, size do
        list[i] = read(data, first + i)
      end
    else
      for i = 1, size do
        list[i] = build(axis + 1, first + i)
      end
    end
    return list
  end
  local result = #shape > 0 and build(1, 0) or read(data, 0)
  on_host:free()
  widened:free()
  return result
end

return elements
