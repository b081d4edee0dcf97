-- Retrieval trees.
local array = require("spec.support.array")
local beam = require("spec.support.reference.beam")
local numbers = require("spec.programs.model.numbers")
local ragged = require("spec.support.reference.ragged")
local sequences = require("spec.support.reference.sequences")
local source = require("spec.programs.source")
local tensors = require("spec.programs.model.tensors")

local ops = {}

local function rows_of(x)
  return ragged.group(x.data, array.repeated(x.shape[1], x.shape[2]))
end

-- A table of nodes as a list of rows, and as an operand.
local function new_info(g)
  local nodes = 1 + math.min(g:count(8), 3000)
  local shape =
    { nodes = nodes, tops = g:integer(1, math.min(nodes, 3)), branching = g:integer(1, 5) }
  local info = beam.random_info(g.random, shape)
  return info, g:ids(sequences.concat(info, 0), { #info, #info[1] })
end

ops["T.tdm.child"] = function(g)
  local info, given = new_info(g)
  local count, dtype = g:integer(1, #info[1] - 3), g:pick(array.INDEX_DTYPES)
  local ids, given_ids = g:positions(g:count(count), #info)
  local children = array.list(#ids * count, function(i)
    return info[ids[math.floor(i / count) + 1] + 1][4 + i % count]
  end)
  local items = tensors.map(children, function(child)
    return numbers.bit(info[child + 1][1] ~= 0)
  end)
  local results =
    { tensors.new(dtype, { #ids, count }, children), tensors.new(dtype, { #ids, count }, items) }
  g:emit(results, "T.tdm.child($, $, $)", given_ids, given, { count = count, dtype = dtype })
end

local function new_index(g)
  local info, given = new_info(g)
  local vectors =
    g:tensor({ dtypes = numbers.FLOATS, tame = true, shape = { #info, 1 + g:size(17) } })
  local index = { kind = "TreeIndex", info = info, vectors = vectors, dtype = vectors.dtype }
  return g:emit(index, "T.tdm.from_info($, $)", given, vectors)
end
ops["T.tdm.from_info"] = new_index

ops["TreeIndex:to"] = function(g)
  local index = g:reuse("TreeIndex") or new_index(g)
  local copy =
    { kind = "TreeIndex", info = index.info, vectors = index.vectors, dtype = index.dtype }
  g:emit(copy, '$:to("cpu"):to(device)', index)
end

-- The items and the scores of all queries, from those of one.
local function found(vectors, queries, k, search)
  local items, scores = {}, {}
  for i, query in ipairs(rows_of(queries)) do
    items[i], scores[i] = search(query, i)
  end
  local shape, dtype = { #items, k }, numbers.promote(vectors.dtype, "float32")
  return {
    tensors.ids(sequences.concat(items, 0), shape),
    tensors.new(dtype, shape, sequences.concat(scores, 0)),
  }
end

local function queries_for(g, vectors)
  return g:tensor({
    dtypes = { vectors.dtype },
    tame = true,
    shape = { g:size(9), vectors.shape[2] },
  })
end

ops["TreeIndex:search"] = function(g)
  local index, k = g:reuse("TreeIndex") or new_index(g), 1 + g:size(9)
  local queries, vectors, width =
    queries_for(g, index.vectors), rows_of(index.vectors), k + g:size(70)
  local results = found(index.vectors, queries, k, function(query)
    return beam.search(index.info, vectors, query, { k = k, beam = width })
  end)
  g:emit(results, "$:search($, $)", index, queries, { k = k, beam = width })
end

-- Whatever tree is built, a beam as wide as the items finds what brute force does.
ops["T.tdm.build"] = function(g)
  local count, k = 1 + math.min(g:count(8), 2000), 1 + g:size(5)
  local vectors =
    g:tensor({ dtypes = numbers.FLOATS, tame = true, shape = { count, 1 + g:size(9) } })
  local queries, rows = queries_for(g, vectors), rows_of(vectors)
  local leaves = array.list(count, function(item)
    return { item + 1 }
  end)
  local results = found(vectors, queries, k, function(query)
    return beam.brute_force(leaves, rows, query, k)
  end)
  local options = { branching = g:integer(2, 5), seed = 1, device = source.DEVICE }
  g:emit(
    results,
    "T.tdm.build($, $):search($, $)",
    vectors,
    options,
    queries,
    { k = k, beam = count + k }
  )
end

return ops
