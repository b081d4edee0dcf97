-- Makes a call as a script would, and finds what is wrong with an error that it raised.
local C = require("tensorops.native").C
local call = require("tensorops.call")
local collector = require("tensorops.collector")

local outcome = {}

-- The calls that give something else the second time, or change how others run.
local UNREPEATABLE = { memory = true, data = true, free = true, set_threads = true }

function outcome.repeatable(calls)
  local kept = {}
  for _, one in ipairs(calls) do
    kept[#kept + 1] = not UNREPEATABLE[one.key] and one or nil
  end
  return kept
end

local ITERATORS = { each = true, batches = true, chunks = true }

local function perform(name, op, arguments)
  local results = { op(unpack(arguments, 1, table.maxn(arguments))) }
  if ITERATORS[name] then
    local iterator = table.remove(results)
    for first, second in iterator do
      results[#results + 1] = { first, second }
    end
  end
  return results
end

-- Gives the list of results, with an iterator run to its end; or nil and the error.
function outcome.of(name, op, arguments)
  local worked, results = pcall(perform, name, op, arguments)
  if worked then
    return results
  end
  return nil, tostring(results)
end

-- The words of Lua's own errors and the FFI's, and of a value that was printed raw.
local RAW = {
  "attempt to",
  "bad argument",
  "cannot convert '",
  "not enough memory",
  "overflow$",
  "%.lua:%d",
  "0x%x%x%x",
  "[%z\1-\31]",
}

-- `name` is a pattern, or nil where the error need name no op.
function outcome.fault_in(message, name)
  local after_line = message:match("^[^:]*outcome%.lua:%d+: (.*)")
    or message:match("^script:1: (.*)")
  local text = after_line and after_line:match(name and "^" .. name .. ": (.+)$" or ".+")
  if not text then
    return "is not at the caller's line, under the op's name"
  end
  if text:find("cuBLAS failed") or text:find("CUDA failed") then
    return "is the device's own"
  end
  for _, pattern in ipairs(RAW) do
    if text:find(pattern) then
      return "is raw"
    end
  end
end

-- The bytes of all values on all devices, with their headers, once the dropped ones are gone.
function outcome.bytes_held()
  collectgarbage() -- a pointer from `data` keeps its tensor for one round
  collector.collect()
  for _ = 1, 2 do -- what was borrowed goes back first, and then what was lent
    call.checked(C.tops_exchange_settle, true)
  end
  return tonumber(C.tops_bytes_held())
end

return outcome
