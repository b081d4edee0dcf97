local pages = require("tensorops.reference.markdown")()
local support = require("spec.support")

describe("docs/reference", function()
  local index = support.read_file("docs/reference/README.md")

  for name, text in pairs(pages) do
    it("has " .. name .. " as the doc comments give it", function()
      assert(support.read_file("docs/reference/" .. name) == text, "stale: run tools/reference")
      assert.matches("](" .. name .. ")", index, 1, true)
    end)
  end

  it("writes out once a method that types share, and links to it from each", function()
    assert.matches("\n## Tensor:abs\n", pages["tensor.md"], 1, true)
    assert.matches("[abs](tensor.md#tensorabs)", pages["ragged.md"], 1, true)
    assert.not_matches("## Ragged:abs", pages["ragged.md"], 1, true)
  end)
end)
