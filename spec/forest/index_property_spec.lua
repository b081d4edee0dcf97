local T = require("tensorops")
local array = require("spec.support.array")
local forest = require("spec.support.reference.forest")
local samples = require("spec.support.samples")
local support = require("spec.support")

local function check(f, parents, children, dtype)
  local expected, counts, leaves, members = forest.survey(parents), {}, {}, {}
  for i, list in ipairs(children) do
    counts[i], leaves[i] = #list, #list == 0 and 1 or 0
    for _, child in ipairs(list) do
      members[#members + 1] = child
    end
  end
  assert.same_bits(array.of(parents, dtype), f:parents())
  assert.same_bits(array.of(expected.roots, dtype), f:roots())
  assert.same_bits(array.of(expected.depths, dtype), f:depths())
  assert.same_bits(array.of(expected.tree_ids, dtype), f:tree_ids())
  assert.same_bits(array.of(expected.sizes, "int64"), f:sizes())
  assert.same_bits(array.of(leaves, "bool"), f:is_leaf())
  assert.same_bits(array.of(counts, "int64"), f:children():lengths())
  assert.same_bits(array.of(members, dtype), f:children().values)
end

local function check_parents(parents, dtype, device)
  local x = array.to_misaligned(array.of(parents, dtype), device)
  check(T.tree.from_parents(x, { index_dtype = dtype }), parents, forest.children(parents), dtype)
end

local function check_edges(parents, order, dtype, device)
  local ends = {}
  for _, node in ipairs(order) do
    if parents[node + 1] >= 0 then
      ends[#ends + 1], ends[#ends + 2] = parents[node + 1], node
    end
  end
  local edges = array.to_misaligned(array.of(ends, dtype, { #ends / 2, 2 }), device)
  local f = T.tree.from_edges(edges, { nodes = #parents, index_dtype = dtype })
  check(f, parents, forest.children(parents, order), dtype)
end

describe("a forest is indexed as in the reference", function()
  support.each_device(function(device)
    for name, make_parents in pairs(samples.parents) do
      for _, count in ipairs({ 1, 33, 40001 }) do
        it(("for %d nodes: %s"):format(count, name), function()
          local random = support.random(count)
          local parents = make_parents(random, count)
          check_parents(parents, "int32", device)
          parents = samples.renumbered(random, parents)
          check_parents(parents, "int64", device)
          check_edges(parents, random:permutation(count), random:pick(array.INDEX_DTYPES), device)
        end)
      end
    end

    it("for over 65,535 trees", function()
      check_parents(array.repeated(70000, -1), "int32", device)
    end)

    it("for a padded batch of over 65,535 samples", function()
      local random, ends, parents = support.random(1), {}, {}
      for _ = 1, 66000 do
        local first = #parents
        parents[first + 1] = -1
        for _ = 1, 3 do
          local nodes = #parents - first
          local parent = random:integer(0, nodes)
          ends[#ends + 1], ends[#ends + 2] = parent, parent > 0 and nodes + 1 or 0
          parents[#parents + 1] = parent > 0 and first + parent - 1 or nil
        end
      end
      local edges = array.to_tensor(array.of(ends, "int32", { 66000, 3, 2 }), device)
      check(T.tree.from_edges(edges, { base = 1 }), parents, forest.children(parents), "int32")
    end)
  end)
end)
