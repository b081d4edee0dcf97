-- T.load and T.save: what they do for every format.
local args = require("tensorops.args")
local entry = require("tensorops.entry")
local formats = require("tensorops.files.formats")
local native = require("tensorops.native")
local words = require("tensorops.words")

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.LoadOptions
---@field format? string By default what the extension names.
---@field device? tensorops.Device Where everything but Strings goes.
---@field max_unpacked? integer The most bytes that compressed input may give; 16 GiB by default.

local c_load_options = native.ctype("tops_load_options")

---Checks the path and the options, and chooses the format.
---@param path any
---@param options any
---@param common string[] The options of every format.
---@param own "load_options"|"save_options"
---@return tensorops.Format format, table<string, any> options, string name
local function prepare(path, options, common, own)
  if args.string(path, "the path"):find("\0", 1, true) then
    entry.fail("the path %s holds a zero byte", words.quote(path))
  end
  local name = type(options) == "table" and options.format or nil
  -- Where "format" is misspelt, that is the fault to name.
  if name == nil and not formats.name_for(path) then
    args.options(options, common)
  end
  local format, chosen = formats.choose(path, name)
  local known = { unpack(common) }
  for _, key in ipairs(format[own] or {}) do
    known[#known + 1] = key
  end
  return format, args.options(options, known), chosen
end

---Reads a file, which may be compressed, or standard input for "-".
---@param path string
---@param options? tensorops.LoadOptions
---@return any
function T.load(path, options)
  local format, given =
    prepare(path, options, { "format", "device", "max_unpacked" }, "load_options")
  local common = c_load_options()
  common.device = args.device(given.device, native.C.TOPS_CPU)
  common.max_unpacked = args.count(given.max_unpacked, "max_unpacked", 0)
  if given.max_unpacked == 0 then
    entry.fail("max_unpacked must be at least 1, got 0")
  end
  return format.load(path, common, given)
end

---Writes a value to a file, which is replaced whole or not at all, or to standard output for "-".
---@param path string
---@param value any
---@param options? { format?: string }
function T.save(path, value, options)
  local format, given, name = prepare(path, options, { "format" }, "save_options")
  if not format.save then
    entry.fail("the format %s can be loaded, but not saved", name)
  end
  format.save(path, value, given)
end
