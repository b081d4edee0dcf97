-- The prompt: reads statements from a terminal or a pipe, runs them, and prints their values.
local Session = require("tensorops.prompt.session")
local Statement = require("tensorops.prompt.statement")
local screen = require("tensorops.screen")

---Where the lines come from, and what becomes of a failure.
---@class tensorops.PromptInput
---@field chunk_name fun(): string For the statement that starts with the next line.
---@field read fun(earlier: string[]): string|false|nil false after Ctrl-C, and nil at the end.
---@field goes_on fun(statement: tensorops.Statement): boolean Whether to read on without compiling.
---@field run fun(text: string, job: fun(): string?) Runs a job, and shows the report that it gives.
---@field status fun(): integer

---What a line such as `?T.concat` or `T.concat?` asks about.
---@param line string
---@return string?
local function topic_of(line)
  return line:match("^%s*%?%s*(.-)%s*$") or line:match("^%s*([%w_.:]+)%?%s*$")
end

---Reads and runs one statement.
---@param input tensorops.PromptInput
---@param session tensorops.Session
---@return boolean has_more
local function take_statement(input, session)
  local statement = Statement.new(input.chunk_name())
  local topic, source, problem
  repeat
    local line = input.read(statement.lines)
    if line == false or line == nil and #statement.lines == 0 then
      return line == false
    elseif line then
      topic = #statement.lines == 0 and topic_of(line)
      statement:add(line)
    end
    if not (topic or line and input.goes_on(statement)) then
      source, problem = statement:source(line == nil)
    end
  until topic or source or problem

  input.run(statement:text(), function()
    if topic then
      return session:explain(topic)
    end
    return problem or session:run(source --[[@as string]], statement.chunk_name)
  end)
  return true
end

---@return integer status
local function run()
  local session = Session.new()
  local open = screen.is_terminal(screen.STDIN) and require("tensorops.prompt.keyboard")
    or require("tensorops.prompt.pipe")
  local input = open(session.scope)
  while take_statement(input, session) do
    io.stdout:flush()
  end
  return input.status()
end

return run
