-- Turns a failing program into a short script that fails in the same op.
local generate = require("spec.programs.generate")
local judge = require("spec.programs.judge")

local report = { TALLY = "%d programs of %d steps ran, and %d failed\n" }

local SMALL_BUDGETS, TRIES = { 2, 8, 40 }, 60
local COMPLEX = 'local complex = require("ffi").typeof("complex")\n'

-- The steps as a script. With a fault, it ends by asserting what the model expects.
function report.script(chain, steps, device, fault)
  local body = {}
  for i, step in ipairs(steps) do
    body[i] = "local " .. step.code
  end
  if fault and fault.error then
    body[#body + 1] = "-- raises: " .. tostring(fault.error):gsub("%c", " ")
  elseif fault then
    local found = tostring(fault.found):gsub("%c", " ")
    body[#body + 1] = ("assert(%s) -- found %s"):format(fault.claim, found)
  end
  local text = table.concat(body, "\n")
  local lists = ('local lists = require("spec.programs.generate").%s.lists\n'):format(chain.origin)
  return ('local T, device = require("tensorops"), %q\n'):format(device)
    .. (text:find("complex(", 1, true) and COMPLEX or "")
    .. (text:find("lists[", 1, true) and lists or "")
    .. text
    .. "\n"
end

-- A step, and those that its operands come from.
local function needed_by(last, steps)
  local wanted, kept = {}, {}
  for i = #steps, 1, -1 do
    local is_needed = steps[i] == last
    for _, result in ipairs(steps[i].results) do
      is_needed = is_needed or wanted[result.variable]
    end
    if is_needed then
      table.insert(kept, 1, steps[i])
      for variable in steps[i].code:gmatch("v%d+") do
        wanted[variable] = true
      end
    end
  end
  return kept
end

local function without_idle_steps(chain, device, fault)
  local steps = needed_by(fault.step, chain.steps)
  local again = judge(steps, chain.lists, device)
  return report.script(chain, again and steps or chain.steps, device, again or fault)
end

-- The same op alone on small operands, if that fails too.
local function smallest_call(op, device)
  for _, budget in ipairs(SMALL_BUDGETS) do
    for seed = 1, TRIES do
      local chain = generate.call(op, seed, budget)
      local fault = judge(chain.steps, chain.lists, device)
      if fault and fault.step.op == op then
        return without_idle_steps(chain, device, fault)
      end
    end
  end
end

-- Runs a program, and gives nil or a script that repeats its failure. For an op in the set
-- `reported`, which grows, the script is only a heading.
function report.failure(chain, device, reported)
  local fault = judge(chain.steps, chain.lists, device)
  if not fault then
    return nil
  end
  local op = fault.step.op
  local heading = ("-- %s fails in %s on %s\n"):format(chain.origin, op, device)
  if reported[op] then
    return heading
  end
  reported[op] = true
  local script, smaller = without_idle_steps(chain, device, fault), smallest_call(op, device)
  if smaller and (#smaller < #script or script:find("lists[", 1, true)) then
    script = smaller
  end
  return heading .. script
end

return report
