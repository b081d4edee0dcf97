-- Lets Ctrl-C stop a statement, and nothing else.
local entry = require("tensorops.entry")
local process = require("libtensorops_process")
local describe_function = require("jit.util").funcinfo

local interrupts = {}

---A compiled loop heeds no hook, so what the user writes or loads is left to the interpreter. The
---library's loops all end, and are still compiled.
---@param prototype any
local function keep_interruptible(prototype)
  if
    not entry.is_internal(describe_function(prototype) --[[@as debuginfo]])
  then
    jit.off(prototype)
  end
end

function interrupts.catch()
  process.catch_interrupts(entry.FOLDER)
  jit.attach(keep_interruptible, "bc") ---@diagnostic disable-line: undefined-field
end

---Whether Ctrl-C was pressed since the last call. Until then, it stops all of the user's code.
---@type fun(): boolean
interrupts.take = process.take_interrupt

return interrupts
