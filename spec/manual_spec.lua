-- Runs the manual's Lua examples. The blocks of a page run in order, as one script.
local T = require("tensorops")

local PAGES = {
  "README.md",
  "docs/rules.md",
  "docs/tensors.md",
  "docs/ragged.md",
  "docs/batches.md",
  "docs/arithmetic.md",
  "docs/reductions.md",
  "docs/ordering.md",
  "docs/sparse.md",
  "docs/sparse-products.md",
  "docs/sparse-algebra.md",
  "docs/trees.md",
  "docs/tree-convolution.md",
  "docs/retrieval.md",
  "docs/text.md",
}

local function plain(value)
  if T.type(value) then
    return value:to_table()
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = plain(item)
  end
  return copy
end

-- `code --> results` and `code --> error: words` become assertions.
local function as_check(line)
  local code, shown = line:match("^(.-)%s+%-%-> (.*)$")
  if not code then
    return line
  end
  local words = shown:match("^error: (.*)")
  if words then
    return ("assert.refuses(function() local _ = %s end, %q)"):format(code, words)
  end
  return ("assert.same({ %s }, plain({ %s }))"):format(shown, code)
end

-- The page with all but its Lua blanked, so that a failure has the page's line number.
local function script_of(page)
  local lines, in_lua = {}, false
  for line in io.lines(page) do
    local is_fence = line:find("^```")
    lines[#lines + 1] = in_lua and not is_fence and as_check(line) or ""
    in_lua = line == "```lua" or in_lua and not is_fence
  end
  return table.concat(lines, "\n")
end

describe("the manual", function()
  for _, page in ipairs(PAGES) do
    it("shows true results in " .. page, function()
      local script = script_of(page)
      assert.matches("assert.same", script, 1, true)
      local globals = setmetatable({ T = T, plain = plain, assert = assert }, { __index = _G })
      assert(load(script, "@" .. page, "t", globals))()
    end)
  end
end)
