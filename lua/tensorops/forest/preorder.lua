-- Walks trees written as nested tables, with a stack of its own, so that any depth will do.
local args = require("tensorops.args")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local nested = require("tensorops.nested")
local scalar = require("tensorops.scalar")

local fail = entry.fail

---@param node any
---@param id integer
---@param tree integer
---@param is_open table<table, boolean> The node's ancestors.
local function check_node(node, id, tree, is_open)
  local fault
  if type(node) ~= "table" then
    fault = "must be a table of a label and then children, got " .. class.phrase(node)
  elseif is_open[node] then
    fault = "contains itself, which makes a cycle"
  elseif type(node[1]) ~= "string" and not scalar.sort_of(node[1]) then
    fault = "must begin with its label, a string or a number, got " .. class.phrase(node[1])
  elseif args.stray_key(node) ~= nil then
    fault = "must be a plain list, but has the key " .. class.phrase(args.stray_key(node))
  elseif id >= nested.MOST_ITEMS - 1 then
    fault = "is one too many: Lua tables hold under 2^27"
  end
  if fault then
    fail("node %d, in trees[%d], %s", id, tree, fault)
  end
end

---Lists the nodes in preorder.
---@param trees any
---@return integer[] parents
---@return any[] labels
---@return boolean has_text Whether any label is a string.
local function preorder(trees)
  local parents, labels, has_text = {}, {}, false
  local is_open = {}
  -- The path from the list of trees down to the open node: tables, ids, and the item last read.
  local tables, ids, places, depth = { args.list(trees, "trees") }, { -1 }, { 0 }, 1
  while depth > 0 do
    local open, place = tables[depth], places[depth] + 1
    if place > #open then
      is_open[open], depth = nil, depth - 1
    else
      local node, id = open[place], #parents
      places[depth] = place
      check_node(node, id, places[1], is_open)
      parents[id + 1], labels[id + 1] = ids[depth], node[1]
      has_text = has_text or type(node[1]) == "string"
      is_open[node], depth = true, depth + 1
      tables[depth], ids[depth], places[depth] = node, id, 1
    end
  end
  return parents, labels, has_text
end

return preorder
