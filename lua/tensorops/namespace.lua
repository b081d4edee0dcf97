-- The table to which each module adds its functions. init.lua hands out a public copy.

---Trees, sparse tensors and padded batches, on the CPU and on CUDA devices.
---```lua
---T.version:match("^%d+%.%d+%.%d+$") ~= nil --> true
---```
---@class tensorops
---@field version string The library's version, as "major.minor.patch".
local T = { version = require("tensorops.version") }

return T
