-- Runs the statements of one prompt, wherever their lines come from.
local Scope = require("tensorops.prompt.scope")
local T = require("tensorops")
local helpers = require("tensorops.prompt.helpers")
local report = require("tensorops.prompt.report")
local show = require("tensorops.prompt.show")
local tokens = require("tensorops.prompt.tokens")

---@class tensorops.Session
---@field scope tensorops.Scope
local Session = {}
Session.__index = Session

---@return tensorops.Session
function Session.new()
  local scope = Scope.new({ T = T, help = helpers.help, time = helpers.time })
  return setmetatable({ scope = scope }, Session)
end

---Keeps the first of a statement's values, and prints them all.
---@private
---@param is_quiet boolean
---@param ... any
function Session:take(is_quiet, ...)
  if select("#", ...) == 1 and rawequal(..., helpers.help) then
    helpers.help()
  elseif select("#", ...) > 0 then
    self.scope:set("_", (...))
    io.stdout:write(is_quiet and "" or show(...) .. "\n")
  end
end

---Runs a chunk, and gives the report of its error if it raises one.
---@param source string
---@param chunk_name string
---@return string? report
function Session:run(source, chunk_name)
  local chunk, problem = self.scope:compile(source, chunk_name)
  if not chunk then
    return problem
  end
  local list = tokens.read(source)
  local word = source:match("^return%s+(%a+)[%s()]*$")
  if (word == "exit" or word == "quit") and self.scope:variables()[word] == nil then
    return "Ctrl-D or os.exit() leaves"
  end
  return report.attempt(function()
    self:take(#list > 0 and list[#list].kind == ";", chunk())
  end)
end

---Answers `?topic`. The topic is an expression, which is not run, or else a name in the reference.
---@param topic string
---@return string? report
function Session:explain(topic)
  return report.attempt(function()
    if topic == "" then
      return helpers.help()
    end
    local list = tokens.read(topic)
    local known = require("tensorops.prompt.guess").expression(list, #list, self.scope:variables())
    local is_object = type(known.value) == "function" or type(known.value) == "table"
    helpers.help(
      known.entry and known.entry.name or known.type or is_object and known.value or topic
    )
  end)
end

return Session
