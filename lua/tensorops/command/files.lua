-- `tensorops show` and `tensorops convert`.
local T = require("tensorops")
local class = require("tensorops.class")
local formats = require("tensorops.files.formats")
local items = require("tensorops.files.items")
local outline = require("tensorops.command.outline")
local words = require("tensorops.words")

local files = {}

---@param value any
---@param key string
---@return any
local function pick(value, key)
  if type(value) ~= "table" then
    error(("--pick %s needs a table, got %s"):format(words.quote(key), class.phrase(value)), 0)
  end
  local picked = value[key]
  if picked == nil then
    picked = value[tonumber(key)]
  end
  if picked == nil then
    local keys, known = items.keys(value), {}
    for i = 1, math.min(#keys, 10) do
      known[i] = class.phrase(keys[i])
    end
    local listing = table.concat(known, ", ") .. (#keys > #known and ", ..." or "")
    error(("--pick: there is no key %s among {%s}"):format(words.quote(key), listing), 0)
  end
  return picked
end

---Fails unless the file has a format, with advice that names the flag.
---@param path string
---@param name? string
---@param flag string
---@param use "load"|"save"
local function check_format(path, name, flag, use)
  if not (name or formats.name_for(path)) then
    local known = words.alternatives(formats.names(use))
    error(("%s names no format; pass %s %s"):format(words.quote(path), flag, known), 0)
  end
  formats.choose(path, name, use)
end

---@param job tensorops.FileJob
---@return any value
---@return string[]? columns The order of a table's columns.
local function load_value(job)
  check_format(job.paths[1], job.load.format, "--from", "load")
  local value, columns = T.load(job.paths[1], job.load)
  for _, key in ipairs(job.pick) do
    value, columns = pick(value, key), nil
  end
  return value, columns
end

---@param job tensorops.FileJob
function files.show(job)
  assert(io.stdout:write(outline(load_value(job))))
  assert(io.stdout:flush())
end

---@param job tensorops.FileJob
function files.convert(job)
  check_format(job.paths[2], job.save.format, "--to", "save")
  T.save(job.paths[2], load_value(job), job.save)
end

return files
