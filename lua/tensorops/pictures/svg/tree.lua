-- A tree that grows downward, or to the right if it would be too wide.
local colours = require("tensorops.pictures.colours")
local label = require("tensorops.pictures.label")

local WIDEST, BOX_HEIGHT, PADDING, DOT = 1000, 20, 6, 6
local DOWNWARD = { between_siblings = 8, between_levels = 26 }
local RIGHTWARD = { between_siblings = 4, between_levels = 20 }

---A node's box. "Across" runs from sibling to sibling, and "along" from parent to child.
---@class tensorops.Box
---@field across number Its size.
---@field along number
---@field span number What it and its descendants take across.
---@field children_span number
---@field start number Of that span.
---@field middle number Its place across.
---@field near number Its place along: the edge that faces its parent.

---Gives each subtree a span of its own, and puts each parent midway between its children.
---@param nodes tensorops.DrawnNode[]
---@param way table DOWNWARD or RIGHTWARD.
---@param character number
---@return table<tensorops.DrawnNode, tensorops.Box> boxes
---@return number across
---@return number along
local function lay_out(nodes, way, character)
  local boxes, levels = {}, {}
  for i = #nodes, 1, -1 do
    local node = nodes[i]
    local across, along = math.ceil(label.width(node.text) * character) + 2 * PADDING, BOX_HEIGHT
    if node.text == "" then
      across, along = DOT, DOT
    elseif way == RIGHTWARD then
      across, along = along, across
    end
    local children_span = 0
    for _, child in ipairs(node.children) do
      children_span = children_span + boxes[child].span
    end
    local span = math.max(across + way.between_siblings, children_span)
    boxes[node] = { across = across, along = along, span = span, children_span = children_span }
    -- To the right, a leaf has its line to itself, so a long label need not push its level out.
    local thickness = (way == DOWNWARD or #node.children > 0) and along or 0
    levels[node.depth] = math.max(levels[node.depth] or 0, thickness)
  end

  local root, reach = boxes[nodes[1]], 0
  root.start, root.near = 0, 0
  for _, node in ipairs(nodes) do
    local box = boxes[node]
    local start = box.start + (box.span - box.children_span) / 2
    for _, child in ipairs(node.children) do
      boxes[child].start, start = start, start + boxes[child].span
      boxes[child].near = box.near + levels[node.depth] + way.between_levels
    end
    reach = math.max(reach, box.near + box.along)
  end

  for i = #nodes, 1, -1 do
    local box, children = boxes[nodes[i]], nodes[i].children
    local middle = #children == 0 and box.start + box.span / 2
      or (boxes[children[1]].middle + boxes[children[#children]].middle) / 2
    local half = (box.across + way.between_siblings) / 2
    box.middle = math.max(box.start + half, math.min(middle, box.start + box.span - half))
  end
  return boxes, root.span, reach
end

---@param page tensorops.Canvas
---@param node tensorops.DrawnNode
---@param x number Of its box's corner.
---@param y number
---@param width number
---@param height number
local function add_node(page, node, x, y, width, height)
  local accent = page.fill(colours.ACCENT)
  if node.text == "" then
    page:rect(x, y, width, height, accent .. ' rx="3"')
    return
  elseif node.id then
    local fill = #node.children > 0 and accent .. ' opacity=".22"' or 'fill="#888" opacity=".16"'
    page:rect(x, y, width, height, fill .. ' rx="5"')
  end
  local style = node.id and 'xml:space="preserve"' or page.FAINT
  page:text(x + width / 2, y + height / 2 + 4, node.text, style)
end

---@param picture tensorops.TreePicture
---@param page tensorops.Canvas
---@return number width
---@return number height
local function draw(picture, page)
  local way = DOWNWARD
  local boxes, across, along = lay_out(picture.nodes, way, page.CHARACTER)
  if across > WIDEST then
    way = RIGHTWARD
    boxes, across, along = lay_out(picture.nodes, way, page.CHARACTER)
  end
  local function turned(a, b)
    if way == DOWNWARD then
      return a, b
    end
    return b, a
  end
  local function point(a, b)
    return ("%g %g"):format(turned(a, b))
  end

  page:add('<g %s text-anchor="middle">', page.MONOSPACE)
  for _, node in ipairs(picture.nodes) do
    local box = boxes[node]
    local stem = box.near + box.along
    for _, child in ipairs(node.children) do
      local middle, near = boxes[child].middle, boxes[child].near
      local fork, bend = near - way.between_levels, near - way.between_levels / 2
      local start = "M" .. point(box.middle, stem) .. "L" .. point(box.middle, fork)
      local curve = { point(box.middle, bend), point(middle, bend), point(middle, near) }
      local dashes = child.id and "" or ' stroke-dasharray="2 3"'
      page:add('<path d="%sC%s" %s%s/>', start, table.concat(curve, " "), page.RULE, dashes)
      stem = fork
    end
    local x, y = turned(box.middle - box.across / 2, box.near)
    add_node(page, node, x, y, turned(box.across, box.along))
  end
  page:add("</g>")
  return turned(across, along)
end

return draw
