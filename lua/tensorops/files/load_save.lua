-- T.load and T.save: what they do for every format.
local args = require("tensorops.args")
local entry = require("tensorops.entry")
local formats = require("tensorops.files.formats")
local native = require("tensorops.native")
local progress = require("tensorops.progress")
local tables = require("tensorops.files.tables")
local words = require("tensorops.words")

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.ReadOptions
---@field format? string By default what the extension names.
---@field device? tensorops.Device Where everything but Strings goes.
---@field max_unpacked? integer The most bytes that compressed input may give; 16 GiB by default.
---@field columns? string[] csv, tsv, jsonl: the names to read, in the order wanted.
---@field dtypes? string|table<string, string> csv, tsv, jsonl: for all or by name, or "string".
---@field separator? string csv, tsv: any string; by default whichever usual one fits.
---@field header? boolean|string[] csv, tsv: false, or the names, for a file without one.
---@field skip? integer csv, tsv: how many lines are above the table.
---@field decimal? "."|"," csv, tsv: the mark before a fraction.
---@field thousands? ","|"."|" "|"'" csv, tsv: the mark between groups of digits.
---@field missing? string|string[] csv, tsv: further spellings to read as NaN.
---@field encoding? string csv, tsv: iconv's name for it; UTF-8 by default.
---@field quotes? boolean csv, tsv: false makes a quotation mark a plain character.

---@class tensorops.LoadOptions: tensorops.ReadOptions
---@field raw? boolean safetensors, npz: gives the file's tensors by name, whatever they make up.

---@class tensorops.ChunkOptions: tensorops.ReadOptions
---@field rows? integer How many are in a chunk; 100,000 by default.

---@class tensorops.SaveOptions: tensorops.PictureOptions
---@field format? string By default what the extension names.
---@field columns? string[] csv, tsv, jsonl: which to write, in order.
---@field separator? string csv, tsv: any string that cannot be part of a number.
---@field header? boolean|string[] csv, tsv: false for none, or other names.
---@field decimal? "."|"," csv, tsv: the mark before a fraction.
---@field encoding? string csv, tsv: iconv's name for it; UTF-8 by default.
---@field escape? boolean csv, tsv: false writes no apostrophe before text such as =1+1 or 007.
---@field compress? boolean npz: deflates each array.
---@field symmetry? "general"|"symmetric"|"skew-symmetric"|"hermitian" mtx: writes one triangle.
---@field pattern? boolean mtx: leaves out the values of a Sparse.

local c_load_options = native.ctype("tops_load_options")

---Checks the path and the options, and chooses the format.
---@param path any
---@param options any
---@param common string[] The options of every format.
---@param use "load"|"save"
---@return tensorops.Format format, table<string, any> options, string name
local function prepare(path, options, common, use)
  if args.string(path, "the path"):find("\0", 1, true) then
    entry.fail("the path %s holds a zero byte", words.quote(path))
  end
  local name
  if type(options) == "table" then
    name = options.format
  end
  -- Where "format" is misspelt, that is the fault to name.
  if name == nil and not formats.name_for(path) then
    args.options(options, common)
  end
  local format, chosen = formats.choose(path, name, use)
  local known = { unpack(common) }
  for _, key in ipairs(format[use .. "_options"] or {}) do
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

---Reads a file, which may be compressed, or standard input for "-". The formats are safetensors,
---npy, npz, csv, tsv, jsonl, mtx, edges, ptb, conllu, newick and lines.
---```lua
---T.save("ratings.csv", { user = { 7, 8 } })
---T.load("ratings.csv") --> { user = { 7, 8 } }, { "user" }
---```
---@param path string
---@param options? tensorops.LoadOptions
---@return any value
---@return string[]? names Of a table's columns, in order.
function T.load(path, options)
  local format, given = prepare(path, options, { "format", "device", "max_unpacked" }, "load")
  return progress.on_file("loading", path, format.load, path, common_load_options(given), given)
end

local DEFAULT_CHUNK_ROWS = 100000

---Iterates over a csv, tsv or jsonl file, giving what T.load would for so many `rows` at a time.
---Every chunk has the same columns, with the same types.
---```lua
---T.save("ratings.csv", { user = { 7, 8, 9 } })
---local next_chunk = T.chunks("ratings.csv", { rows = 2 })
---next_chunk().user --> { 7, 8 }
---```
---@param path string
---@param options? tensorops.ChunkOptions
---@return fun(): tensorops.Columns?, string[]?
function T.chunks(path, options)
  local format, given, name =
    prepare(path, options, { "format", "device", "max_unpacked", "rows" }, "load")
  if not format.open then
    entry.fail("the format %s has no rows to read in chunks; csv, tsv and jsonl do", name)
  end
  local rows = args.positive(given.rows, "rows", DEFAULT_CHUNK_ROWS)
  return tables.chunks(format.open(path, common_load_options(given), given, rows), path)
end

---Writes a value to a file, which is replaced whole or not at all, or to standard output for "-".
---The format svg saves the picture that T.show draws.
---```lua
---T.save("batch.safetensors", T.ragged({ { 7, 8 }, { 9 } }))
---T.load("batch.safetensors") --> { { 7, 8 }, { 9 } }
---```
---@param path string
---@param value any
---@param options? tensorops.SaveOptions
function T.save(path, value, options)
  local format, given = prepare(path, options, { "format" }, "save")
  progress.on_file("saving", path, format.save, path, value, given)
end
