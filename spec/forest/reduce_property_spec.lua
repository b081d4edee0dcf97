local T = require("tensorops")
local array = require("spec.support.array")
local forest = require("spec.support.reference.forest")
local memory = require("spec.support.memory")
local samples = require("spec.support.samples")
local support = require("spec.support")

local SHAPES = {
  bushy = samples.parents.bushy,
  chain = samples.parents.chain,
  hubs = samples.parents.hubs,
  star = samples.parents.star,
}

-- A spine, each node of which also has a twig of three leaves: more children, but fewer nodes.
function SHAPES.twigs(_, count)
  return array.list(count, function(node)
    local place = node % 5
    return place == 0 and math.max(node - 5, -1) or node - math.max(place - 1, 1)
  end)
end

local function tensor(list, dtype, width, device)
  return array.to_misaligned(array.of(list, dtype, { #list / width, width }), device)
end

local function check_lists(expected, ragged)
  local lengths, members = {}, {}
  for i, list in ipairs(expected) do
    lengths[i] = #list
    for _, member in ipairs(list) do
      members[#members + 1] = member
    end
  end
  assert.close(lengths, ragged:lengths(), 0)
  assert.close(members, ragged.values, 0)
end

local function check_sums(f, parents, random)
  local width = random:pick({ 1, 3, 8 })
  local list = random:integers(#parents * width, -99, 99)
  local x, shape = tensor(list, "float32", width, f.device), { #parents, width }
  local subtrees, paths = forest.sums(parents, list, width)
  assert.same_bits(array.of(subtrees, "float32", shape), f:subtree_sum(x))
  assert.same_bits(array.of(paths, "float32", shape), f:path_sum(x))
end

-- A NaN must reach just the sums that its node is in.
local function check_spread(f, parents, random)
  local marks = array.repeated(#parents, 0)
  local x, node = T.ones({ #parents }, { device = f.device }), random:integer(1, #parents)
  marks[node], x[node - 1] = 1, 0 / 0
  local above, below = forest.sums(parents, marks, 1)
  assert.same_bits(array.of(above, "bool"), f:subtree_sum(x):isnan())
  assert.same_bits(array.of(below, "bool"), f:path_sum(x):isnan())
end

local function check_pool(f, trees, random)
  local list = random:integers(f.nodes, -999, 999)
  local maxima = array.repeated(#trees, -math.huge)
  for i, nodes in ipairs(trees) do
    for _, node in ipairs(nodes) do
      maxima[i] = math.max(maxima[i], list[node + 1])
    end
  end
  assert.close(maxima, f:pool(tensor(list, "int32", 1, f.device), "max"), 0)
end

local function check_ancestors(f, parents, random)
  local ids = random:integers(20, 0, #parents - 1)
  ids[#ids + 1] = f:roots()[0]
  local expected = array.list(#ids, function(i)
    return forest.ancestors(parents, ids[i + 1])
  end)
  check_lists(expected, f:ancestors(ids))
end

local function check_take(f, parents, trees, random)
  local ids, old_ids, new_parents = random:integers(3, 0, #trees - 1), {}, {}
  for _, id in ipairs(ids) do
    local new_ids = { [-1] = -1 }
    for _, node in ipairs(trees[id + 1]) do
      new_ids[node], old_ids[#old_ids + 1] = #old_ids, node
    end
    for _, node in ipairs(trees[id + 1]) do
      new_parents[#new_parents + 1] = new_ids[parents[node + 1]]
    end
  end
  local taken, found_ids = f:take(ids)
  assert.close(old_ids, found_ids, 0)
  assert.close(new_parents, taken:parents(), 0)
end

describe("a forest is reduced and listed as in the reference", function()
  support.each_device(function(device)
    for name, make_parents in pairs(SHAPES) do
      for count, index_dtype in pairs({ [1] = "int32", [70] = "int64", [9001] = "int32" }) do
        it(("for %d nodes: %s"):format(count, name), function()
          local random = support.random(count + #name)
          local parents = samples.renumbered(random, make_parents(random, count))
          local f = T.tree.from_parents(parents, { device = device, index_dtype = index_dtype })
          local survey = forest.survey(parents)
          local trees = forest.grouped(survey.tree_ids)
          check_sums(f, parents, random)
          check_spread(f, parents, random)
          check_pool(f, trees, random)
          check_ancestors(f, parents, random)
          check_take(f, parents, trees, random)
          check_lists(forest.grouped(survey.depths), f:levels())
        end)
      end
    end

    it("for deep trees side by side, in memory near their size", function()
      local random, parents = support.random(1), {}
      for _, name in ipairs({ "twigs", "hubs", "chain", "twigs" }) do
        local first = #parents
        for i, parent in ipairs(SHAPES[name](random, 3000)) do
          parents[first + i] = parent == -1 and -1 or first + parent
        end
      end
      parents = samples.renumbered(random, parents)
      local f = T.tree.from_parents(parents, { device = device })
      local before = memory.settled(device)
      check_sums(f, parents, random)
      check_ancestors(f, parents, random)
      assert.is_true(memory.settled(device) - before < 100 * f.nodes)
    end)
  end)
end)
