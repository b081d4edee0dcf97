-- Checks arguments and gives them as C takes them. The FFI alone would cut 2.9 to 2.
local class = require("tensorops.class")
local dtypes = require("tensorops.dtypes")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local scalar = require("tensorops.scalar")
local words = require("tensorops.words")

local C, fail, phrase = native.C, entry.fail, class.phrase

local args = {}

---"cpu", "cuda", or a CUDA device by its number, such as "cuda:1".
---@alias tensorops.Device "cpu"|"cuda"|string
---The size of each axis. One number stands for one axis.
---@alias tensorops.Shape integer[]|integer
---An axis, from 0, by position or as an option. A negative one counts from the last.
---@alias tensorops.Axis integer|{ axis: integer }
---The dtype of the offsets and ids in a structure: by default int32 while they fit.
---@alias tensorops.IndexDtype "int32"|"int64"

local c_int, c_shape = native.ctype("int[1]"), native.ctype("tops_shape")
local int_array, int64_array = native.ctype("int[?]"), native.ctype("int64_t[?]")
local INT64_BYTES = 8

---A whole number within int64. Here and below, `default` stands in for nil.
---@param value any
---@param name string
---@param default? integer
---@return integer
function args.integer(value, name, default)
  if value == nil and default then
    return default
  elseif not scalar.is_whole(value) then
    local is_huge = type(value) == "number" and math.abs(value) >= 2 ^ 63
    fail(
      "%s must be a whole number%s, got %s",
      name,
      is_huge and " under 2^63" or "",
      phrase(value)
    )
  end
  return type(value) == "number" and value or scalar.from_int64(value)
end

---A whole number that is not negative.
---@param value any
---@param name string
---@param default? integer
---@return integer
function args.count(value, name, default)
  value = args.integer(value, name, default)
  if value < 0 then
    fail("%s must not be negative, got %s", name, words.number(value))
  end
  return value
end

---A whole number within a C `int`, such as an axis or a level.
---@param value any
---@param name string
---@param default? integer
---@return integer
function args.int(value, name, default)
  value = args.integer(value, name, default)
  if value <= -2 ^ 31 or value >= 2 ^ 31 then
    fail("%s %s is out of range", name, words.number(value))
  end
  return value
end

---A whole number that is 1 or more.
---@param value any
---@param name string
---@param default? integer
---@return integer
function args.positive(value, name, default)
  if value ~= nil and args.integer(value, name) < 1 then
    fail("%s must be at least 1, got %s", name, words.number(value))
  end
  return args.integer(value, name, default)
end

---The ends of a range, of which the second may be left out.
---@param start any
---@param stop any
---@param length integer
---@return integer start
---@return integer stop
function args.range(start, stop, length)
  return args.integer(start, "start"), args.integer(stop, "stop", length)
end

---A pointer to a count, or NULL for nil.
---@param value any
---@param name string
---@return any
function args.optional_count(value, name)
  return value ~= nil and int64_array(1, args.count(value, name)) or nil
end

---A boolean, nil being false.
---@param value any
---@param name string
---@return boolean
function args.boolean(value, name)
  if value ~= nil and type(value) ~= "boolean" then
    fail("%s must be true or false, got %s", name, phrase(value))
  end
  return value == true
end

---@param value any
---@param name string
---@return string
function args.string(value, name)
  if type(value) ~= "string" then
    fail("%s must be a string, got %s", name, phrase(value))
  end
  return value
end

---What one of a few names stands for.
---@generic V
---@param value any
---@param name string
---@param choices table<string, V>
---@param default? V
---@return V
function args.choice(value, name, choices, default)
  if value == nil and default then
    return default
  elseif choices[value] == nil then
    local known = words.keys(choices)
    local hint = words.hint(value, known)
    fail("%s must be %s, got %s%s", name, words.alternatives(known), phrase(value), hint)
  end
  return choices[value]
end

---A key that shows a table to be no plain list, or nil. It looks only where such keys turn up.
---@param list table
---@return any
function args.stray_key(list)
  local count = #list
  local key = rawget(list, 0) ~= nil and 0 or next(list, count > 0 and count or nil)
  while type(key) == "number" and key >= 1 and key <= count do
    key = next(list, key)
  end
  return key
end

---A table with the keys 1 to n.
---@param value any
---@param name string
---@return any[]
function args.list(value, name)
  if type(value) ~= "table" then
    fail("%s must be a list, got %s", name, phrase(value))
  end
  local key = args.stray_key(value)
  if key ~= nil then
    fail("%s must be a list that counts from 1 without gaps, but has the key %s", name, phrase(key))
  end
  return value
end

---A list of whole numbers, as an `int64_t` array and its length.
---@param value any
---@param name string
---@return any, integer
function args.integers(value, name)
  local count = #args.list(value, name)
  local array = int64_array(count)
  for i = 1, count do
    local item = value[i]
    array[i - 1] = scalar.is_whole(item) and item or args.integer(item, ("%s[%d]"):format(name, i))
  end
  return array, count
end

---A list of axes, as an `int` array and its length; or NULL for nil.
---@param value any
---@return any, integer
function args.axes(value)
  if value == nil then
    return nil, 0
  end
  local axes = int_array(#args.list(value, "axes"))
  for i = 1, #value do
    axes[i - 1] = args.int(value[i], "axis")
  end
  return axes, #value
end

---A shape, as a `tops_shape`.
---@param value any
---@return any
function args.shape(value)
  if type(value) ~= "table" then
    if not scalar.sort_of(value) then
      fail("shape must be a list of sizes, such as {2, 3}, got %s", phrase(value))
    end
    value = { args.integer(value, "shape") }
  end
  local sizes, ndim = args.integers(value, "shape")
  if ndim > C.TOPS_MAX_AXES then
    fail("shape has %d axes, but the most is %d", ndim, C.TOPS_MAX_AXES)
  end
  local shape = c_shape()
  shape.ndim = ndim
  native.copy(shape.sizes, sizes, ndim * INT64_BYTES)
  return shape
end

---@param value any
---@param default? integer
---@return integer
function args.dtype(value, default)
  return args.choice(value, "dtype", dtypes.codes, default)
end

---@param value any
---@return integer?
function args.optional_dtype(value)
  return value ~= nil and args.dtype(value) or nil
end

local INDEX_DTYPES = { int32 = C.TOPS_INDEX_INT32, int64 = C.TOPS_INDEX_INT64 }

---@param value any
---@return integer
function args.index_dtype(value)
  return args.choice(value, "index_dtype", INDEX_DTYPES, C.TOPS_INDEX_DEFAULT)
end

local ENDS = { first = C.TOPS_KEEP_FIRST, last = C.TOPS_KEEP_LAST }

---Which end of a sequence stays, as a `tops_keep`.
---@param value any
---@param default integer
---@return integer
function args.keep(value, default)
  return args.choice(value, "keep", ENDS, default)
end

---A device, as a `tops_device`.
---@param value any
---@param default? integer
---@return integer
function args.device(value, default)
  if value == nil and default then
    return default
  elseif value == "cpu" or value == "cuda" then
    return value == "cpu" and C.TOPS_CPU or 0
  end
  local ordinal = type(value) == "string" and tonumber(value:match("^cuda:(%d+)$"))
  if not ordinal then
    fail('device must be "cpu", "cuda" or a numbered one such as "cuda:1", got %s', phrase(value))
  end
  return args.int(ordinal, "device")
end

local NO_OPTIONS = {}

---@param list string[]
---@param item any
---@return boolean
local function contains(list, item)
  for i = 1, #list do
    if list[i] == item then
      return true
    end
  end
  return false
end

---A table of options, not to be changed, with only known keys. A dtype's name stands for `{dtype}`.
---@param options any
---@param known string[]
---@return table<string, any>
function args.options(options, known)
  if options == nil then
    return NO_OPTIONS
  elseif type(options) == "string" and contains(known, "dtype") then
    return { dtype = options }
  elseif type(options) ~= "table" then
    fail(
      "options must be a table that names %s, got %s",
      words.alternatives(known),
      phrase(options)
    )
  end
  for key in each_key(options) do
    if type(key) ~= "string" then
      fail(
        "options go by name (%s), but one has the key %s",
        words.alternatives(known),
        phrase(key)
      )
    elseif not contains(known, key) then
      fail("unknown option %s; %s", words.quote(key), words.suggestion(key, known))
    end
  end
  return options
end

local DTYPE_AND_DEVICE = { "dtype", "device" }

---The dtype and the device that a constructor's options ask for; and the options.
---@param options any
---@param default_dtype integer
---@param known? string[]
---@return integer dtype
---@return integer device
---@return table<string, any> options
function args.dtype_and_device(options, default_dtype, known)
  if type(options) == "number" then
    fail("too many arguments; a shape or options go in one table, such as {2, 3}")
  end
  options = args.options(options, known or DTYPE_AND_DEVICE)
  return args.dtype(options.dtype, default_dtype), args.device(options.device, C.TOPS_CPU), options
end

---Sorts out an argument that goes by position or among the options, as in `f(1, {keep = k})` and
---`f({axis = 1, keep = k})`.
---@param name string Its name, which is among `known`.
---@param value any
---@param options any
---@param known string[]
---@return any value
---@return table<string, any> options
function args.positional(name, value, options, known)
  local is_options = type(value) == "table" and value[1] == nil
    or type(value) == "string" and contains(known, "dtype")
  if is_options and options == nil then
    value, options = nil, value
  end
  options = args.options(options, known)
  if value == nil then
    return options[name], options
  elseif options[name] ~= nil then
    fail("%s is given twice, by position and as an option", name)
  end
  return value, options
end

local AXIS_ALONE = { "axis" }

---An axis, 0 by default, given by position or as an option; and the options.
---@param axis any
---@param options? any
---@param known? string[]
---@return integer axis
---@return table<string, any> options
function args.axis(axis, options, known)
  axis, options = args.positional("axis", axis, options, known or AXIS_ALONE)
  return args.int(axis, "axis", 0), options
end

---An axis, given by position or as the only option, or nil.
---@param axis any
---@return integer?
function args.optional_axis(axis)
  axis = args.positional("axis", axis, nil, AXIS_ALONE)
  return axis ~= nil and args.int(axis, "axis") or nil
end

---`args.optional_axis` for a C function to which NULL means no axis.
---@param axis any
---@return any
function args.axis_pointer(axis)
  axis = args.optional_axis(axis)
  return axis and c_int(axis)
end

return args
