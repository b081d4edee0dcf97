-- Valid calls of every public function, over the names in values.lua. `a|b` stands for a call each.
local T = require("tensorops")

local CALLS = [[
T.devices|synchronize()
T.memory(device)
T.type(x)
T.seed|set_threads(1)
T.set_progress(true)
T.equal(r, r, { equal_nan = true })
T.equal|allclose(csr, coo)
T.equal|allclose(f, f)
T.equal|allclose(index, index)
T.equal(words, words)
T.allclose(x, half, { rtol = 0.1, atol = 0.1 })
x|r|csr|f|index:to("cpu")
x|r|csr|f|index|words|vocab:free()

T.tensor({ { 1, 2 }, { 3, 4 } }, { dtype = "int32", device = device })
T.tensor(x, "float32")
T.zeros|ones|rand|randn({ n, 2 }, { device = device })
T.full({ n }, 7, { device = device })
T.arange(1, n, 2, { device = device })
T.randint(1, 7, { n }, { seed = 1, device = device })
T.randperm(n, { device = device })
T.from_bytes("ABCD", { 2 }, { dtype = "int16", device = device })
T.concat|stack({ x, x }, 1)
T.where(mask, vector, 0)
T.where(r:gt(1), r, 0)
T.scatter(x, ids, n, { reduce = "mean", fill = 0 })
T.scatter(x, ids, n)
x|r:abs|conj|exp|floor|imag|isnan|log|log1p|logical_not|real|relu|round|sigmoid|sqrt|tanh()
vector|r:eq|ne|lt|le|gt|ge|floordiv|minimum|maximum|logical_and|logical_or(lengths)
x|r:clip(0, 1)
x|r|csr:astype("int32")
x:sum|mean|std|min|max|argmin|argmax|any|all|norm|logsumexp(0, { keepdims = true })
half|complex:sum|norm()
x:cumsum|diff|softmax|size|unsqueeze(1)
x:sort|argsort(0, { descending = true })
x:topk(2, 0)
x:clone|nonzero|to_csr|unique()
small|r:rows(0, 3)|words:to_table|each()
small:to("cpu"):data()
small:rows(0, 1):squeeze(0)
vector:rows(0, 1):item()
x:assign(small[0])
x:reshape({ 2, n })
x|r|csr|coo:rows(1, 3)
x:slice(1, 0, 1)
cube|batch:transpose({ 0, 2, 1 })
x:split({ 1, -1 }, 0, { keep = { true, false } })
x:split(2, 1)
x:take(ids, 0, { fill = 0 })
x:take({ 1, 0 }, 1)
vector:take_along(ids, 0)
x:compress(mask, 0)
x:repeat_each(lengths, 0)
x:repeat_each(2)
ids:bincount(n)
range:searchsorted(vector, { side = "right" })
ids:isin(lengths)
x|half:matmul(small)
x:transpose():matmul(csr)
cube:to_coo(2, { index_dtype = "int64" })

T.ragged({ { 7, 8 }, {}, { 9 } }, { levels = 1, device = device })
T.ragged({ x, small })
T.ragged.from_lengths(x, lengths, { dtype = "float32" })
T.ragged.from_offsets(x, { offsets, offsets }, { index_dtype = "int64" })
T.ragged.group_by(ids, x, { order_by = vector })
T.ragged.group_by(words, x, { order_by = tags })
T.unpad(padded, lengths, { side = "left", normalize = true })
T.concat({ r, r }, 1)
T.concat({ nest, nest })
nest:lengths|offsets|positions|row_ids(1)
r:sum|mean|min|max|argmin|argmax|any|all|logsumexp({ empty = 0 })
nest:sum|cumsum|softmax({ level = 0 })
r:sort|argsort({ descending = true })
r:unique()
r:topk|pack(2)
r:pad|mask({ length = 4, value = -1, side = "left", layout = "time" })
nest:pad|mask()
r:unpad(padded)
r|nest:take(ids)
r|nest:truncate(1, { keep = "last" })
r:compress(mask)
r:windows(2, { stride = 1 })
r|csr:with_values(vector)
r:batches({ size = n / 3, shuffle = true })
r:batches({ max_tokens = n, shuffle = true, seed = 1 })
r_ids:lookup(x, { reduce = "sum", weights = vector })
r_ids:lookup(x, { reduce = "max" })

T.sparse.coo(T.stack({ ids, lengths }), vector, { n, n }, { duplicates = "max" })
T.sparse.csr(offsets, ids, vector, { n, n })
T.sparse.from_edges(ids, lengths, { values = vector, shape = { n, n }, base = 0 })
T.sparse.from_edges(ids, order)
T.sparse.eye(n, { device = device })
T.sparse.diag(vector)
T.sparse.block_diag({ csr, csr })
T.concat({ csr, csr }, 1)
T.concat|stack({ coo, coo })
csr|coo|batch:to_coo|to_csr|transpose()
csr:to_ragged()
hybrid:to_dense()
csr:rows(0, 3):to_dense()
csr|coo:matmul(x)
csr:matmul(coo)
csr:sampled_matmul(x, x:transpose())
csr:scale({ rows = vector, cols = vector })
csr|coo:sum|softmax(0)
csr:sum|softmax|diagonal|prune(1)
csr:topk(1, 1)
csr|coo:take(ids, 0)
csr:take(ids, 1)

T.tree.from_parents(parents, { index_dtype = "int64" })
T.tree.from_edges(edges, { nodes = n, base = 0 })
T.tree.from_edges(T.stack({ edges, edges }), { nodes = { n, n } })
T.tree.from_tables({ { "S", { "NP" }, { "VP" } } }, { device = device })
T.concat({ f, f })
f:children|depths|is_leaf|levels|parents|roots|sizes|tree_ids()
f:ancestors(ids)
f:take({ 1, 0 })
f:path_sum|subtree_sum(x)
f:pool(x, "max")
f:tree2col(x, { depth = 3, weights = "tbcnn" })
f:tree2col(x, { transpose = true })
f:col2tree(cube)
f:conv(x, filter)
f:conv_backward(x, filter, x)

T.tdm.build(x, { branching = 3, seed = 1 })
T.tdm.from_info(index.info, index.vectors)
T.tdm.child(ids, index.info, { count = 2 })
index:search(small, { k = 2, beam = 2, exclude = { { 0 }, { 1, 2 } } })
index:search(small, { score = score, exclude = r_ids:rows(0, 2) })
index:sample(ids, { negatives = 1, seed = 1 })

T.strings({ "to", "be" })
T.vocab(words, { min_count = 1, max_size = 3, specials = { "<pad>" }, unknown = "?" })
words:compress(mask:to("cpu"))
words:lengths|unique()
words:split(" ")
words:take(ids:to("cpu"), { fill = "?" })
vocab:encode(words, { device = device })
vocab:decode(lengths:to("cpu"))

T.show(x, { title = "x" })
T.show(nest, { level = 1 })
T.show(csr)
T.show(f, { tree = 0, labels = tags })
T.save("a.safetensors", { [("k"):rep(5000)] = x, [("k"):rep(9000)] = r })
T.save("a.svg", f, { labels = vector })
T.save("a.csv", columns, { columns = { "id", "word" }, header = { "a", "b" }, encoding = "UTF-16" })
T.load(saved("b.csv", columns), { columns = { "id" }, dtypes = { id = "int32" }, missing = "-" })
T.chunks(saved("b.csv", columns), { rows = n / 3, device = device })
T.chunks(saved("b.jsonl", columns), { rows = n / 3 })
]]

local FILES = {
  { "safetensors", "everything" },
  { "npy", "x" },
  { "npy.gz", "words" },
  { "npy.zst", "x" },
  { "npz", "{ x = x, ids = ids }" },
  { "npz", "csr" },
  { "tsv.xz", "columns" },
  { "jsonl", "{ id = ids, steps = r, word = words }" },
  { "mtx", "coo" },
  { "mtx.bz2", "x" },
  { "edges", "{ rows = ids, cols = order, values = vector }" },
  { "lines", "words" },
  { "ptb", "{ forest = f, label = tags }" },
  { "conllu", "{ forest = f, form = words }" },
  { "newick", "{ forest = f, name = words, length = vector }" },
}

-- What is no function: its name in errors, its code over `a` and `b`, and those operands.
local EXPRESSIONS = {
  { "operator %-", "-a", "x", "r", "csr" },
  { "length", "#a", "x", "r", "csr", "f", "index", "words", "vocab" },
  { "tostring", "tostring(a)", "x", "r", "csr", "f", "index", "words", "vocab" },
  { "index", "a[b]", "x, 1", "vector, 1", "nest, 1", "words, 1", "vocab, 1" },
  { "index", "(function() a[b] = 1 end)()", "x, 1" },
  { "index", "(function() a[1] = b end)()", "x, small[0]" },
  { "[%w_]+", "a.values, a.crows, a.cols", "csr", "batch" },
  { "[%w_]+", "a.indices", "coo" },
  { "[%w_]+", "a.info, a.vectors", "index" },
  { "[%w_]+", "a.words, a.unknown", "vocab" },
}
for operator in ("+-*/%^"):gmatch(".") do
  local more = operator:find("[-+*]") and { "csr, coo" } or {}
  local name, code = "operator %" .. operator, ("a %s b"):format(operator)
  table.insert(EXPRESSIONS, { name, code, "x, half", "r, lengths", unpack(more) })
end

-- A call has its `text`; a pattern for its name in errors, `key`; and `prepare(scope)`. That gives
-- a function, its arguments with `self` first, and its name in the reference if it has one.
local calls = {}

local function evaluate(source, scope)
  return assert(load("return " .. source, source, "t", scope))()
end

local function add_call(owner_source, mark, key, list)
  local function prepare(scope)
    local owner = evaluate(owner_source, scope)
    local arguments = { evaluate(list:sub(2, -2), scope) }
    if mark == "." then
      return owner[key], arguments, owner_source .. "." .. key
    end
    return owner[key], { owner, unpack(arguments) }, T.type(owner) .. ":" .. key
  end
  table.insert(calls, { text = owner_source .. mark .. key .. list, key = key, prepare = prepare })
end

local function add_line(line)
  local head, list = line:match("^(.-)(%b())$")
  local owners, mark, keys = head:match("^(.*)([.:])([%w_|]+)$")
  for owner in owners:gmatch("[^|]+") do
    for key in keys:gmatch("[^|]+") do
      add_call(owner, mark, key, list)
    end
  end
end

local function add_expression(key, code, operands)
  local op = assert(load("local a, b = ...; return { " .. code .. " }", "=script"))
  local function prepare(scope)
    return op, { evaluate(operands, scope) }
  end
  table.insert(calls, { text = ("%s of %s"):format(code, operands), key = key, prepare = prepare })
end

for line in CALLS:gmatch("[^\n]+") do
  add_line(line)
end
for _, file in ipairs(FILES) do
  add_line(('T.save("a.%s", %s)'):format(unpack(file)))
  add_line(('T.load(saved("b.%s", %s), { device = device })'):format(unpack(file)))
end
for _, expression in ipairs(EXPRESSIONS) do
  for i = 3, #expression do
    add_expression(expression[1], expression[2], expression[i])
  end
end

return calls
