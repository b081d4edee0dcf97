-- Calls, like those of valid.lua, that send a value out through DLPack or Arrow and take it back.
local C = require("tensorops.native").C
local T = require("tensorops")
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local collector = require("tensorops.collector")
local ffi = require("ffi")

-- Only what it takes to let go of each, by the two specifications.
ffi.cdef([[
  struct DLManagedTensorVersioned { int64_t before[2]; void (*deleter)(void *); };
  struct DLManagedTensor { int64_t before[7]; void (*deleter)(void *); };
  struct ArrowSchema { int64_t before[7]; void (*release)(void *); void *context; };
  struct ArrowArray { int64_t before[8]; void (*release)(void *); void *context; };
]])

-- Each gives the value that came back, or nil and a message.
local function through_dlpack(struct, export, import)
  return function(x)
    local sent, back = ffi.new(struct .. " *[1]"), classes.tensor.slots(1)
    local message = call.attempt(export, x[collector.HANDLE], sent)
    if message then
      return nil, message
    end
    message = call.attempt(import, sent[0], back)
    if message then
      sent[0].deleter(sent[0])
      return nil, message
    end
    return classes.tensor.adopt(back[0])
  end
end

local function through_arrow(value)
  local field = T.type(value):lower()
  local sent = ffi.new("tops_column", { [field] = value[collector.HANDLE] })
  local schema, array = ffi.new("struct ArrowSchema"), ffi.new("struct ArrowArray")
  local source, back = ffi.new("tops_arrow *[1]"), ffi.new("tops_column")
  local message = call.attempt(C.tops_column_to_arrow, sent, schema, array)
    or call.attempt(C.tops_arrow_from_array, schema, array, source)
    or call.attempt(C.tops_arrow_column, source[0], 0, back)
  C.tops_release(source[0])
  for _, struct in ipairs({ schema, array }) do
    if struct.release ~= nil then
      struct.release(struct)
    end
  end
  return not message and classes[field].adopt(ffi.cast("void *", back[field])) or nil, message
end

local calls = {}

local function add(route, round_trip, names)
  local function op(value)
    local back, message = round_trip(value)
    return back or error(route .. ": " .. message, 2)
  end
  for name in names:gmatch("%S+") do
    local function prepare(scope)
      return op, { scope[name] }
    end
    table.insert(calls, { text = name .. " through " .. route, key = route, prepare = prepare })
  end
end

local versioned = through_dlpack(
  "struct DLManagedTensorVersioned",
  C.tops_tensor_to_dlpack,
  C.tops_tensor_from_dlpack
)
local legacy = through_dlpack(
  "struct DLManagedTensor",
  C.tops_tensor_to_legacy_dlpack,
  C.tops_tensor_from_legacy_dlpack
)
add("DLPack", versioned, "x bounds")
add("legacy DLPack", legacy, "x bounds")
add("Arrow", through_arrow, "cube mask nest words")

return calls
