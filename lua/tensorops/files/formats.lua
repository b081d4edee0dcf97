-- The table of file formats, and the choice of one for a path.
local args = require("tensorops.args")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local words = require("tensorops.words")

---A format's entry. `path` is checked, `common` is a tops_load_options, and `options` holds only
---known keys.
---@class tensorops.Format
---@field extensions string[] In lower case, without the dot.
---@field load? fun(path: string, common: any, options: table): any, string[]?
---@field save? fun(path: string, value: any, options: table)
---@field open? fun(path: string, common: any, options: table, rows: integer): any Of a table.
---@field load_options? string[] Its own, beside those of every format.
---@field save_options? string[]

---@type table<string, tensorops.Format>
local FORMATS = {
  conllu = require("tensorops.files.conllu"),
  csv = require("tensorops.files.csv").commas,
  edges = require("tensorops.files.edges"),
  jsonl = require("tensorops.files.jsonl"),
  lines = require("tensorops.files.lines"),
  mtx = require("tensorops.files.mtx"),
  newick = require("tensorops.files.newick"),
  npy = require("tensorops.files.npy"),
  npz = require("tensorops.files.npz"),
  ptb = require("tensorops.files.ptb"),
  safetensors = require("tensorops.files.safetensors"),
  svg = require("tensorops.files.svg"),
  tsv = require("tensorops.files.csv").tabs,
}

local COMPRESSIONS = { gz = true, bz2 = true, xz = true, zst = true }

local formats = {}

---@type table<string, string>
local name_by_extension = {}
for name, format in each_key(FORMATS) do
  for _, extension in ipairs(format.extensions) do
    name_by_extension[extension] = name
  end
end

---The name of the format that a path's extension stands for, under any compression.
---@param path string
---@return string?
function formats.name_for(path)
  local stem, extension = path:lower():match("^(.*)%.([^./]*)$")
  if COMPRESSIONS[extension] then
    extension = stem:match("^.*%.([^./]*)$")
  end
  return name_by_extension[extension]
end

---The names of the formats: of all, or of those that can be used in one way.
---@param use? "load"|"save"
---@return string[]
function formats.names(use)
  local names = {}
  for _, name in ipairs(words.keys(FORMATS)) do
    names[#names + 1] = (not use or FORMATS[name][use]) and name or nil
  end
  return names
end

---The format that the user names, or else the path's.
---@param path string
---@param name any
---@param use? "load"|"save" What the format must be able to do.
---@return tensorops.Format, string name
function formats.choose(path, name, use)
  if name == nil then
    name = formats.name_for(path)
  end
  if name == nil then
    local subject = path == "-" and 'the path "-"' or "the extension of " .. words.quote(path)
    local known = words.alternatives(formats.names(use))
    entry.fail("%s names no format; pass format = %s", subject, known)
  end
  local format = args.choice(name, "format", FORMATS)
  if use and not format[use] then
    local uses = use == "load" and "saved, but not loaded" or "loaded, but not saved"
    entry.fail("the format %s can be %s", name, uses)
  end
  return format, name
end

return formats
