-- Copies the modules named on standard input into a folder, with a call before each statement that
-- tells load_marked.lua its line. A debug hook would stop the compiler, and be far slower.
local folder = arg[1]

local CLOSERS = { ["end"] = true, ["else"] = true, ["elseif"] = true, ["until"] = true }

---@param source string
---@param at integer
---@return boolean
local function is_in_long_string(source, at)
  for first, _, last in source:gmatch("()%[(=*)%[.-%]%2%]()") do
    if first < at and at < last then
      return true
    end
  end
  return false
end

---A statement starts where the parser would take another before it.
---@param source string
---@param at integer
---@param text string
---@return boolean
local function starts_statement(source, at, text)
  local word = text:match("^%s*([%a_][%w_]*)")
  return word ~= nil
    and not CLOSERS[word]
    and loadstring(source:sub(1, at - 1) .. "local _; " .. source:sub(at)) ~= nil
    and not is_in_long_string(source, at)
end

local places = assert(io.open(folder .. "/statements", "w"))
for path in io.lines() do
  local source = assert(io.open(path)):read("*a")
  local number = 0
  local marked = source:gsub("()([^\n]*\n)", function(at, text)
    number = number + 1
    if starts_statement(source, at, text) then
      local place = path .. ":" .. number
      places:write(place, "\n")
      return ("_ran(%q); %s"):format(place, text)
    end
  end)
  local copy = assert(io.open(folder .. "/" .. path:gsub("/", "."), "w"))
  copy:write(marked)
  copy:close()
end
places:close()
