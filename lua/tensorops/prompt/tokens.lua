-- Cuts Lua source into tokens. The source may be unfinished or wrong.
local tokens = {}

---@class tensorops.Token
---@field kind string "<name>", "<number>", "<string>", "<unfinished>", or a keyword or sign itself.
---@field text string
---@field from integer Where it starts in the source.

---@type table<string, true>
tokens.KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or repeat return then
  true until while]]):gmatch("%l+")
do
  tokens.KEYWORDS[word] = true
end

local NAME = "[%a_\128-\255][%w_\128-\255]*"

---Whether the text could name a variable.
---@param text any
---@return boolean
function tokens.is_name(text)
  return type(text) == "string"
    and text:find("^" .. NAME .. "$") ~= nil
    and not tokens.KEYWORDS[text]
end

---@param source string
---@param from integer
---@return integer? last nil if it has no end.
local function end_of_quote(source, from)
  local stops = "[\\\n" .. source:sub(from, from) .. "]"
  local at = source:find(stops, from + 1)
  while at and source:sub(at, at) == "\\" do
    at = source:find(stops, at + 2)
  end
  return at
end

---@param source string
---@param from integer
---@return string? kind nil for a comment.
---@return integer? last nil if it has no end.
local function read_token(source, from)
  local word = source:match("^" .. NAME, from)
  if word then
    return tokens.KEYWORDS[word] and word or "<name>", from + #word - 1
  end
  local is_comment = source:sub(from, from + 1) == "--"
  local level = source:match("^%[(=*)%[", is_comment and from + 2 or from)
  if level then
    local _, last = source:find("]" .. level .. "]", from, true)
    return not is_comment and "<string>" or nil, last
  elseif is_comment then
    return nil, (source:find("\n", from, true))
  elseif source:find("^['\"]", from) then
    return "<string>", end_of_quote(source, from)
  end
  local number = source:match("^%.?%d[%w.]*", from)
  local text = number
    or source:match("^%.+", from)
    or source:match("^[=~<>]=", from)
    or source:match("^::", from)
    or source:sub(from, from)
  return number and "<number>" or text, from + #text - 1
end

---A string or a comment that reaches the end of the source is "<unfinished>".
---@param source string
---@return tensorops.Token[]
function tokens.read(source)
  local list, from = {}, source:find("%S")
  while from do
    local kind, last = read_token(source, from)
    if not last then
      kind, last = "<unfinished>", #source
    end
    list[#list + 1] = kind and { kind = kind, text = source:sub(from, last), from = from }
    from = source:find("%S", last + 1)
  end
  return list
end

---By how much a token of each kind deepens the nest of blocks and brackets.
---@type table<string, integer>
-- stylua: ignore
tokens.NESTING = {
  ["do"] = 1, ["if"] = 1, ["function"] = 1, ["repeat"] = 1, ["("] = 1, ["["] = 1, ["{"] = 1,
  ["end"] = -1, ["until"] = -1, [")"] = -1, ["]"] = -1, ["}"] = -1,
}

---The position of the innermost token before `at` that opens what is still open there, or 0.
---@param list tensorops.Token[]
---@param at integer
---@return integer
function tokens.opener_before(list, at)
  local depth = 0
  while at > 1 and depth <= 0 do
    at = at - 1
    depth = depth + (tokens.NESTING[list[at].kind] or 0)
  end
  return depth > 0 and at or 0
end

---@param list tensorops.Token[]
---@param at integer
---@return string?
function tokens.kind_at(list, at)
  return list[at] and list[at].kind
end

return tokens
