-- What `tensorops info` reports.
local call = require("tensorops.call")
local native = require("tensorops.native")
local results = require("tensorops.results")
local version = require("tensorops.version")

local C = native.C

---@return string
local function info()
  local lines = {}
  local function add(name, text)
    lines[#lines + 1] = ("%-10s %s\n"):format(name, text)
  end
  add("tensorops", version)
  add("Lua", jit.version)
  add("threads", C.tops_threads())

  local count, description = native.ctype("int[1]")(), native.ctype("const char *[1]")()
  local no_cuda = call.attempt(C.tops_cuda_device_count, count)
  for device = C.TOPS_CPU, count[0] - 1 do
    local problem = call.attempt(C.tops_device_description, device, description)
    add(results.device(device), problem or native.string(description[0]))
  end
  if no_cuda then
    add("cuda", (no_cuda:gsub("^cuda is ", "")))
  end
  return table.concat(lines)
end

return info
