-- What the formats that hold a table of named columns share.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local collector = require("tensorops.collector")
local convert = require("tensorops.text.convert")
local dtypes = require("tensorops.dtypes")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local progress = require("tensorops.progress")
local words = require("tensorops.words")

local C, tensor, ragged, strings = native.C, classes.tensor, classes.ragged, classes.strings

---The columns of a table, by name.
---@alias tensorops.Columns table<string, tensorops.Tensor|tensorops.Strings|tensorops.Ragged>

local tables = {}

local reader = class.define("TableReader", "tops_table_reader")

local c_options, c_columns = native.ctype("tops_table_options"), native.ctype("tops_column[?]")
local c_types, row_count = native.ctype("int32_t[?]"), native.ctype("int64_t[1]")()

-- The order of a loaded table's columns, which a save keeps.
---@type table<table, string[]>
local loaded_order = setmetatable({}, { __mode = "k" })

-- Reading

---@type table<string, integer>
local TYPES = { string = C.TOPS_COLUMN_OF_STRINGS }
for name, code in each_key(dtypes.codes) do
  TYPES[name] = not name:find("complex") and code or nil
end

---@param value any
---@param name string
---@return integer
local function column_type(value, name)
  local is_type_name = value == "Strings" or value == "strings"
  return args.choice(is_type_name and "string" or value, name, TYPES)
end

---@param set table
---@param what string
---@return string[]
local function names_in(set, what)
  for key in each_key(set) do
    if type(key) ~= "string" then
      entry.fail("%s must go by column name, but has the key %s", what, class.phrase(key))
    end
  end
  return words.keys(set)
end

---@param choice any A tops_table_options.
---@param wanted any
local function set_types(choice, wanted)
  if type(wanted) ~= "table" then
    choice.types = entry.keep(c_types(1, column_type(wanted, "dtypes")))
    return
  end
  local names = names_in(wanted, "dtypes")
  local types = entry.keep(c_types(#names))
  for i, name in ipairs(names) do
    types[i - 1] = column_type(wanted[name], ("dtypes[%s]"):format(words.quote(name)))
  end
  choice.typed, choice.types = convert.handle(names, "dtypes"), types
end

---Calls a function that opens a table, with any options of the format's own.
---@param c_function any
---@param path string
---@param common any
---@param options table
---@param rows integer In a chunk; 0 for all.
---@param ... any
---@return any source
function tables.open(c_function, path, common, options, rows, ...)
  local choice = c_options({ chunk_rows = rows })
  if options.columns ~= nil then
    choice.columns = convert.handle(options.columns, "columns")
  end
  if options.dtypes ~= nil then
    set_types(choice, options.dtypes)
  end
  return reader.make(c_function, path, common, choice, ...)
end

---Reads the next rows. A failure closes the source.
---@param source any
---@return tensorops.Columns columns, string[] names, integer rows
local function read(source)
  local handle = reader.handle(source)
  local failure = call.attempt(C.tops_table_read, handle, row_count)
  if failure then
    collector.release(source)
    entry.fail(failure)
  end
  local columns, names = {}, {}
  local column = C.tops_table_column(handle, 0)
  while column ~= nil do
    local name = native.string(column.name.bytes, column.name.size)
    names[#names + 1] = name
    columns[name] = column.tensor ~= nil and tensor.share(column.tensor)
      or column.strings ~= nil and strings.share(column.strings)
      or ragged.share(column.ragged)
    column = C.tops_table_column(handle, #names)
  end
  loaded_order[columns] = table.move(names, 1, #names, 1, {})
  return columns, names, tonumber(row_count[0]) --[[@as integer]]
end

---@param source any
---@return tensorops.Columns, string[]
function tables.load(source)
  local columns, names = read(source)
  collector.release(source)
  return columns, names
end

local LEAST_COLLECTED_BYTES = 2 ^ 20

---An iterator over a source's chunks. Dropped chunks are collected as soon as they outweigh the Lua
---heap, which is what a collection costs.
---@param source any
---@param path string
---@return fun(): tensorops.Columns?, string[]?
function tables.chunks(source, path)
  local held, has_ended, has_failed = tonumber(C.tops_bytes_held()), false, false
  return entry.publish("chunks", function(_, _)
    if has_failed then
      entry.fail("an earlier chunk failed, so the rest cannot be read")
    elseif has_ended then
      return nil
    end
    local gathered = tonumber(C.tops_bytes_held()) - held
    if gathered > math.max(LEAST_COLLECTED_BYTES, collectgarbage("count") * 1024) then
      collector.collect()
      held = tonumber(C.tops_bytes_held())
    end
    has_failed = true
    local columns, names, rows = progress.on_file("loading", path, read, source)
    has_failed, has_ended = false, rows == 0
    if has_ended then
      collector.release(source)
      return nil
    end
    return columns, names
  end)
end

-- Writing

---A vector is one column, and a matrix has one for each of its own.
---@param x tensorops.Tensor
---@return table
local function columns_of_tensor(x)
  if x.ndim ~= 1 and x.ndim ~= 2 then
    entry.fail("a table has rows and columns, but the tensor is %s", words.shape(x.shape))
  end
  local by_column = x.ndim == 1 and x:unsqueeze(0) or x:transpose()
  local columns, names = {}, {}
  for i = 1, #by_column do
    names[i] = "column" .. i
    columns[names[i]] = by_column[i - 1]
  end
  loaded_order[columns] = names
  return columns
end

---Those that were loaded keep their order, and the rest follow by name.
---@param columns table
---@return string[]
local function default_order(columns)
  local names, placed = {}, {}
  for _, list in ipairs({ loaded_order[columns] or {}, names_in(columns, "the table") }) do
    for _, name in ipairs(list) do
      if columns[name] ~= nil and not placed[name] then
        names[#names + 1], placed[name] = name, true
      end
    end
  end
  return names
end

---@param column any A tops_column.
---@param value any
---@param called string
local function set_value(column, value, called)
  if ragged.is(value) then
    column.ragged = ragged.handle(value, called)
  elseif strings.is(value) or type(value) == "table" and type(value[1]) == "string" then
    column.strings = convert.handle(value, called)
  elseif tensor.is(value) or type(value) == "table" then
    column.tensor = operands.handle(value, called, { device = "cpu" })
  else
    entry.fail("%s must be a Tensor, Strings, Ragged or list, got %s", called, class.phrase(value))
  end
end

---The columns to save, as a C array and its length.
---@param value any
---@param chosen any The option `columns`.
---@param header? any Names to save them under.
---@return any, integer
function tables.columns(value, chosen, header)
  if tensor.is(value) then
    value = columns_of_tensor(value)
  elseif strings.is(value) or ragged.is(value) then
    value = { column1 = value }
  elseif type(value) ~= "table" then
    entry.fail("the value must be a table of columns by name, got %s", class.phrase(value))
  end
  local names = chosen == nil and default_order(value)
    or convert.strings(chosen, "columns"):to_table()
  local titles = entry.keep(header and convert.strings(header, "header"):to_table() or names)
  if #titles ~= #names then
    entry.fail("header has %s for %s", words.count(#titles, "name"), words.count(#names, "column"))
  end
  local columns = c_columns(#names)
  for i, name in ipairs(names) do
    if value[name] == nil then
      entry.fail("columns names %s, which the table lacks", words.quote(name))
    end
    columns[i - 1].name.bytes, columns[i - 1].name.size = titles[i], #titles[i]
    set_value(columns[i - 1], value[name], "the column " .. words.quote(name))
  end
  return columns, #names
end

return tables
