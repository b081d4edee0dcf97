-- An array is a plain table { dtype, shape, bytes }: what specs feed to tensors and expect of them.
local T = require("tensorops")
local ffi = require("ffi")

local array = {}

-- stylua: ignore
array.DTYPES = {
  "bool", "int8", "uint8", "int16", "int32", "int64",
  "float16", "bfloat16", "float32", "float64", "complex64", "complex128",
}

-- stylua: ignore
array.ELEMENT_BYTES = {
  bool = 1, int8 = 1, uint8 = 1, int16 = 2, int32 = 4, int64 = 8,
  float16 = 2, bfloat16 = 2, float32 = 4, float64 = 8, complex64 = 8, complex128 = 16,
}

-- A dtype for each size of element: all that an op which only moves data can tell apart.
array.DTYPE_OF_EACH_SIZE = { "uint8", "float16", "float32", "int64", "complex128" }

array.INDEX_DTYPES = { "int32", "int64" }

local C_TYPES = {
  bool = "uint8_t[?]",
  int8 = "int8_t[?]",
  uint8 = "uint8_t[?]",
  int16 = "int16_t[?]",
  int32 = "int32_t[?]",
  int64 = "int64_t[?]",
  float32 = "float[?]",
  float64 = "double[?]",
}

-- The product of sizes[first] to sizes[last], by default of them all.
function array.product(sizes, first, last)
  local product = 1
  for i = first or 1, last or #sizes do
    product = product * sizes[i]
  end
  return product
end

-- A list of `count` items, each of them item(position) with positions from 0.
function array.list(count, item)
  local list = {}
  for i = 1, count do
    list[i] = item(i - 1)
  end
  return list
end

function array.repeated(count, value)
  return array.list(count, function()
    return value
  end)
end

function array.sum(list)
  local sum = 0
  for _, number in ipairs(list) do
    sum = sum + number
  end
  return sum
end

function array.new(dtype, shape, bytes)
  assert(#bytes == array.product(shape) * array.ELEMENT_BYTES[dtype], "bytes do not fit the shape")
  return { dtype = dtype, shape = shape, bytes = bytes }
end

-- From a flat list of numbers, in a dtype that C has. A vector by default.
function array.of(list, dtype, shape)
  local buffer = ffi.new(C_TYPES[dtype], #list)
  for i = 1, #list do
    buffer[i - 1] = list[i]
  end
  return array.new(dtype, shape or { #list }, ffi.string(buffer, ffi.sizeof(buffer)))
end

-- Random bits, so floats include NaNs with payloads and most int64s are over 2^53.
function array.random(random, dtype, shape)
  local count = array.product(shape) * array.ELEMENT_BYTES[dtype]
  return array.new(dtype, shape, random:bytes(count, dtype == "bool" and 1 or 255))
end

-- The sizes of one shape and then those of another.
function array.joined(first, rest)
  local list = { unpack(first) }
  for _, item in ipairs(rest) do
    list[#list + 1] = item
  end
  return list
end

function array.to_tensor(a, device)
  return T.from_bytes(a.bytes, a.shape, { dtype = a.dtype, device = device })
end

-- The same tensor as a view that starts one element into its storage.
function array.to_misaligned(a, device)
  local count = array.product(a.shape)
  local spare = ("\1"):rep(array.ELEMENT_BYTES[a.dtype])
  local storage = array.to_tensor(array.new(a.dtype, { count + 1 }, spare .. a.bytes), device)
  return storage:rows(1, count + 1):reshape(a.shape)
end

-- A tensor's elements as a string, from any device.
function array.bytes(x)
  local copy = x:to("cpu")
  local bytes = ffi.string(copy:data(), copy:size() * array.ELEMENT_BYTES[copy.dtype])
  -- Using the copy here keeps it alive while its memory is read.
  assert(copy.device == "cpu")
  return bytes
end

function array.from_tensor(x)
  return array.new(x.dtype, { unpack(x.shape) }, array.bytes(x))
end

-- A tensor's elements as a flat list of Lua numbers, for a dtype that C has.
function array.numbers(x)
  local list, count, bytes = {}, x:size(), array.bytes(x)
  local buffer = ffi.new(C_TYPES[x.dtype], count)
  ffi.copy(buffer, bytes, #bytes)
  for i = 1, count do
    list[i] = tonumber(buffer[i - 1])
  end
  return list
end

return array
