-- Runs the manual's Lua examples. The blocks of a page run in order, as one script.
local examples = require("spec.support.examples")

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

-- The page with all but its Lua blanked, so that a failure has the page's line number.
local function script_of(page)
  local lines, in_lua = {}, false
  for line in io.lines(page) do
    local is_fence = line:find("^```")
    lines[#lines + 1] = in_lua and not is_fence and line or ""
    in_lua = line == "```lua" or in_lua and not is_fence
  end
  return table.concat(lines, "\n")
end

describe("the manual", function()
  for _, page in ipairs(PAGES) do
    it("shows true results in " .. page, function()
      local script = script_of(page)
      assert.matches("-->", script, 1, true)
      examples.run(script, page)
    end)
  end
end)
