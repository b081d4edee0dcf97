-- Entries as plain text for a terminal.
local text = {}

local WIDTH = 80

---Breaks words into lines. The first starts with `head`, and the rest are indented as far.
---@param head string
---@param words string
---@return string
local function wrapped(head, words)
  local lines, line = {}, nil
  for word in words:gmatch("%S+") do
    if line and #line + 1 + #word > WIDTH then
      lines[#lines + 1], line, head = line, nil, (" "):rep(#head)
    end
    line = line and line .. " " .. word or head .. word
  end
  lines[#lines + 1] = line or head:gsub("%s+$", "")
  return table.concat(lines, "\n")
end

---@param items tensorops.Item[]
---@return string
local function item_rows(items)
  local rows, widest = {}, 0
  for _, item in ipairs(items) do
    widest = math.max(widest, #item.name)
  end
  for i, item in ipairs(items) do
    local head = "  " .. item.name .. (" "):rep(widest - #item.name + 2)
    local meaning = item.text ~= "" and item.text or item.about_type
    rows[i] = wrapped(head, meaning and item.type .. ". " .. meaning or item.type)
  end
  return table.concat(rows, "\n")
end

---@param entry tensorops.Entry
---@param kind string
---@return string
local function member_names(entry, kind)
  local names = {}
  for _, member in ipairs(entry.members) do
    names[#names + 1] = member.kind == kind and member.key or nil
  end
  return wrapped("  ", table.concat(names, " "))
end

---@param entry tensorops.Entry
---@param related string[] The names of other entries to point to.
---@return string
function text.of_entry(entry, related)
  local heading = entry.signatures[1] and table.concat(entry.signatures, "\n") or entry.name
  local parts = { heading, wrapped("", entry.text) }
  local function section(title, body)
    parts[#parts + 1] = body:find("%S") and title .. "\n" .. body or nil
  end
  section("Parameters", item_rows(entry.parameters))
  section("Options", item_rows(entry.option_items))
  section("Results", item_rows(entry.results))
  section("Fields", member_names(entry, "field"))
  section("Functions", member_names(entry, "function"))
  section("Methods", member_names(entry, "method"))
  section("Operators", wrapped("  ", table.concat(entry.operators, ", ")))
  section("Example", "  " .. table.concat(entry.example, "\n  "))
  section("See also", wrapped("  ", table.concat(related, ", ")))
  return table.concat(parts, "\n\n")
end

---@param owners tensorops.Entry[] The namespaces and the types.
---@return string
function text.overview(owners)
  local rows, type_names = {}, {}
  for _, owner in ipairs(owners) do
    if owner.kind == "type" then
      type_names[#type_names + 1] = owner.name
    else
      rows[#rows + 1] = wrapped(("%-10s"):format(owner.name), member_names(owner, "function"))
    end
  end
  rows[#rows + 1] = wrapped("Types     ", table.concat(type_names, " "))
  local advice = 'Ask about any of them, as in help(T.concat), help("Ragged") or help("pad").'
  return table.concat({ wrapped("", owners[1].text), table.concat(rows, "\n"), advice }, "\n\n")
end

return text
