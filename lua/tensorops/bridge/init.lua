-- What the Python package calls. Only scalars and addresses pass between the two, so neither's
-- collector ever holds a value of the other's.
local arguments = require("tensorops.bridge.arguments")
local call = require("tensorops.call")
local collector = require("tensorops.collector")
local each_key = require("tensorops.each_key")
local native = require("tensorops.native")
local results = require("tensorops.bridge.results")
local scripts = require("tensorops.bridge.scripts")
local T = require("tensorops")

local C, cast = native.C, native.cast

-- The terminal belongs to the Python program.
T.set_progress(false)

local pointer, address_of = native.ctype("void *"), native.ctype("uintptr_t")
local stream_slot = native.ctype("void *[1]")()

local bridge = {
  add_scalars = arguments.add_scalars,
  add_tensor = arguments.add_tensor,
  add_arrow = arguments.add_arrow,
  join_strings = arguments.join_strings,
  join_ragged = arguments.join_ragged,
  join_sparse = arguments.join_sparse,
  load = scripts.load,
  forget = scripts.forget,
  scalars_from = results.scalars_from,
  to_dlpack = results.to_dlpack,
  to_arrow = results.to_arrow,
}

---@param seed integer
function bridge.seed(seed)
  T.seed(seed)
  math.randomseed(seed)
end

---Calls a script's function, and describes its results.
---@param id integer
---@param output "numpy"|"torch"|"arrow"
---@param count integer Of the arguments.
---@param tags string
---@param ... any The last of the scalars.
---@return any ...
function bridge.run(id, output, count, tags, ...)
  arguments.add_scalars(...)
  return results.describe(output, scripts.call(id, unpack(arguments.build(tags), 1, count)))
end

---Ends a call, however far it got.
---@param must_collect boolean
function bridge.finish(must_collect)
  arguments.clear()
  results.clear()
  -- A worker process may end without flushing what its script printed.
  io.stdout:flush()
  if must_collect then
    collector.collect()
  end
  call.checked(C.tops_exchange_settle, false)
end

---@param device integer
---@return integer address
function bridge.stream(device)
  call.checked(C.tops_stream_get, device, stream_slot)
  return tonumber(cast(address_of, stream_slot[0])) --[[@as integer]]
end

---@param device integer
---@param stream integer
function bridge.follow(device, stream)
  -- Until it waits for another, our stream may well be idle, and what it borrowed can go back.
  call.checked(C.tops_exchange_settle, false)
  call.checked(C.tops_stream_follow, device, cast(pointer, stream))
end

---@param device integer
---@param stream integer
function bridge.precede(device, stream)
  call.checked(C.tops_stream_precede, device, cast(pointer, stream))
end

function bridge.synchronize()
  call.checked(C.tops_synchronize)
end

---Each function as Python calls it: the first result says whether it worked, as `pcall`'s does.
---@type table<string, function>
local guarded = {}
for name, action in each_key(bridge) do
  guarded[name] = function(...)
    return pcall(action, ...)
  end
end

-- These run for every tensor or call, and LuaJIT compiles neither `...` nor a tail call of `pcall`.
for _, name in ipairs({ "add_tensor", "to_dlpack", "finish" }) do
  local action = bridge[name]
  guarded[name] = function(first, second)
    local succeeded, result = pcall(action, first, second)
    return succeeded, result
  end
end

return guarded
