-- Builds a call's arguments from what Python sends: first the values that share its memory, one by
-- one, and then a string of tags that places those and the scalars in lists and tables.
local T = require("tensorops")
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local collector = require("tensorops.collector")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local words = require("tensorops.words")

local C, cast, strings = native.C, native.cast, classes.strings

local arguments = {}

local source = class.define("ArrowSource", "tops_arrow")
local pointer, c_column = native.ctype("void *"), native.ctype("tops_column")
local int64, complex = native.ctype("int64_t"), native.ctype("complex")

local values, scalars = {}, {}

---Lets go of whatever has been sent.
function arguments.clear()
  values, scalars = {}, {}
end

local function push(value)
  values[#values + 1] = value
end

local function pop()
  return table.remove(values)
end

---@param ... number|string|boolean
function arguments.add_scalars(...)
  table.move({ ... }, 1, select("#", ...), #scalars + 1, scalars)
end

---Owns the DLPack tensor unless it fails.
---@param address integer
---@param is_versioned boolean
function arguments.add_tensor(address, is_versioned)
  local import = is_versioned and C.tops_tensor_from_dlpack or C.tops_tensor_from_legacy_dlpack
  push(classes.tensor.make(import, cast(pointer, address)))
end

local function read_column(handle, position)
  local column = c_column()
  call.checked(C.tops_arrow_column, handle, position, column)
  local value = column.tensor ~= nil and classes.tensor.adopt(cast(pointer, column.tensor))
    or column.strings ~= nil and strings.adopt(cast(pointer, column.strings))
    or classes.ragged.adopt(cast(pointer, column.ragged))
  return value, native.string(column.name.bytes, column.name.size)
end

local function read_table(handle)
  local columns = {}
  for position = 0, tonumber(C.tops_arrow_width(handle)) - 1 do
    local column, name = read_column(handle, position)
    if columns[name] then
      entry.fail("two columns are named %s", words.quote(name))
    end
    columns[name] = column
  end
  return columns
end

---Takes the address of an Arrow stream, or those of a schema and an array.
---@param first integer
---@param array? integer
function arguments.add_arrow(first, array)
  local taken = array
      and source.make(C.tops_arrow_from_array, cast(pointer, first), cast(pointer, array))
    or source.make(C.tops_arrow_from_stream, cast(pointer, first))
  local handle = taken[collector.HANDLE]
  push(C.tops_arrow_is_table(handle) and read_table(handle) or (read_column(handle, 0)))
  collector.release(taken)
end

---Makes Strings of the last scalars.
---@param count integer
function arguments.join_strings(count)
  local list = {}
  for i = count, 1, -1 do
    list[i] = table.remove(scalars)
  end
  push(T.strings(list))
end

---Makes a Ragged of the last two tensors: its values, and its offsets.
function arguments.join_ragged()
  local offsets = pop()
  push(T.ragged.from_offsets(pop(), offsets))
end

---Makes a Sparse of the last tensors, which came in the order of its constructor's arguments.
---@param is_csr boolean
---@param ... integer The shape.
function arguments.join_sparse(is_csr, ...)
  local entries, ids = pop(), pop()
  push(is_csr and T.sparse.csr(pop(), ids, entries, { ... }) or T.sparse.coo(ids, entries, { ... }))
end

local tags, next_tag, next_value, next_scalar

local function scalar()
  next_scalar = next_scalar + 1
  return scalars[next_scalar]
end

---How to read what each tag stands for.
---@type table<string, fun(): any>
local READERS = { s = scalar }

local function read()
  next_tag = next_tag + 1
  return READERS[tags:sub(next_tag, next_tag)]()
end

function READERS.v()
  next_value = next_value + 1
  return values[next_value]
end

function READERS.n()
  return nil
end

function READERS.i()
  return int64(scalar()) * 2 ^ 32 + scalar()
end

function READERS.c()
  return complex(scalar(), scalar())
end

function READERS.l()
  local list = {}
  for i = 1, scalar() do
    list[i] = read()
  end
  return list
end

function READERS.d()
  local fields = {}
  for _ = 1, scalar() do
    local key = scalar()
    fields[key] = read()
  end
  return fields
end

---Gives the list that the tags describe.
---@param given string
---@return any[]
function arguments.build(given)
  tags, next_tag, next_value, next_scalar = given, 0, 0, 0
  return read()
end

return arguments
