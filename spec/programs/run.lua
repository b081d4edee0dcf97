-- Runs the programs of a range of seeds, and prints a script for each op that fails.
local USAGE = "usage: bin/tensorops spec/programs/run.lua DEVICE FIRST LAST [PROCESSES [SECONDS]]"

local folder = require("spec.support.folder")
local generate = require("spec.programs.generate")
local report = require("spec.programs.report")

local device, first, last = arg[1], tonumber(arg[2] or ""), tonumber(arg[3] or "")
local processes, seconds = tonumber(arg[4] or 1), tonumber(arg[5] or math.huge)
if not (first and last and processes and seconds) or processes < 1 then
  io.stderr:write(USAGE, "\n")
  os.exit(2)
end

local TALLY = "%d programs of %d steps ran, and %d failed"

-- Notes each seed in a file before it runs, so that a crash can be traced to it.
local function work(note_path)
  local note, deadline = assert(io.open(note_path, "w")), os.time() + seconds
  local programs, steps, failed, reported = 0, 0, 0, {}
  -- With its usual limits, the compiler keeps throwing its work away.
  jit.opt.start("maxtrace=20000", "maxmcode=65536", "sizemcode=4096")
  note:setvbuf("no")
  io.stdout:setvbuf("no")
  for seed = first, last, processes do
    note:seek("set")
    note:write(seed .. " ")
    local chain = generate.program(seed)
    local script = report.failure(chain, device, reported)
    io.write(script or "")
    programs, steps, failed = programs + 1, steps + #chain.steps, failed + (script and 1 or 0)
    if os.time() >= deadline then
      break
    end
  end
  print(TALLY:format(programs, steps, failed))
end

local function start_worker(offset)
  local note_path = os.tmpname()
  local words =
    { "bin/tensorops", arg[0], device, first + offset, last, processes, seconds, note_path }
  for i, word in ipairs(words) do
    words[i] = folder.quote(tostring(word))
  end
  return { pipe = assert(io.popen(table.concat(words, " "))), note_path = note_path }
end

-- Prints a worker's scripts, and gives its counts of programs, steps and failures.
local function finish_worker(worker)
  local out = worker.pipe:read("*a")
  worker.pipe:close()
  local seed = tonumber(folder.read(worker.note_path))
  os.remove(worker.note_path)
  local scripts, programs, steps, failed =
    out:match("^(.-)" .. TALLY:gsub("%%d", "(%%d+)") .. "\n$")
  io.write(scripts or out)
  if scripts then
    return { programs, steps, failed }
  end
  local chain = generate.program(assert(seed, "a process did not start"))
  io.write("-- a process died in ", chain.origin, "\n", report.script(chain, chain.steps, device))
  return { 0, 0, 1 }
end

if arg[6] then
  return work(arg[6])
end

local workers, totals = {}, { 0, 0, 0 }
for offset = 0, processes - 1 do
  workers[offset + 1] = start_worker(offset)
end
for _, worker in ipairs(workers) do
  for i, count in ipairs(finish_worker(worker)) do
    totals[i] = totals[i] + count
  end
end
print(TALLY:format(unpack(totals)))
os.exit(totals[3] == 0 and 0 or 1)
