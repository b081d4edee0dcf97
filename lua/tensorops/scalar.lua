-- Single numbers on their way between Lua and C.
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local native = require("tensorops.native")

local C, istype = native.C, native.istype

local scalar = {}

---A number as Lua holds it: an `int64_t` or `complex` cdata where a Lua number will not do.
---@alias tensorops.Scalar number|boolean|ffi.cdata*

local int64, uint64 = native.ctype("int64_t"), native.ctype("uint64_t")
local complex64, complex128 = native.ctype("complex float"), native.ctype("complex double")
local c_scalar = native.ctype("tops_scalar")

---What sort of number a value is, or nil if it is none.
---@param value any
---@return "real"|"boolean"|"integer"|"complex"|nil
function scalar.sort_of(value)
  if type(value) == "number" then
    return "real"
  elseif type(value) == "boolean" then
    return "boolean"
  elseif istype(int64, value) or (istype(uint64, value) and int64(value) >= 0) then
    return "integer"
  end
  return (istype(complex128, value) or istype(complex64, value)) and "complex" or nil
end

---Whether a value is a whole number that int64 holds.
---@param value any
---@return boolean
function scalar.is_whole(value)
  if type(value) == "number" then
    return value == math.floor(value) and value >= -2 ^ 63 and value < 2 ^ 63
  end
  return scalar.sort_of(value) == "integer"
end

---An int64 as a Lua number if that is exact, and otherwise as it is.
---@param integer any
---@return integer
function scalar.from_int64(integer)
  local number = tonumber(integer) --[[@as integer]]
  return number < 2 ^ 63 and int64(number) == integer and number or integer
end

---Reads a pair of doubles.
---@param doubles any
---@param position integer Counts pairs.
---@return ffi.cdata*
function scalar.read_complex(doubles, position)
  local real = native.read_double(doubles, 2 * position)
  return complex128(real, native.read_double(doubles, 2 * position + 1))
end

---A value as a `tops_scalar`.
---@param value any
---@param name string
---@return any
function scalar.to_c(value, name)
  local sort = scalar.sort_of(value)
  if sort == "real" then
    return c_scalar(C.TOPS_SCALAR_REAL, 0, value)
  elseif sort == "complex" then
    return c_scalar(C.TOPS_SCALAR_COMPLEX, 0, value.re, value.im)
  elseif not sort then
    entry.fail("%s must be a number or a boolean, got %s", name, class.phrase(value))
  end
  return c_scalar(C.TOPS_SCALAR_INTEGER, value == true and 1 or value or 0)
end

local received = c_scalar()
local parts = native.cast(
  "const double *",
  native.cast("const char *", received) + native.offsetof(c_scalar, "real")
)

---Where C writes a number for `scalar.received` to read.
scalar.receiver = received

---The number last written to `scalar.receiver`.
---@return tensorops.Scalar
function scalar.received()
  if received.kind == C.TOPS_SCALAR_INTEGER then
    return scalar.from_int64(received.integer)
  elseif received.kind == C.TOPS_SCALAR_REAL then
    return native.read_double(parts, 0)
  end
  return scalar.read_complex(parts, 0)
end

return scalar
