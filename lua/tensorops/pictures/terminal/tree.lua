-- A tree, a node to a line.
local colours = require("tensorops.pictures.colours")
local label = require("tensorops.pictures.label")

---@param node tensorops.DrawnNode
---@param pen tensorops.Pen
---@param width integer
---@return string
local function text_of(node, pen, width)
  local text = label.cut(node.text == "" and "•" or node.text, width)
  if not node.id then
    return pen:faint(text)
  end
  return #node.children > 0 and pen:painted(text, colours.NUMBERED_ACCENT) or text
end

---@param picture tensorops.TreePicture
---@param pen tensorops.Pen
---@return string[]
local function draw(picture, pen)
  local lines, stack = {}, { { node = picture.nodes[1], branch = "", below = "" } }
  while #stack > 0 do
    local item = table.remove(stack)
    local children, width = item.node.children, pen.columns - label.width(item.branch)
    lines[#lines + 1] = pen:faint(item.branch) .. text_of(item.node, pen, width)
    for i = #children, 1, -1 do
      local is_last = i == #children
      stack[#stack + 1] = {
        node = children[i],
        branch = item.below .. (is_last and "└─ " or "├─ "),
        below = item.below .. (is_last and "   " or "│  "),
      }
    end
  end
  return lines
end

return draw
