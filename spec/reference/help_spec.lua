local T = require("tensorops")
local reference = require("tensorops.reference")
local types = require("tensorops.reference.types")

local function name_of(what)
  return (reference.find(what) or {}).name
end

describe("reference.find", function()
  local r = T.ragged({ { 1 } })

  it("takes a function, a method, a value or a namespace", function()
    assert.equal("T.concat", name_of(T.concat))
    assert.equal("T.sparse.from_edges", name_of(T.sparse.from_edges))
    assert.equal("T.tree.from_edges", name_of(T.tree.from_edges))
    assert.equal("Ragged:sum", name_of(r.sum))
    assert.equal("Tensor:sum", name_of(r.values.sum))
    assert.equal("Ragged", name_of(r))
    assert.equal("T.ragged", name_of(T.ragged))
    assert.equal("T", name_of(T))
  end)

  it("takes a name, whole or in part", function()
    for asked, found in pairs({
      ["T.concat"] = "T.concat",
      ["Ragged:pad"] = "Ragged:pad",
      ["Ragged.pad"] = "Ragged:pad",
      ["Ragged.values"] = "Ragged.values",
      ["sparse.eye"] = "T.sparse.eye",
      Ragged = "Ragged",
      pad = "Ragged:pad",
      unpad = "T.unpad",
    }) do
      assert.equal(found, name_of(asked))
    end
  end)

  it("gives nil for anything else", function()
    assert.is_nil(reference.find(nil))
    for _, other in ipairs({ "", "%", "T.pad", "Descent", 3, false, {}, print, name_of, 1LL }) do
      assert.is_nil(reference.find(other))
    end
  end)
end)

describe("an entry", function()
  it("names the type of its first result, if that is one of ours", function()
    assert.equal("Tensor", reference.find("Ragged:pad").returns)
    assert.equal("Ragged", reference.find("Ragged:abs").returns)
    assert.equal("Ragged", reference.find("T.ragged").returns)
    assert.equal("Strings", reference.find("Vocab.words").returns)
    assert.is_nil(reference.find("Tensor:size").returns)
  end)

  it("reads as its signature, description, parameters, options and example", function()
    local expected = [[
Ragged:truncate(length, options?) -> Ragged

Cuts each sequence to at most `length`.

Parameters
  length  integer

Options
  keep   "first"|"last". Which end of a longer sequence stays; "first" by
         default.
  level  integer. The level whose lengths are cut; the innermost by default.

Example
  T.ragged({ { 1, 2, 3 }, { 4 } }):truncate(2, { keep = "last" }) --> { { 2, 3 }, { 4 } }]]
    assert.equal(expected, reference.text(reference.find("truncate")))
  end)

  it("points to the others of its name, or from T to the namespaces and types", function()
    assert.matches("See also\n  Ragged:sum, Sparse:sum$", reference.text(reference.find("sum")))
    assert.matches("See also\n.*Ragged.*T%.sparse", reference.text(reference.find(T)))
  end)

  it("for a field, shows only the results that are about it", function()
    local text = reference.text(reference.find("Vocab.words"))
    assert.matches("local v = T.vocab.*\n  v.words +%-%->", text)
    assert.not_matches("v.unknown", text, 1, true)
  end)

  it("fits 100 columns", function()
    local too_wide = reference.select(function(entry)
      return reference.text(entry):find(("[^\n]"):rep(101)) ~= nil
    end)
    assert.is_nil(too_wide[1] and too_wide[1].name)
  end)
end)

describe("the reference", function()
  it("has an overview of the functions and the types", function()
    assert.matches("\nT.tdm +build child from_info\n", reference.overview())
    assert.matches("\nTypes +Tensor Ragged ", reference.overview())
  end)

  it("finds where a type ends, past its brackets, quotes and results", function()
    assert.same({ '","|" "', "The mark." }, { types.take('","|" " The mark.') })
    assert.same({ "integer|{ axis: integer }", "" }, { types.take("integer|{ axis: integer }") })
    assert.same({ "fun(): integer?, any", "rows" }, { types.take("fun(): integer?, any rows") })
  end)
end)
