-- T.load and T.save: what they do for every format.
local args = require("tensorops.args")
local entry = require("tensorops.entry")
local formats = require("tensorops.files.formats")
local native = require("tensorops.native")
local tables = require("tensorops.files.tables")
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

---The options of every format, as a tops_load_options.
---@param given table<string, any>
---@return any
local function common_load_options(given)
  local common = c_load_options()
  common.device = args.device(given.device, native.C.TOPS_CPU)
  common.max_unpacked = args.positive(given.max_unpacked, "max_unpacked", 0)
  return common
end

---Reads a file, which may be compressed, or standard input for "-".
---@param path string
---@param options? tensorops.LoadOptions
---@return any value
---@return string[]? names Of a table's columns, in order.
function T.load(path, options)
  local format, given =
    prepare(path, options, { "format", "device", "max_unpacked" }, "load_options")
  return format.load(path, common_load_options(given), given)
end

local DEFAULT_CHUNK_ROWS = 100000

---Iterates over a csv, tsv or jsonl file, giving what T.load would for so many `rows` at a time.
---Every chunk has the same columns, with the same types.
---@param path string
---@param options? table Those of T.load, and `rows`, which is 100,000 by default.
---@return fun(): tensorops.Columns?, string[]?
function T.chunks(path, options)
  local format, given, name =
    prepare(path, options, { "format", "device", "max_unpacked", "rows" }, "load_options")
  if not format.open then
    entry.fail("the format %s has no rows to read in chunks; csv, tsv and jsonl do", name)
  end
  local rows = args.positive(given.rows, "rows", DEFAULT_CHUNK_ROWS)
  return tables.chunks(format.open(path, common_load_options(given), given, rows))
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
