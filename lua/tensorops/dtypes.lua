-- The dtypes, as the library names them.
local native = require("tensorops.native")

local C = native.C

---@alias tensorops.IntegerDtype "int8"|"uint8"|"int16"|"int32"|"int64"
---@alias tensorops.FloatDtype "float16"|"bfloat16"|"float32"|"float64"
---@alias tensorops.ComplexDtype "complex64"|"complex128"
---The type of the elements.
---@alias tensorops.Dtype "bool"|tensorops.IntegerDtype|tensorops.FloatDtype|tensorops.ComplexDtype

local dtypes = {
  ---@type table<string, integer>
  codes = {},
  ---@type table<integer, tensorops.Dtype>
  names = {},
  ---The widest dtype of each one's family, through which its elements pass to and from Lua.
  ---@type table<integer, integer>
  widest = {},
}

for code = C.TOPS_BOOL, C.TOPS_COMPLEX128 do
  local name = native.string(C.tops_dtype_name(code))
  dtypes.codes[name], dtypes.names[code] = code, name
  dtypes.widest[code] = name:find("complex") and C.TOPS_COMPLEX128
    or name:find("float") and C.TOPS_FLOAT64
    or C.TOPS_INT64
end

return dtypes
