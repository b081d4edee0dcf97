-- What one of two Lua states does. They start each round together, on numbers of their own.
local T = require("tensorops")
local generate = require("spec.programs.generate")
local report = require("spec.programs.report")

return function(meet, device, first, rounds)
  local size = 300000 + first
  for seed = tonumber(first), first + rounds - 1 do
    local chain = generate.program(seed)
    meet()
    -- Large enough for the pools, and for each state to have a team of threads.
    local ids, ones = T.arange(size, { device = device }), T.ones({ 96, 96 }, { device = device })
    assert(T.concat({ ids, ids }):sum() == size * (size - 1), "a wrong sum")
    assert((ones * seed):matmul(ones):sum() == 96 ^ 3 * seed, "a wrong product")
    local _, message = pcall(ids.take, ids, { 0, size + seed })
    assert(tostring(message):find(size + seed), "a wrong error")
    local script = report.failure(chain, device, {})
    assert(not script, script)
  end
  package.loaded.alive = T.ones({ size }, { device = device })
  io.write(rounds .. " rounds\n")
end
