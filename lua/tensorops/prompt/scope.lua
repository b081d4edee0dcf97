-- The variables of a prompt. Each statement is a chunk of its own, so a top-level local lasts as
-- the upvalue of a small closure, its cell, to which later chunks join their own upvalues.
local each_key = require("tensorops.each_key")
local tokens = require("tensorops.prompt.tokens")
local words = require("tensorops.words")

---@class tensorops.Scope
---@field globals table<string, any>
---@field private cells table<string, function>
local Scope = {}
Scope.__index = Scope

---New globals are shared with the files that a statement loads. Lua's own are only shadowed, so
---that `table = T.load(...)` does not take `table.concat` from the library.
---@param provided table<string, any>
---@return tensorops.Scope
function Scope.new(provided)
  local standard = {}
  for name in each_key(_G) do
    standard[name] = true
  end
  local function assign(globals, name, value)
    rawset(standard[name] and globals or _G, name, value)
  end
  for name, value in each_key(provided) do
    rawset(_G, name, value)
  end
  local globals = setmetatable({}, { __index = _G, __newindex = assign })
  return setmetatable({ globals = globals, cells = {} }, Scope)
end

---The top-level locals and their values, over the globals.
---@return table<string, any>
function Scope:variables()
  local variables = {}
  for name, cell in each_key(self.cells) do
    variables[name] = select(2, debug.getupvalue(cell, 1))
  end
  return setmetatable(variables, { __index = self.globals })
end

---Sets the variable that the name now stands for.
---@param name string
---@param value any
function Scope:set(name, value)
  if self.cells[name] then
    debug.setupvalue(self.cells[name], 1, value)
  else
    self.globals[name] = value
  end
end

---@param list tensorops.Token[]
---@return table<string, true> mentioned Every name.
---@return string[] declared The names of the top-level locals.
---@return tensorops.Token? finish The top-level `return`.
local function survey(list)
  local mentioned, declared, finish = {}, {}, nil
  local depth, declaring = 0, false
  for i, token in ipairs(list) do
    if token.kind == "<name>" then
      mentioned[token.text] = true
      declared[#declared + 1] = declaring and token.text or nil
      declaring = declaring and list[i + 1] ~= nil and list[i + 1].kind == ","
    elseif depth == 0 and token.kind == "local" then
      declaring = true
    elseif depth == 0 and token.kind == "return" then
      finish = token
    end
    depth = depth + (tokens.NESTING[token.kind] or 0)
  end
  return mentioned, declared, finish
end

---Stands between a chunk and its results, since a tail call would hide the user's line.
---@param ... any
---@return any ...
local function pass(...)
  return ...
end

---Rewrites a chunk, line for line, to hand over the cells of its locals before it returns.
---@param source string
---@return string body
---@return table<string, true> mentioned
local function rewrite(source)
  local list = tokens.read(source)
  local mentioned, declared, finish = survey(list)
  local code = { finish and source:sub(1, finish.from - 1) or source }
  for i, name in ipairs(declared) do
    -- The JIT compiler takes a variable that is never assigned to for a constant.
    code[i + 1] = ("__cells.%s = function() %s = nil end"):format(name, name)
  end
  if finish then
    local last = list[#list].kind == ";" and list[#list - 1] or list[#list]
    local results = source:sub(finish.from + #finish.text, last.from + #last.text - 1)
    code[#code + 1] = "return __pass(" .. results .. ")"
  end
  return table.concat(code, " "), mentioned
end

---Compiles a chunk that sees the top-level locals, and adds its own to them if it ends well.
---@param source string It compiles by itself, and ends with a line's end.
---@param chunk_name string
---@return function? chunk
---@return string? problem
function Scope:compile(source, chunk_name)
  local body, mentioned = rewrite(source)
  local head = { "local __cells, __pass = ..." }
  for _, name in ipairs(words.keys(mentioned)) do
    head[#head + 1] = self.cells[name] and ("local %s; %s = nil"):format(name, name)
  end
  local outer, problem = load(
    ("%s return function(...) %s end"):format(table.concat(head, " "), body),
    chunk_name,
    "t",
    self.globals
  )
  if not outer then
    return nil, problem
  end
  local chunk = outer(self.cells, pass)
  for i = 1, debug.getinfo(chunk, "u").nups do
    local cell = self.cells[debug.getupvalue(chunk, i)]
    if cell then
      debug.upvaluejoin(chunk, i, cell, 1)
    end
  end
  return chunk, nil
end

return Scope
