-- csv and tsv, which differ only in the separator that they prefer.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local convert = require("tensorops.text.convert")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local tables = require("tensorops.files.tables")
local words = require("tensorops.words")

local C = native.C

local c_dialect, c_options = native.ctype("tops_csv_dialect"), native.ctype("tops_csv_options")

local DECIMALS, THOUSANDS = { ".", "," }, { ",", ".", " ", "'" }

---The byte of one of the marks, or 0 for nil.
---@param value any
---@param name string
---@param marks string[]
---@return integer
local function optional_mark(value, name, marks)
  local bytes = {}
  for _, mark in ipairs(marks) do
    bytes[mark] = mark:byte()
  end
  if value ~= nil and not bytes[value] then
    entry.fail("%s must be %s, got %s", name, words.alternatives(marks), class.phrase(value))
  end
  return bytes[value] or 0
end

---@param value any
---@param name string
---@return string?
local function optional_c_string(value, name)
  if value ~= nil and (args.string(value, name) == "" or value:find("\0", 1, true)) then
    entry.fail("%s must not be empty or hold a zero byte, got %s", name, words.quote(value))
  end
  return entry.keep(value)
end

---The names that the option `header` gives, if it gives any.
---@param header any
---@return any
local function names_of(header)
  if header == nil or type(header) == "boolean" then
    return nil
  elseif type(header) ~= "table" and class.name_of(header) ~= "Strings" then
    entry.fail("header must be true, false or a list of names, got %s", class.phrase(header))
  end
  return header
end

---@param options table
---@param prefers_tabs boolean
---@return any
local function dialect_of(options, prefers_tabs)
  local dialect = c_dialect({ prefers_tabs = prefers_tabs, no_header = options.header == false })
  dialect.separator = optional_c_string(options.separator, "separator")
  dialect.encoding = optional_c_string(options.encoding, "encoding")
  dialect.decimal = optional_mark(options.decimal, "decimal", DECIMALS)
  return dialect
end

---@param options table
---@param prefers_tabs boolean
---@return any
local function load_options_of(options, prefers_tabs)
  local csv, names = c_options(), names_of(options.header)
  csv.dialect = dialect_of(options, prefers_tabs)
  if names then
    csv.names, csv.dialect.no_header = convert.handle(names, "header"), true
  end
  csv.surely_header = options.header == true
  csv.skip = entry.keep(args.optional_count(options.skip, "skip"))
  csv.no_quotes = options.quotes ~= nil and not args.boolean(options.quotes, "quotes")
  csv.thousands = optional_mark(options.thousands, "thousands", THOUSANDS)
  if options.missing ~= nil then
    local missing = options.missing
    csv.missing = convert.handle(type(missing) == "string" and { missing } or missing, "missing")
  end
  return csv
end

---@param extension string
---@param prefers_tabs boolean
---@return tensorops.Format
local function format(extension, prefers_tabs)
  local function open(path, common, options, rows)
    local csv = load_options_of(options, prefers_tabs)
    return tables.open(C.tops_open_csv, path, common, options, rows, csv)
  end

  return {
    extensions = { extension },
    -- stylua: ignore
    load_options = {
      "columns", "dtypes", "separator", "header", "skip", "decimal", "encoding", "quotes",
      "missing", "thousands",
    },
    save_options = { "columns", "separator", "header", "decimal", "encoding", "escape" },
    open = open,

    load = function(path, common, options)
      return tables.load(open(path, common, options, 0))
    end,

    save = function(path, value, options)
      local columns, count = tables.columns(value, options.columns, names_of(options.header))
      local escape = options.escape == nil or args.boolean(options.escape, "escape")
      call.checked(C.tops_save_csv, path, columns, count, dialect_of(options, prefers_tabs), escape)
    end,
  }
end

return { commas = format("csv", false), tabs = format("tsv", true) }
