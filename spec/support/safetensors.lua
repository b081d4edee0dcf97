-- Writes safetensors files from the format's description, with no help from the library.
local array = require("spec.support.array")

local safetensors = {}

local CODES = { uint8 = "U8", int32 = "I32", int64 = "I64", float32 = "F32", float64 = "F64" }

function safetensors.file(header, data)
  return array.of({ #header }, "int64").bytes .. header .. (data or "")
end

function safetensors.entry(name, code, shape, first, last)
  local template = '"%s":{"dtype":"%s","shape":[%s],"data_offsets":[%d,%d]}'
  return template:format(name, code, table.concat(shape, ","), first, last)
end

-- A store whose value is the JSON text `node`, if any, over a table of arrays by name.
function safetensors.store(node, arrays, version)
  local value = node and ',"tensorops.value":"' .. node:gsub('["\\]', "\\%0") .. '"' or ""
  local entries = { ('"__metadata__":{"tensorops.version":"%s"%s}'):format(version or 1, value) }
  local data = ""
  for name, a in pairs(arrays or {}) do
    entries[#entries + 1] =
      safetensors.entry(name, CODES[a.dtype], a.shape, #data, #data + #a.bytes)
    data = data .. a.bytes
  end
  return safetensors.file("{" .. table.concat(entries, ",") .. "}", data)
end

return safetensors
