-- Reads the manual's pages: their fenced blocks, links and anchors.
local markdown = {}

function markdown.pages()
  local pages, listing = { "README.md" }, assert(io.popen("find docs -name '*.md' | sort"))
  for page in listing:lines() do
    pages[#pages + 1] = page
  end
  listing:close()
  return pages
end

-- Gives the blocks, each { language, line, text, notes, follows }, and the lines outside them.
-- `notes` has the comments `<!-- key: value -->` just above the block, and `follows` is true if
-- only those and blank lines part it from the block before.
function markdown.read(page)
  local blocks, prose, notes = {}, {}, {}
  local block, indent, follows
  local number = 0
  for line in io.lines(page) do
    number = number + 1
    local key, value = line:match("^ *<!%-%- ([%l ]+): (.*) %-%->$")
    if block and line == indent .. "```" then
      block, follows = nil, true
    elseif block then
      block.text = block.text .. line:sub(#indent + 1) .. "\n"
    elseif line:find("^ *```") then
      indent = line:match("^ *")
      local language = line:match("```(.*)")
      block = { language = language, line = number, text = "", notes = notes, follows = follows }
      blocks[#blocks + 1], notes = block, {}
    elseif key then
      notes[key] = value
    elseif line ~= "" then
      prose[#prose + 1], notes, follows = line, {}, false
    end
  end
  assert(not block, page .. " ends within a block")
  return blocks, prose
end

-- Where the page's links and pictures lead.
function markdown.links(page)
  local _, prose = markdown.read(page)
  local links = {}
  for _, line in ipairs(prose) do
    line = line:gsub("`[^`]*`", "")
    for _, pattern in ipairs({ "%]%(([^)]+)%)", ' src="([^"]+)"', ' href="([^"]+)"' }) do
      for target in line:gmatch(pattern) do
        links[#links + 1] = target
      end
    end
  end
  return links
end

-- The set of the anchors that GitHub gives the page's headings.
function markdown.anchors(page)
  local _, prose = markdown.read(page)
  local anchors, uses = {}, {}
  for _, line in ipairs(prose) do
    local heading = line:match("^#+ (.*)")
    if heading then
      local slug = heading:lower():gsub("×", ""):gsub("[^%w _%-\128-\255]", ""):gsub(" ", "-")
      anchors[uses[slug] and slug .. "-" .. uses[slug] or slug] = true
      uses[slug] = (uses[slug] or 0) + 1
    end
  end
  return anchors
end

return markdown
