-- The entries as the pages of docs/reference, which tools/reference writes.
local entries = require("tensorops.reference.entries")
local words = require("tensorops.words")

local NOTICE = "<!-- Written by tools/reference from the doc comments in lua/tensorops. -->"

---@param owner tensorops.Entry
---@return string
local function file_of(owner)
  local name = owner.kind == "type" and owner.name or "Functions"
  return name:gsub("(%l)(%u)", "%1-%2"):lower() .. ".md"
end

---@param lines string[]
---@param label string
---@param items tensorops.Item[]
local function add_items(lines, label, items)
  for _, item in ipairs(items) do
    local meaning = item.text ~= "" and ". " .. item.text or ""
    lines[#lines + 1] = ("- %s`%s`: `%s`%s"):format(label, item.name, item.type, meaning)
  end
end

---@param entry tensorops.Entry
---@param marks string Those of its heading.
---@return string
local function section(entry, marks)
  local blocks, items = { marks .. " " .. entry.name }, {}
  if entry.signatures[1] then
    blocks[2] = "`" .. table.concat(entry.signatures, "`, or `") .. "`"
  end
  blocks[#blocks + 1] = entry.text
  add_items(items, "", entry.parameters)
  add_items(items, "option ", entry.option_items)
  add_items(items, "result ", entry.results)
  for _, member in ipairs(entry.members) do
    if member.kind == "field" then
      items[#items + 1] = ("- `%s`. %s"):format(member.signatures[1], member.text)
    end
  end
  if entry.operators[1] then
    items[#items + 1] = "- operators: `" .. table.concat(entry.operators, "`, `") .. "`"
  end
  blocks[#blocks + 1] = items[1] and table.concat(items, "\n")
  blocks[#blocks + 1] = "```lua\n" .. table.concat(entry.example, "\n") .. "\n```"
  return table.concat(blocks, "\n\n")
end

---A namespace or a type, with links to its members. One that types share is written out only once.
---@param owner tensorops.Entry
---@param link_by_place table<string, string> The members written out so far.
---@return string
local function chapter(owner, link_by_place)
  local sections, links = {}, {}
  for _, member in ipairs(owner.members) do
    if member.place and not link_by_place[member.place] then
      local anchor = member.name:lower():gsub("[.:]", "")
      link_by_place[member.place] = ("[%s](%s#%s)"):format(member.key, file_of(owner), anchor)
      sections[#sections + 1] = section(member, "##")
    end
    links[#links + 1] = link_by_place[member.place]
  end
  return table.concat({ section(owner, "#"), table.concat(links, ", "), unpack(sections) }, "\n\n")
end

---@return string
local function terms_chapter()
  local terms, lines = {}, { "# Types of arguments", "" }
  for i, name in ipairs(words.keys(entries.terms)) do
    terms[i] = entries.terms[name]
  end
  add_items(lines, "", terms)
  return table.concat(lines, "\n")
end

---The text of each page, by its file's name.
---@return table<string, string>
return function()
  local pages, link_by_place = {}, {}
  local function add(file, text)
    pages[file] = (pages[file] or NOTICE .. "\n") .. "\n" .. text .. "\n"
  end
  for _, owner in ipairs(entries.owners) do
    add(file_of(owner), chapter(owner, link_by_place))
  end
  add("arguments.md", terms_chapter())
  return pages
end
