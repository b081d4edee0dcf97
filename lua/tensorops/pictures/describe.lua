-- Turns a value into the description of a picture, which a renderer then draws.
local args = require("tensorops.args")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local histogram = require("tensorops.pictures.histogram")
local label = require("tensorops.pictures.label")
local tree = require("tensorops.pictures.tree")

---How much a renderer can show. Lengths are in its own unit, which is as wide as it is high.
---@class tensorops.Room
---@field width integer Of a grid.
---@field height integer
---@field least_width integer Of a cell; its width is a multiple of this.
---@field least_height integer
---@field largest integer The longest side of a cell.
---@field labels tensorops.LabelRoom
---@field bars integer The most bars of a histogram.
---@field nodes integer The most nodes of a tree.
---@field depth integer The deepest of them.

---The room for the labels of a grid.
---@class tensorops.LabelRoom
---@field pitch integer The least side of a cell that has one.
---@field rows integer The most that are labelled.
---@field columns integer
---@field longest integer In characters.
---@field margin integer What those of the rows take from the grid's width.

---@class tensorops.Picture
---@field kind "grid"|"bars"|"tree"|"blank"
---@field notes string[] What a reader must know, such as what is left out.
---@field title? string

local OPTIONS = { "title", "level", "tree", "labels" }
local OWNERS = { level = "Ragged", tree = "Forest", labels = "Tensor, Sparse or Forest" }
local LONGEST_TITLE = 100

---@type table<string, fun(value: any, room: tensorops.Room, options: table): tensorops.Picture>
local PICTURES = {
  Tensor = require("tensorops.pictures.heat_map"),
  Sparse = require("tensorops.pictures.pattern"),
  Ragged = histogram.of_ragged,
  Strings = histogram.of_strings,
  Forest = tree,
}

local ADVICE = {
  Vocab = "; its words have one",
  TreeIndex = "; its info and its vectors have one",
  table = "; choose one of its entries, or make a tensor of it",
}

---The columns that label the nodes, in the tables that tree files load as.
local LABEL_COLUMNS = { "label", "word", "form", "deprel", "name" }

---Takes a loaded tree file for its forest and its labels, and any other value as it is.
---@param value any
---@param options table<string, any>
---@return any value
---@return tensorops.LabelList[]
local function unwrap(value, options)
  local columns = { options.labels ~= nil and { name = "labels", items = options.labels } or nil }
  if type(value) ~= "table" or class.name_of(rawget(value, "forest")) ~= "Forest" then
    return value, columns
  end
  for _, name in ipairs(options.labels == nil and LABEL_COLUMNS or {}) do
    columns[#columns + 1] = value[name] and { name = name, items = value[name] } or nil
  end
  return value.forest, columns
end

---@param given any
---@param options any
---@param room tensorops.Room
---@return tensorops.Picture
local function describe(given, options, room)
  options = args.options(options, OPTIONS)
  local value, columns = unwrap(given, options)
  local name = class.name_of(value) or type(value)
  if not PICTURES[name] then
    local message = "a Tensor, Ragged, Strings, Sparse or Forest has a picture, but not %s%s"
    entry.fail(message, class.phrase(value), ADVICE[name] or "")
  end
  for _, option in ipairs(OPTIONS) do
    if options[option] ~= nil and not (OWNERS[option] or name):find(name) then
      entry.fail("the option %s is for a %s, but this is a %s", option, OWNERS[option], name)
    end
  end

  local choices = { level = options.level, tree = options.tree, labels = columns }
  local picture = PICTURES[name](value, room, choices)
  picture.title = tostring(value):match("[^\n]*")
  if options.title ~= nil then
    table.insert(picture.notes, 1, picture.title)
    picture.title = label.cut(label.safe(args.string(options.title, "title")), LONGEST_TITLE)
  end
  return picture
end

return describe
