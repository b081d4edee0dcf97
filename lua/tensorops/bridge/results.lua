-- Describes a call's results to Python as a string of tags and a list of scalars. Python then asks
-- for each value that shares memory by its number, so that nothing is exported and left unclaimed.
local call = require("tensorops.call")
local class = require("tensorops.class")
local collector = require("tensorops.collector")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local native = require("tensorops.native")

local C, cast, istype = native.C, native.cast, native.istype

local results = {}

local DEEPEST = 100
-- `unpack` gives no more than about twice this.
local SCALARS_AT_ONCE = 4000

local pointer, address_of = native.ctype("void *"), native.ctype("uintptr_t")
local int64, uint64 = native.ctype("int64_t"), native.ctype("uint64_t")
local complex, c_column = native.ctype("complex"), native.ctype("tops_column")
local versioned = native.ctype("struct DLManagedTensorVersioned *[1]")()
local legacy = native.ctype("struct DLManagedTensor *[1]")()

local tags, scalars, values, path = {}, {}, {}, {}
---@type "numpy"|"torch"|"arrow"
local output

---Lets go of the last call's results.
function results.clear()
  tags, scalars, values, path = {}, {}, {}, {}
end

local function emit(tag, first, second)
  tags[#tags + 1] = tag
  scalars[#scalars + 1] = first
  scalars[#scalars + 1] = second
end

local function refuse(message, ...)
  local place = path[1] == 1 and "the result" or "result " .. path[1]
  for depth = 2, #path do
    place = ("%s[%s]"):format(place, class.phrase(path[depth]))
  end
  entry.fail("%s %s", place, message:format(...))
end

local function hold(value)
  values[#values + 1] = value
  return #values
end

local write

local function write_column(value, dtype)
  if dtype == "bfloat16" or dtype:find("complex") then
    refuse("is %s, which Arrow lacks; convert it with :astype()", dtype)
  end
  emit("a", hold(value))
end

---@type table<string, fun(value: any)>
local WRITERS = {}

function WRITERS.Tensor(x)
  if output == "arrow" and x.ndim == 0 then
    return write(x:item())
  elseif output == "arrow" then
    return write_column(x, x.dtype)
  end
  local device = C.tops_tensor_device(x[collector.HANDLE])
  if output == "numpy" and C.tops_tensor_dtype(x[collector.HANDLE]) == C.TOPS_BFLOAT16 then
    refuse("is bfloat16, which NumPy lacks; convert it with :astype()")
  elseif output == "numpy" and device ~= C.TOPS_CPU then
    x, device = x:to("cpu"), C.TOPS_CPU
  end
  emit("t", hold(x), device)
end

function WRITERS.Ragged(r)
  if output == "arrow" then
    return write_column(r, r.values.dtype)
  elseif output == "torch" and r.levels > 1 then
    refuse("has %d levels, but a jagged tensor has one; pad it, or return its parts", r.levels)
  end
  emit("r")
  if output == "torch" then
    write(#r > 0 and r:lengths():max() or 0)
  else
    write(r.levels)
  end
  write(r.values)
  for level = r.levels - 1, 0, -1 do
    write(r:offsets(level))
  end
end

function WRITERS.Strings(s)
  if output == "arrow" then
    return write_column(s, "string")
  end
  emit("w", #s)
  table.move(s:to_table(), 1, #s, #scalars + 1, scalars)
end

function WRITERS.Sparse(s)
  local is_batch = s.format == "csr" and #s.shape == 3
  if output == "arrow" then
    refuse("is a Sparse, which Arrow lacks; return its parts, or use :to_ragged()")
  elseif output == "numpy" and s.values.ndim > 1 then
    refuse("has dense axes, which SciPy's sparse arrays lack; return its indices and values")
  elseif is_batch and output == "numpy" then
    s = s:to_coo()
  elseif is_batch and s.nnz > 0 then
    local counts = s.crows:take({ s.shape[2] }, 1)
    if counts:min() ~= counts:max() then
      refuse(
        "has batches with unequal numbers of entries, which PyTorch's CSR lacks; use :to_coo()"
      )
    end
  end
  emit(s.format == "csr" and "x" or "o")
  write(s.shape)
  write(s.values)
  write(s.format == "csr" and { s.crows, s.cols } or s.indices)
end

local function write_items(container, count, keys)
  local depth = #path + 1
  if depth > DEEPEST then
    path = { path[1] }
    refuse("holds itself, or tables over %d deep", DEEPEST)
  end
  emit(keys and "d" or "l", count)
  for i = 1, count do
    local key = keys and keys[i] or i
    path[depth], scalars[#scalars + 1] = key, keys and key
    write(rawget(container, key))
  end
  path[depth] = nil
end

local function numbers_first(a, b)
  if type(a) == type(b) then
    return a < b
  end
  return type(a) == "number"
end

local function write_table(container)
  local keys, is_list, length = {}, true, #container
  for key in each_key(container) do
    if type(key) ~= "string" and type(key) ~= "number" then
      refuse("has %s as a key, where a string or a number is needed", class.phrase(key))
    end
    keys[#keys + 1] = key
    is_list = is_list and type(key) == "number" and key >= 1 and key <= length and key % 1 == 0
  end
  if is_list and #keys == length then
    return write_items(container, length)
  end
  table.sort(keys, numbers_first)
  write_items(container, #keys, keys)
end

function write(value)
  local lua_type = type(value)
  local writer = lua_type == "cdata" and WRITERS[class.name_of(value)]
  if lua_type == "number" or lua_type == "string" or lua_type == "boolean" then
    emit("s", value)
  elseif lua_type == "nil" then
    emit("n")
  elseif lua_type == "table" then
    write_table(value)
  elseif writer then
    if value[collector.HANDLE] == nil then
      refuse("was freed")
    end
    writer(value)
  elseif istype(int64, value) or istype(uint64, value) then
    emit("i", tostring(value):match("^-?%d+"))
  elseif istype(complex, value) then
    emit("c", value.re, value.im)
  else
    refuse("is %s, which Python has no value for; return tensors instead", class.phrase(value))
  end
end

---Gives the scalars from a position, as many as can go at once.
---@param first integer
---@return any ...
function results.scalars_from(first)
  return unpack(scalars, first, math.min(#scalars, first + SCALARS_AT_ONCE - 1))
end

---Describes the results, as a list.
---@param kind "numpy"|"torch"|"arrow"
---@param ... any
---@return string tags, integer scalar_count, any ... The first of the scalars.
function results.describe(kind, ...)
  output = kind
  write_items({ ... }, select("#", ...))
  return table.concat(tags), #scalars, results.scalars_from(1)
end

---Gives the address of a new DLPack tensor.
---@param number integer
---@param is_versioned boolean
---@return integer
function results.to_dlpack(number, is_versioned)
  local slot = is_versioned and versioned or legacy
  local export = is_versioned and C.tops_tensor_to_dlpack or C.tops_tensor_to_legacy_dlpack
  call.checked(export, values[number][collector.HANDLE], slot)
  return tonumber(cast(address_of, slot[0])) --[[@as integer]]
end

---Fills in the Arrow structs at two addresses.
---@param number integer
---@param schema integer
---@param array integer
function results.to_arrow(number, schema, array)
  local value = values[number]
  local column = c_column({ [assert(class.name_of(value)):lower()] = value[collector.HANDLE] })
  call.checked(C.tops_column_to_arrow, column, cast(pointer, schema), cast(pointer, array))
end

return results
