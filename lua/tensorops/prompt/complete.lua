-- Finds the names that could end a piece of source: variables, members, options and files.
local each_key = require("tensorops.each_key")
local guess = require("tensorops.prompt.guess")
local process = require("libtensorops_process")
local reference = require("tensorops.reference")
local tokens = require("tensorops.prompt.tokens")
local words = require("tensorops.words")

local kind_at, opener_before = tokens.kind_at, tokens.opener_before

---@param owner tensorops.Guess
---@param only_methods boolean
---@return table<string, true>
local function member_names(owner, only_methods)
  local names = {}
  for _, member in ipairs(owner.type and reference.find(owner.type).members or {}) do
    names[member.key] = not only_methods or member.kind == "method" or nil
  end
  for _, holder in ipairs(owner.type and {} or guess.lineage(owner.value)) do
    for key, value in each_key(holder) do
      if tokens.is_name(key) and (not only_methods or type(value) == "function") then
        names[key] = true
      end
    end
  end
  return names
end

---The options that may follow the last token, if it leads to a key of a table given to an op.
---@param list tensorops.Token[]
---@param variables table<string, any>
---@return table<string, true>
local function option_names(list, variables)
  local names, brace = {}, opener_before(list, #list + 1)
  if kind_at(list, brace) ~= "{" or brace < #list and list[#list].kind ~= "," then
    return names
  end
  local before = kind_at(list, brace - 1)
  local call = (before == "(" or before == ",") and opener_before(list, brace) or brace
  local entry = guess.entry_of(guess.expression(list, call - 1, variables))
  for _, name in ipairs(entry and entry.options or {}) do
    names[name .. " = "] = true
  end
  for at = brace + 1, #list - 1 do
    if list[at + 1].kind == "=" then
      names[list[at].text .. " = "] = nil
    end
  end
  return names
end

---@param names table<string, true>
---@param word string
---@return string[]
local function starting_with(names, word)
  for name in each_key(names) do
    names[name] = name:sub(1, #word) == word or nil
  end
  return words.keys(names)
end

---Completes the last part of a path. It leaves out names that a string could not hold as they are.
---@param path string
---@return string[] candidates
---@return string word
local function complete_path(path)
  local names, word = {}, path:match("[^/]*$")
  for _, found in ipairs(process.glob(path:gsub("[*?[\\]", "\\%0") .. "*")) do
    local name = found:match("[^/]*/?$")
    local is_plain = words.harmless(name, math.huge) == name and not name:find("[\"'\\]")
    names[name] = is_plain and not name:find("^%.%.?/") or nil
  end
  return starting_with(names, word), word
end

---Finds what the word at the end of the source could become. It gives nil where a tab is text: in
---an indent, a long string or a comment.
---@param source string
---@param variables table<string, any>
---@return string[]? candidates In order.
---@return string word
local function complete(source, variables)
  local list, word = tokens.read(source), ""
  local last = list[#list]
  if last and last.kind == "<unfinished>" and last.text:find("^['\"]") then
    return complete_path(last.text:sub(2))
  elseif last and last.kind == "<unfinished>" or ("\n" .. source):find("\n[ \t]*$") then
    return nil, ""
  end
  local is_word = last and (last.kind == "<name>" or tokens.KEYWORDS[last.kind])
  if is_word and last.from + #last.text > #source then
    word = table.remove(list).text
  end
  local kind = kind_at(list, #list)
  if kind == "." or kind == ":" then
    local owner = guess.expression(list, #list - 1, variables)
    return starting_with(member_names(owner, kind == ":"), word), word
  end
  local options = starting_with(option_names(list, variables), word)
  if #options > 0 or word == "" then
    return options, word
  end
  local names = member_names({ value = variables }, false)
  for keyword in each_key(tokens.KEYWORDS) do
    names[keyword] = true
  end
  return starting_with(names, word), word
end

return complete
