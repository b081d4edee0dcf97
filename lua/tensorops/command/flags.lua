-- Reads the arguments of the commands that work on files.
local words = require("tensorops.words")

local flags = {}

-- To any other option, digits are text: missing=-999.0 is a spelling.
local TAKES_NUMBER = { skip = true, max_unpacked = true, level = true, tree = true }

-- In {zip = string}, a word without quotes stands for itself, and not for nil.
local BARE_WORDS = setmetatable({}, {
  __index = function(_, word)
    return word
  end,
})

---An option's value: true, false, a number, a Lua table or quoted string, or else the text itself.
---@param name string
---@param text string
---@return any value nil if it is malformed.
local function parse_value(name, text)
  if text == "true" or text == "false" then
    return text == "true"
  elseif TAKES_NUMBER[name] then
    return tonumber(text) or text
  elseif not text:find('^[{"].') then
    return (text:gsub("\\t", "\t"))
  end
  local chunk = load("return " .. text, "=option", "t", BARE_WORDS)
  local succeeded, value = pcall(chunk or error)
  return succeeded and value or nil
end

---@param options table<string, any>
---@param setting string NAME=VALUE
---@return string? problem
local function add_option(options, setting)
  local name, text = setting:match("^([^=]+)=(.*)$")
  if not name then
    return "an option is written NAME=VALUE, got " .. words.quote(setting)
  end
  options[name] = parse_value(name, text)
  if options[name] == nil then
    return "expected a Lua table or string, got " .. words.quote(text)
  end
  return nil
end

---What the command line asks for.
---@class tensorops.FileJob
---@field paths string[]
---@field load table<string, any> The options of T.load.
---@field save table<string, any> The options of T.save.
---@field pick string[] Keys that lead from the loaded value to the one that is wanted.
---@field asks_help? boolean

---@type table<string, fun(job: tensorops.FileJob, value: string): string?>
local FLAGS = {
  ["--from"] = function(job, value)
    job.load.format = value
  end,
  ["--to"] = function(job, value)
    job.save.format = value
  end,
  ["--load"] = function(job, value)
    return add_option(job.load, value)
  end,
  ["--save"] = function(job, value)
    return add_option(job.save, value)
  end,
  ["--pick"] = function(job, value)
    job.pick[#job.pick + 1] = value
  end,
}

---Flags may come anywhere before "--", as `--flag value` or `--flag=value`.
---@param arguments string[]
---@return tensorops.FileJob? job
---@return string? problem
function flags.parse(arguments)
  local job = { paths = {}, load = {}, save = {}, pick = {} }
  local rest = { unpack(arguments) }
  while #rest > 0 do
    local word = table.remove(rest, 1)
    if word == "--" then
      table.move(rest, 1, #rest, #job.paths + 1, job.paths)
      break
    elseif word == "--help" or word == "-h" then
      job.asks_help = true
    elseif word:find("^%-.") then
      local flag, value = word:match("^[^=]*"), word:match("=(.*)")
      if not FLAGS[flag] then
        local suggestion = words.suggestion(flag, words.keys(FLAGS))
        return nil, ("unknown flag %s; %s"):format(words.quote(flag), suggestion)
      end
      value = value or table.remove(rest, 1)
      local problem = not value and flag .. " needs a value" or FLAGS[flag](job, value)
      if problem then
        return nil, problem
      end
    else
      job.paths[#job.paths + 1] = word
    end
  end
  return job, nil
end

return flags
