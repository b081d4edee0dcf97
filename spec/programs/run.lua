-- Runs the programs of a range of seeds, and prints a script for each op that fails.
-- Processes take turns on a GPU, which costs them at every wait. The threads of one do not.
local USAGE = [=[
usage: bin/tensorops spec/programs/run.lua DEVICE FIRST LAST [PROCESSES[xTHREADS] [SECONDS]]
]=]

local folder = require("spec.support.folder")
local generate = require("spec.programs.generate")
local on_threads = require("spec.support.on_threads")
local report = require("spec.programs.report")

local device, first, last = arg[1], tonumber(arg[2] or ""), tonumber(arg[3] or "")
local processes, threads = (arg[4] or "1"):match("^([1-9]%d*)x?(%d*)$")
local seconds = tonumber(arg[5] or math.huge)
processes, threads = tonumber(processes), tonumber(threads) or 1
if not (first and last and processes and seconds) or threads < 1 then
  io.stderr:write(USAGE)
  os.exit(2)
end

local function work(notes)
  local calls, stride = {}, processes * threads
  for i = 1, threads do
    local note_path = notes .. "/" .. i
    calls[i] = { "spec.programs.work", device, first + i - 1, last, stride, seconds, note_path }
  end
  on_threads(calls)
end

local function start_worker(offset)
  local notes, layout = folder.make(), processes .. "x" .. threads
  local words = { "bin/tensorops", arg[0], device, first + offset, last, layout, seconds, notes }
  for i, word in ipairs(words) do
    words[i] = folder.quote(tostring(word))
  end
  return { pipe = assert(io.popen(table.concat(words, " ") .. " || echo died")), notes = notes }
end

-- Prints the programs that a process was in when it died.
local function print_suspects(notes)
  print("-- a process died")
  for i = 1, threads do
    local _, note = pcall(folder.read, notes .. "/" .. i)
    if tonumber(note) then
      local chain = generate.program(tonumber(note))
      io.write("-- it was in ", chain.origin, "\n", report.script(chain, chain.steps, device))
    end
  end
end

-- Prints a worker's scripts, and adds its counts of programs, steps and failures to the totals.
local function finish_worker(worker, totals)
  local out, deaths = worker.pipe:read("*a"):gsub("died\n$", "")
  worker.pipe:close()
  local scripts = out:gsub(report.TALLY:gsub("%%d", "(%%d+)"), function(...)
    for i, count in ipairs({ ... }) do
      totals[i] = totals[i] + count
    end
    return ""
  end)
  io.write(scripts)
  if deaths > 0 then
    print_suspects(worker.notes)
    totals[3] = totals[3] + 1
  end
  folder.remove(worker.notes)
end

if arg[6] then
  return work(arg[6])
end

local workers, totals = {}, { 0, 0, 0 }
for i = 1, processes do
  workers[i] = start_worker((i - 1) * threads)
end
for _, worker in ipairs(workers) do
  finish_worker(worker, totals)
end
io.write(report.TALLY:format(unpack(totals)))
os.exit(totals[3] == 0 and 0 or 1)
