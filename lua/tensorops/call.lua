-- Calls the C functions that can fail.
local collector = require("tensorops.collector")
local entry = require("tensorops.entry")
local native = require("tensorops.native")

local C = native.C

local call = {
  ---Set while C may call Lua, which would be a panic from compiled code.
  may_call_back = false,
}

local failure = native.ctype("tops_error")()

---Gives its other arguments and then `last`. Spelled out because LuaJIT does not compile `unpack`.
---@param last any
---@param ... any
---@return any ...
function call.append(last, ...)
  local count = select("#", ...)
  local a, b, c, d, e, f, g, h, i = ...
  -- stylua: ignore
  if count == 0 then return last
  elseif count == 1 then return a, last
  elseif count == 2 then return a, b, last
  elseif count == 3 then return a, b, c, last
  elseif count == 4 then return a, b, c, d, last
  elseif count == 5 then return a, b, c, d, e, last
  elseif count == 6 then return a, b, c, d, e, f, last
  elseif count == 7 then return a, b, c, d, e, f, g, last
  elseif count == 8 then return a, b, c, d, e, f, g, h, last
  end
  return a, b, c, d, e, f, g, h, i, last
end

---@param c_function any
---@return function
local function interpreted(c_function)
  return function(...)
    return (c_function(...))
  end
end
jit.off(interpreted, true)

---Calls a function with all its arguments but the error, and gives the message if it fails.
---@param c_function any
---@param ... any
---@return string?
function call.attempt(c_function, ...)
  collector.step()
  if call.may_call_back then
    c_function = interpreted(c_function)
  end
  local status = c_function(call.append(failure, ...))
  if status == C.TOPS_OUT_OF_MEMORY then
    collector.collect()
    C.tops_exchange_settle(true, failure)
    status = c_function(call.append(failure, ...))
  end
  return status ~= C.TOPS_OK and native.string(failure.message) or nil
end

---The same, but raises the failure.
---@param c_function any
---@param ... any
function call.checked(c_function, ...)
  local message = call.attempt(c_function, ...)
  if message then
    entry.fail(message)
  end
end

return call
