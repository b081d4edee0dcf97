-- Forests for the specs of the tree formats.
local trees = {}

-- The parents of a random forest that is numbered in preorder.
function trees.random_parents(random, count)
  local parents, open = {}, { -1 }
  for node = 1, count do
    parents[node] = open[#open]
    open[#open + 1] = node - 1
    for _ = 1, math.min(random:pick({ 0, 0, 1, 4 }), #open - 1) do
      open[#open] = nil
    end
  end
  return parents
end

-- Texts of one to five of the pieces each.
function trees.random_texts(random, count, pieces)
  local texts = {}
  for i = 1, count do
    texts[i] = ""
    for _ = 1, random:integer(1, 5) do
      texts[i] = texts[i] .. random:pick(pieces)
    end
  end
  return texts
end

-- The counts of trees, nodes and leaves, the greatest depth and the most children of a node.
function trees.facts(forest)
  return {
    trees = #forest,
    nodes = forest.nodes,
    leaves = #forest:parents():compress(forest:is_leaf()),
    depth = #forest:depths():bincount() - 1,
    children = #forest:children():lengths():bincount() - 1,
  }
end

return trees
