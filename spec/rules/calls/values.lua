-- The values that the valid calls name. Those with a size have `n` rows, sequences or nodes.
local T = require("tensorops")

local SOURCES = {
  x = "T.rand({ n, 2 }, { seed = 1, device = device })",
  vector = "T.randint(0, 4, n, { seed = 2, dtype = 'float64', device = device })",
  half = "x:astype('float16')",
  complex = "x:astype('complex64')",
  small = "T.tensor({ { 1, 2 }, { 3, 4 } }, { device = device })",
  cube = "T.rand({ n, 2, 3 }, { seed = 3, device = device })",
  ids = "T.randint(0, n, n, { seed = 4, device = device })",
  order = "T.randperm(n, { seed = 5, device = device })",
  range = "T.arange(n, { device = device })",
  mask = "vector:gt(1)",
  lengths = "range % 3",
  offsets = "T.concat({ range:rows(0, 1), lengths:cumsum() })",
  r = "T.ragged.from_lengths(vector, lengths)",
  bounds = "r:offsets()",
  r_ids = "T.ragged.from_lengths(ids, lengths)",
  nest = "T.ragged.from_lengths(x, { lengths, lengths })",
  padded = "(r:pad())",
  csr = "T.sparse.from_edges(ids, order, { values = vector, shape = { n, n } })",
  coo = "csr:to_coo()",
  batch = "T.stack({ csr, csr })",
  hybrid = "cube:to_coo(2)",
  parents = "(range - 2):floordiv(2)",
  edges = "T.stack({ parents, range }, 1):rows(2)",
  f = "T.tree.from_parents(parents)",
  filter = "T.ones({ 2, 3, 2 }, { device = device })",
  index = "T.tdm.build(x, { seed = 6 })",
  words = "T.strings({ 'to be', 'or', 'not', 'naïve' }):take(vector:to('cpu'))",
  tags = "T.strings({ 'a', 'b', 'c', 'd' }):take(vector:to('cpu'))",
  vocab = "T.vocab(words, { unknown = '?' })",
  columns = "{ id = ids, score = vector, word = words }",
  everything = "{ x, r, csr, coo, f, index, words, vocab, { epoch = 3, name = 'a' } }",
}

local function score(_, nodes)
  return nodes
end

local function saved(path, value)
  T.save(path, value)
  return path
end

-- Gives the scope in which to evaluate a call. Each value is made when it is first named, and `n`
-- must be a multiple of 3.
return function(device, n)
  local scope = { T = T, device = device, n = n, score = score, saved = saved }
  return setmetatable(scope, {
    __index = function(_, name)
      scope[name] = assert(load("return " .. assert(SOURCES[name], name), name, "t", scope))()
      return rawget(scope, name)
    end,
  })
end
