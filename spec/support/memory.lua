local T = require("tensorops")

local memory = {}

-- The bytes in use once everything that was dropped is collected; on all devices by default.
function memory.settled(device)
  collectgarbage()
  local used = 0
  for _, name in ipairs(device and { device } or T.devices()) do
    used = used + T.memory(name).used
  end
  return used
end

return memory
