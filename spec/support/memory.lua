local T = require("tensorops")
local call = require("tensorops.call")

local memory = {}

-- The bytes in use on a device, or on all of them.
function memory.used(device)
  local used = 0
  for _, name in ipairs(device and { device } or T.devices()) do
    used = used + T.memory(name).used
  end
  return used
end

-- The same, once everything that was dropped is collected. Compiled code keeps the closures that it
-- calls, and so their values. The last op's operands may outlast one round.
function memory.settled(device)
  jit.flush()
  collectgarbage()
  memory.used(device)
  collectgarbage()
  return memory.used(device)
end

-- The most bytes that a function has in use at once, beyond those before it, as seen after each
-- call into the library. The library's own peak cannot be started again.
function memory.most_taken(device, run)
  local before, most = memory.settled(device), 0
  local attempt, is_looking = call.attempt, false
  function call.attempt(...)
    local message = attempt(...)
    if not is_looking then
      is_looking = true
      most = math.max(most, T.memory(device).used - before)
      is_looking = false
    end
    return message
  end
  local succeeded, problem = pcall(run)
  call.attempt = attempt
  assert(succeeded, problem)
  return most
end

return memory
