-- Runs the tensorops command, which must end well and report nothing, and gives what it printed.
local assert = require("luassert")
local run = require("spec.support.command")

return function(arguments)
  local result = run(arguments)
  assert.same({ 0, "" }, { result.status, result.err })
  return result.out
end
