-- The lists that name the nodes of a tree, or the rows and the columns of a matrix.
local args = require("tensorops.args")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local label = require("tensorops.pictures.label")
local numbers = require("tensorops.pictures.numbers")
local words = require("tensorops.words")

local label_list = {}

---@class tensorops.LabelList
---@field name string What a message calls it.
---@field items any

---@param list tensorops.LabelList
---@param count integer
---@param what string Such as "the forest's 3 nodes".
function label_list.check(list, count, what)
  local items, kind = list.items, class.name_of(list.items)
  if type(items) == "table" then
    args.list(items, list.name)
  elseif kind == "Tensor" and items.ndim ~= 1 then
    entry.fail("%s must be a vector, got the shape %s", list.name, words.shape(items.shape))
  elseif kind ~= "Tensor" and kind ~= "Strings" and kind ~= "Vocab" then
    entry.fail("%s must be Strings, a list or a tensor, got %s", list.name, class.phrase(items))
  end
  if #items ~= count then
    entry.fail("%s must have an item for each of %s, got %d", list.name, what, #items)
  end
end

---@param list tensorops.LabelList
---@param id integer From 0.
---@return string
function label_list.text(list, id)
  local item = list.items[type(list.items) == "table" and id + 1 or id]
  if type(item) == "string" then
    return label.safe(item)
  elseif type(item) == "number" then
    return item % 1 == 0 and words.number(item) or numbers.rounded(item, 6)
  elseif type(item) ~= "boolean" and (type(item) ~= "cdata" or class.name_of(item)) then
    local message = "%s[%d] must be a string or a number, got %s"
    entry.fail(message, list.name, id + 1, class.phrase(item))
  end
  return words.number(item)
end

return label_list
