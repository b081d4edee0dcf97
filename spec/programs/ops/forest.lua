-- Making forests, reading them, and sums and convolutions over them.
local array = require("spec.support.array")
local forest = require("spec.support.reference.forest")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local sequences = require("spec.support.reference.sequences")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

ops["T.tree.from_parents"] = operands.new_forest

ops["T.tree.from_edges"] = function(g)
  local parents, base, ends = operands.parents(g), g:pick({ 0, 1 }), {}
  local edge_order = g.random:permutation(#parents)
  for _, node in ipairs(edge_order) do
    -- With base 1, a root's edge is padding.
    if parents[node + 1] + base >= 0 then
      table.move({ parents[node + 1] + base, node + base }, 1, 2, #ends + 1, ends)
    end
  end
  local edges, options = g:ids(ends, { #ends / 2, 2 }), { nodes = #parents, base = base }
  local f = values.forest(parents, edge_order)
  g:emit(f, "T.tree.from_edges($, $)", edges, g:structure_options(options))
end

ops["T.tree.from_tables"] = function(g)
  local trees, parents, path = {}, {}, {}
  for node = 0, g:size(20) do
    local depth, branch = g:integer(0, #path), { node }
    path = array.joined({ unpack(path, 1, depth) }, { branch })
    parents[node + 1] = depth > 0 and path[depth][1] or -1
    table.insert(path[depth] or trees, branch)
  end
  g:emit(values.forest(parents), "T.tree.from_tables($, $)", trees, g:structure_options())
end

-- The forest of some groups of nodes, each { a forest, whole trees' nodes }, numbered in turn.
local function gathered(groups)
  local parents, edge_order = {}, {}
  for _, group in ipairs(groups) do
    local f, nodes, new_ids = group[1], group[2], {}
    for i, node in ipairs(nodes) do
      new_ids[node] = #parents + i - 1
    end
    for _, node in ipairs(nodes) do
      parents[#parents + 1] = new_ids[f.parents[node + 1]] or -1
      edge_order[#edge_order + 1] = f.parents[node + 1] == -1 and new_ids[node] or nil
      for _, child in ipairs(f.children[node + 1]) do
        edge_order[#edge_order + 1] = new_ids[child]
      end
    end
  end
  return values.forest(parents, edge_order)
end

local function whole(f)
  return { f, tensors.range(#f.parents) }
end

ops["Forest:concat"] = function(g)
  local parts = array.list(g:integer(1, 3), function()
    return g:flag() and operands.new_forest(g) or operands.forest(g)
  end)
  g:emit(gathered(tensors.map(parts, whole)), "T.concat($)", parts)
end

ops["Forest:to"] = function(g)
  local f = operands.forest(g)
  g:emit(gathered({ whole(f) }), '$:to("cpu"):to(device)', f)
end

ops["Forest:take"] = function(g)
  local f = operands.forest(g)
  local ids, given = g:positions(g:size(#f.roots + 2), #f.roots)
  local trees = sequences.take(forest.grouped(f.tree_ids), ids)
  local groups = tensors.map(trees, function(nodes)
    return { f, nodes }
  end)
  g:emit({ gathered(groups), values.stored_ids(sequences.concat(trees, 0)) }, "$:take($)", f, given)
end

-- Stored ids are widened, since later steps must know their dtype.
local function define_look(name, model_of)
  ops["Forest:" .. name] = function(g)
    local f = operands.forest(g)
    g:emit(model_of(f), "$:" .. name .. '():astype("int64")', f)
  end
end

for _, name in ipairs({ "parents", "roots", "depths", "tree_ids", "sizes" }) do
  define_look(name, function(f)
    return tensors.ids(f[name])
  end)
end

define_look("is_leaf", function(f)
  return tensors.ids(tensors.map(f.children, function(children)
    return numbers.bit(#children == 0)
  end))
end)

define_look("children", function(f)
  return values.ragged_of_ids(f.children)
end)

define_look("levels", function(f)
  return values.ragged_of_ids(forest.grouped(f.depths))
end)

ops["Forest:ancestors"] = function(g)
  local f = operands.forest(g)
  local ids, given = g:positions(g:size(9), #f.parents)
  local lists = tensors.map(ids, function(node)
    return forest.ancestors(f.parents, node)
  end)
  g:emit(values.ragged_of_ids(lists), '$:ancestors($):astype("int64")', f, given)
end

for which, name in ipairs({ "subtree_sum", "path_sum" }) do
  ops["Forest:" .. name] = function(g)
    local f = operands.forest(g)
    local x = g:tensor({ tame = true, shape = operands.rows(g, #f.parents) })
    local exact = select(which, forest.sums(f.parents, x.data, tensors.width(x)))
    g:emit(tensors.new(numbers.sum_dtype(x.dtype), x.shape, exact), "$:" .. name .. "($)", f, x)
  end
end

-- The result of compute(list...) on the operands' elements. Its errors go by the size of the terms.
local function weighted(shape, compute, ...)
  local given, lists, sizes, scale = { ... }, {}, {}, 1e-3
  for i, x in ipairs(given) do
    lists[i], sizes[i] = x.data, tensors.map(x.data, math.abs)
  end
  for _, size in ipairs(compute(unpack(sizes))) do
    scale = math.max(scale, size)
  end
  local result = tensors.inexact(tensors.new(given[1].dtype, shape, compute(unpack(lists))), scale)
  result.beyond = result.dtype == "float16" and scale > 6e4
  return result
end

-- The scene has a forest `f`, its `nodes`, a `width`, `options`, and a maker of `floats`.
local function define_patches(name, finish)
  ops["Forest:" .. name] = function(g)
    local f, dtypes = operands.forest(g), { g:pick(numbers.FLOATS) }
    local scene =
      { f = f, nodes = #f.parents, width = g:size(math.floor(2 + g.budget / (#f.parents + 1))) }
    scene.options = { depth = g:integer(1, 4), weights = g:pick({ "paddle", "tbcnn" }) }
    function scene.floats(shape)
      return g:tensor({ dtypes = dtypes, tame = true, shape = shape })
    end
    function scene.tree2col(x)
      return forest.tree2col(f.children, x, scene.width, scene.options)
    end
    function scene.col2tree(cols)
      return forest.col2tree(f.children, cols, scene.width, scene.options)
    end
    finish(g, scene)
  end
end

define_patches("tree2col", function(g, scene)
  local x = scene.floats({ scene.nodes, scene.width })
  scene.options.transpose = g:flag()
  local cols = weighted({ scene.nodes, scene.width, 3 }, scene.tree2col, x)
  g:emit(cols, "$:tree2col($, $)", scene.f, x, scene.options)
end)

define_patches("col2tree", function(g, scene)
  local cols = scene.floats({ scene.nodes, scene.width, 3 })
  local x = weighted({ scene.nodes, scene.width }, scene.col2tree, cols)
  g:emit(x, "$:col2tree($, $)", scene.f, cols, scene.options)
end)

define_patches("conv", function(g, scene)
  local nodes, width, outputs = scene.nodes, scene.width, g:size(9)
  local x, filter = scene.floats({ nodes, width }), scene.floats({ width, 3, outputs })
  local result = weighted({ nodes, outputs }, function(features, planes)
    return tensors.product(scene.tree2col(features), planes, { nodes, 3 * width, outputs })
  end, x, filter)
  g:emit(result, "$:conv($, $, $)", scene.f, x, filter, scene.options)
end)

local function transposed(list, rows, columns)
  return tensors.transpose(tensors.new("float64", { rows, columns }, list), { 1, 0 }).data
end

define_patches("conv_backward", function(g, scene)
  local nodes, inner, outputs = scene.nodes, 3 * scene.width, g:size(9)
  local x, filter = scene.floats({ nodes, scene.width }), scene.floats({ scene.width, 3, outputs })
  local grad = scene.floats({ nodes, outputs })
  local for_x = weighted(x.shape, function(slopes, planes)
    local back = transposed(planes, inner, outputs)
    return scene.col2tree(tensors.product(slopes, back, { nodes, outputs, inner }))
  end, grad, filter)
  local for_filter = weighted(filter.shape, function(features, slopes)
    local cols = transposed(scene.tree2col(features), nodes, inner)
    return tensors.product(cols, slopes, { inner, nodes, outputs })
  end, x, grad)
  g:emit(
    { for_x, for_filter },
    "$:conv_backward($, $, $, $)",
    scene.f,
    x,
    filter,
    grad,
    scene.options
  )
end)

return ops
