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

-- The same, once everything that was dropped is collected.
function memory.settled(device)
  collectgarbage()
  return memory.used(device)
end

return memory
