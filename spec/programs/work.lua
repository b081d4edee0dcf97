-- One thread of run.lua. It prints a script for each op that fails, and then its counts.
local generate = require("spec.programs.generate")
local report = require("spec.programs.report")

-- Notes each seed in a file before it runs, so that a crash can be traced to it.
return function(_, device, first, last, stride, seconds, note_path)
  local note, deadline = assert(io.open(note_path, "w")), os.time() + seconds
  local programs, steps, failed, reported = 0, 0, 0, {}
  -- With its usual limits, the compiler keeps throwing its work away.
  jit.opt.start("maxtrace=20000", "maxmcode=65536", "sizemcode=4096")
  note:setvbuf("no")
  for seed = tonumber(first), tonumber(last), tonumber(stride) do
    note:seek("set")
    note:write(seed .. " ")
    local chain = generate.program(seed)
    local script = report.failure(chain, device, reported)
    io.write(script or "")
    io.flush()
    programs, steps, failed = programs + 1, steps + #chain.steps, failed + (script and 1 or 0)
    if os.time() >= deadline then
      break
    end
  end
  io.write(report.TALLY:format(programs, steps, failed))
  io.flush()
  note:close()
  os.remove(note_path)
end
