local T = require("tensorops")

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

return memory
