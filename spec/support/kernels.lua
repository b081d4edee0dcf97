-- Calls that between them reach every kernel that the CPU compiles for several sets of vector
-- instructions. Each gives a list of tensors, and takes a factor for the size of its inputs.
local T = require("tensorops")

local FLOATS = { "float16", "bfloat16", "float32", "float64" }
local INTEGERS = { "int8", "uint8", "int16", "int32", "int64" }
-- About the sizes of vectors, and the limits of the paths for narrow rows.
local WIDTHS = { 1, 2, 3, 4, 7, 8, 12, 17, 32, 33, 64, 70, 133 }

local function ids(count, limit, seed)
  return T.randint(0, limit, { count }, { seed = seed or 1, dtype = "int32" })
end

local function noise(shape, dtype)
  local x = T.randn(shape, { dtype = "float64", seed = 1 })
  return (dtype and dtype:find("int") and (x:abs() * 20):floor() or x):astype(dtype or "float32")
end

-- Many are empty or short, and the first is long.
local function batch(steps, width, dtype)
  local draws = ids(steps, 100)
  local lengths = (draws * draws * draws):floordiv(10000):bincount(100)
  return T.ragged.from_lengths(noise({ steps, width }, dtype), lengths)
end

local function graph(entries, size, dtype, seed)
  local options = { values = noise({ entries }, dtype), shape = { size, size } }
  return T.sparse.from_edges(ids(entries, size, seed), ids(entries, size, (seed or 1) + 1), options)
end

local function forest(nodes)
  local places = T.arange(nodes, { dtype = "int32" })
  return T.tree.from_parents(ids(nodes, 2 ^ 20) % (places + 1) - 1)
end

local kernels = {}

function kernels.moves(keep, size)
  for _, width in ipairs(WIDTHS) do
    local x, r = noise({ 9 * size, width }, "uint8"), batch(9 * size, width, "int16")
    keep(T.concat({ x, x }, 1), T.concat({ x, noise({ #x, 5 }, "uint8"), x }, 1), x:clone())
    keep(unpack(T.concat({ x, x }, 1):split({ width, width }, 1)))
    keep(x:transpose(), x:take(ids(20, #x)), x:take(ids(5, width), 1), T.full({ width }, 7))
    for _, layout in ipairs({ "batch", "time" }) do
      local padded = r:pad({ layout = layout })
      keep(padded, T.unpad(padded, r:lengths(), { layout = layout }).values)
    end
    keep(r:take(ids(50, #r)).values)
  end
  keep(noise({ 2, 2, 600 }):transpose({ 1, 0, 2 }))
end

function kernels.folds(keep, size)
  for _, dtype in ipairs({ "float16", "float32", "float64", "int32" }) do
    for _, width in ipairs(WIDTHS) do
      local r = batch(math.ceil(60 * size / width), width, dtype)
      for _, op in ipairs({ "sum", "mean", "min", "max", "argmax", "logsumexp" }) do
        keep(r[op](r, { empty = 0 }))
      end
      keep(r:cumsum().values, r:softmax().values, r.values:norm(0))
    end
  end
end

function kernels.lookups(keep, size)
  local bags = batch(10 * size, 1):lengths()
  local r = T.ragged.from_lengths(ids(10 * size, 9), bags)
  for _, dtype in ipairs(FLOATS) do
    for _, width in ipairs(WIDTHS) do
      local rows, weights = noise({ 9, width }, dtype), noise({ 10 * size }, dtype)
      keep(r:lookup(rows), r:lookup(rows, { weights = weights }))
      keep(r:lookup(rows, { weights = weights, reduce = "max" }))
    end
  end
end

function kernels.arithmetic(keep, size)
  for _, dtypes in ipairs({ FLOATS, INTEGERS }) do
    for _, dtype in ipairs(dtypes) do
      local x = noise({ 3 * size, 7 }, dtype)
      keep(x + x[0], x * x:take({ 0 }, 1), x:floordiv(3), x:abs(), x:lt(x[1]))
      keep(T.where(x:gt(1), x, x[1]), x:astype("float32"), x:astype("float16"))
      if dtypes == FLOATS then
        keep(x:exp(), x:abs():log(), x:tanh(), x / 3)
      end
    end
  end
end

function kernels.orders(keep, size)
  for _, limit in ipairs({ 10, 5000, 2 ^ 30 }) do
    local x = ids(400 * size, limit)
    keep(x:argsort(), x:sort(), (x:unique()), (x:topk(5)), x:sort():searchsorted(ids(50, limit)))
  end
  keep(noise({ 5, 20 * size }):argsort(1), T.randperm(10 * size, { seed = 1 }))
end

function kernels.sparse(keep, size)
  for _, dtype in ipairs({ "float32", "float64" }) do
    local s, t = graph(30 * size, 90, dtype):to_csr(), graph(9 * size, 90, dtype, 3):to_csr()
    local dense = s:to_dense()
    for _, made in ipairs({ s + t, s * t, s:transpose(), s:matmul(t), dense:to_csr() }) do
      keep(made.crows, made.cols, made.values)
    end
    keep(dense, dense:to_coo().indices, s:to_coo():to_dense(), s:sum(0), s:diagonal())
    keep(s:matmul(noise({ 90 }, dtype)), t:matmul(noise({ 90 }, dtype)))
    for _, width in ipairs({ 3, 20 }) do
      local x = noise({ 90, width }, dtype)
      keep(s:matmul(x), s:sampled_matmul(x, x:transpose()).values)
    end
  end
  keep(noise({ 9, size }, "int32"):matmul(noise({ size, 20 }, "int32")))
end

function kernels.trees(keep, size)
  local f = forest(3 * size)
  for _, dtype in ipairs({ "float16", "float32", "float64" }) do
    for _, width in ipairs({ 1, 3, 8, 13, 40 }) do
      local x, options = noise({ 3 * size, width }, dtype), { depth = 3 }
      local cols = f:tree2col(x, options)
      keep(cols, f:col2tree(cols, options), f:tree2col(x), f:subtree_sum(x))
    end
  end
  keep(f:conv(noise({ 3 * size, 8 }), noise({ 8, 3, 5 })))
end

function kernels.retrieval(keep, size)
  local index = T.tdm.build(noise({ 3 * size, 20 }), { seed = 1 })
  keep(index:search(noise({ 4, 20 }), { k = 5, beam = 10 }))
end

local calls = {}
for name, kernel in pairs(kernels) do
  calls[name] = function(size)
    local results = {}
    kernel(function(...)
      for _, x in ipairs({ ... }) do
        results[#results + 1] = x
      end
    end, size)
    return results
  end
end
return calls
