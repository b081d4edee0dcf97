-- Gathers lines until they make a statement or an expression.
local tokens = require("tensorops.prompt.tokens")

---@class tensorops.Statement
---@field lines string[]
---@field chunk_name string
---@field private depth integer Of the blocks and brackets that are open.
---@field private unread string A long string or comment that is still open.
local Statement = {}
Statement.__index = Statement

---@param chunk_name string
---@return tensorops.Statement
function Statement.new(chunk_name)
  return setmetatable({ lines = {}, chunk_name = chunk_name, depth = 0, unread = "" }, Statement)
end

---@param line string
function Statement:add(line)
  self.lines[#self.lines + 1] = line
  local list = tokens.read(self.unread .. line .. "\n")
  self.unread = ""
  for _, token in ipairs(list) do
    self.depth = self.depth + (tokens.NESTING[token.kind] or 0)
    self.unread = token.kind == "<unfinished>" and token.text or ""
  end
end

---Whether a block, a bracket, a long string or a long comment is still open.
---@return boolean
function Statement:is_open()
  return self.depth > 0 or self.unread ~= ""
end

---@return string
function Statement:text()
  return table.concat(self.lines, "\n")
end

---Whether the compiler's complaint about a block shows that an expression was meant.
---@param problem string
---@param text string
---@return boolean
local function means_expression(problem, text)
  local first = tokens.read(text)[1]
  local starts_block = tokens.KEYWORDS[first.kind] and not load("return " .. first.text .. " ")
  return problem:find("'=' expected", 1, true) ~= nil
    or not starts_block and problem:find("near '" .. first.text .. "'", 1, true) ~= nil
end

---Gives the source of a chunk, or else what is wrong, or neither if more lines are needed.
---@param is_last? boolean No more lines will come.
---@return string? source
---@return string? problem
function Statement:source(is_last)
  local block = self:text() .. "\n"
  local _, as_expression = load("return " .. block, self.chunk_name, "t")
  if not as_expression then
    return "return " .. block, nil
  end
  local _, as_block = load(" " .. block, self.chunk_name, "t")
  if not as_block then
    return block, nil
  end
  local problem = means_expression(as_block, block) and as_expression or as_block
  local ends_early = as_block:find("'<eof>'$") or as_expression:find("'<eof>'$")
  return nil, (is_last or not ends_early) and problem or nil
end

return Statement
