-- Over 65,535 of each thing that an op counts, which is past 16 bits and past the second and third
-- axes of a CUDA grid. Every element of every result is checked.
local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

local N = 70001

local function same(i)
  return i
end

local function backwards(i)
  return N - 1 - i
end

local function always(value)
  return function()
    return value
  end
end

-- x has `count` elements, and each is expected_at(its flat position).
local function check(x, count, expected_at)
  local expected = array.of(array.list(count, expected_at), "float64")
  assert.same_bits(expected, x:astype("float64"):reshape({ -1 }))
end

describe("over 65,535", function()
  support.each_device(function(device)
    local function listed(count, item, dtype)
      return T.tensor(array.list(count, item), { dtype = dtype or "float64", device = device })
    end

    local function range(shape)
      return listed(array.product(shape), same):reshape(shape)
    end

    local function ids(item)
      return listed(N, item, "int64")
    end

    local function ones(shape)
      return T.ones(shape, { dtype = "float64", device = device })
    end

    it("parts are split, joined and stacked, along either axis", function()
      for axis, shape in ipairs({ { N, 2 }, { 2, N } }) do
        local parts = range(shape):split(array.repeated(N, 1), axis - 1)
        assert.equal(N, #parts)
        check(parts[N], 2, function(i)
          return axis == 1 and 2 * N - 2 + i or N - 1 + i * N
        end)
        check(T.concat(parts, axis - 1), 2 * N, same)
        check(T.stack(parts, axis - 1), 2 * N, same)
      end
    end)

    it("parts that are structures are joined #launches", function()
      local r = T.ragged.from_lengths(range({ 2 }), { 2 })
      check(T.concat(array.repeated(N, r)):offsets(), N + 1, function(i)
        return 2 * i
      end)
      check(T.concat(array.repeated(N, r), 1)[0], 2 * N, function(i)
        return i % 2
      end)
      local cell = ones({ 1, 1 }):to_csr()
      check(T.concat(array.repeated(N, cell), 1).cols, N, same)
      check(T.sparse.block_diag(array.repeated(N, cell)).cols, N, same)
      check(T.stack(array.repeated(N, cell)):to_coo().indices[0], N, same)
      local pair = T.tree.from_parents({ -1, 0 }, { device = device })
      check(T.concat(array.repeated(N, pair)):parents(), 2 * N, function(node)
        return node % 2 == 0 and -1 or node - 1
      end)
    end)

    for axis, name in ipairs({ "rows", "columns" }) do
      -- Line i of [N, 2] or [2, N] holds i and N + i.
      local function lines()
        return axis == 1 and range({ 2, N }):transpose() or range({ 2, N })
      end
      local along, across = axis - 1, 2 - axis

      local function sum_of_line(i)
        return N + 2 * i
      end

      it(name .. " are moved, reduced, scanned and sorted", function()
        local x = lines()
        check(x:sum(across), N, sum_of_line)
        check(x:argmax(across), N, always(1))
        check(x:cumsum(across):slice(across, 1), N, sum_of_line)
        check((x * 0):softmax(across), 2 * N, always(0.5))
        check(x:sort(across, { descending = true }):slice(across, 1), N, same)
        check(x:topk(1, across) - N, N, same)
        check(x:take(ids(backwards), along):slice(across, 0, 1), N, backwards)
        check(x:argsort(along, { descending = true }):slice(across, 1), N, backwards)
        check(x:cumsum(along):slice(across, 0, 1), N, function(i)
          return i * (i + 1) / 2
        end)
        check((x - range({ N }):unsqueeze(across)):sum(across), N, always(N))
      end)

      it(name .. " are multiplied, and become sparse", function()
        local x = lines()
        for _, m in ipairs({ x, x:to_csr(), x:to_coo() }) do
          local product = axis == 1 and m:matmul(ones({ 2, 1 })) or ones({ 1, 2 }):matmul(m)
          check(product, N, sum_of_line)
          check(m:sum(across), N, sum_of_line)
        end
        local s = x:to_csr()
        check(axis == 1 and s:transpose():to_dense() or s:to_dense(), 2 * N, same)
        check(s:take(ids(backwards), along):to_dense():slice(across, 0, 1), N, backwards)
      end)
    end

    it("batches are transposed, multiplied and made sparse", function()
      local x = range({ N, 1, 2 })
      check(x:transpose({ 0, 2, 1 }), 2 * N, same)
      check(x:to_csr():to_dense(), 2 * N, same)
      for _, batch in ipairs({ x, x:to_csr() }) do
        check(batch:matmul(ones({ N, 2, 1 })), N, function(i)
          return 4 * i + 1
        end)
      end
    end)

    it("rows and columns are in a product of sparse matrices, and in a sampled one", function()
      local flip = T.sparse.from_edges(ids(same), ids(backwards), { values = range({ N }) + 1 })
      local square = flip:matmul(flip)
      check(square.cols, N, same)
      check(square.values, N, function(i)
        return (i + 1) * (N - i)
      end)
      check(flip:sampled_matmul(ones({ N, 1 }), range({ 1, N })).values, N, backwards)
    end)

    it("sequences are padded, reduced, sorted and taken", function()
      local r = T.ragged.from_lengths(range({ 2 * N }), ids(always(2)))
      for _, layout in ipairs({ "batch", "time" }) do
        local options = { length = 3, value = -1, layout = layout }
        local padded = r:pad(options)
        check(layout == "time" and padded:transpose() or padded, 3 * N, function(i)
          return i % 3 == 2 and -1 or i - math.floor(i / 3)
        end)
        check(r:unpad(padded, options).values, 2 * N, same)
      end
      check(r:min() / 2, N, same)
      check(r:take(ids(backwards)):truncate(1).values / 2, N, backwards)
      check(r:sort({ descending = true }).values, 2 * N, function(i)
        return bit.bxor(i, 1)
      end)
      check(r:pack(2).values, 2 * N, same)
      check(r:astype("int64"):lookup(range({ 2 * N, 1 }), { reduce = "sum" }), N, function(i)
        return 4 * i + 1
      end)
    end)

    it("steps of a sequence, and features of a step, are padded and reduced", function()
      local long = T.ragged.from_lengths(range({ N }), { 0, N })
      check(long:pad()[1], N, same)
      check(T.unpad(long:pad()).values, N, same)
      check(long:argsort({ descending = true }).values, N, backwards)
      local wide = T.ragged.from_lengths(range({ 3, N }), { 1, 2 })
      check(wide:pad({ layout = "time" })[1][1] - 2 * N, N, same)
      check(wide:sum()[1], N, function(i)
        return 3 * N + 2 * i
      end)
    end)

    it("keys are grouped, counted, scattered to and searched for", function()
      local keys = T.concat({ ids(backwards), ids(same) })
      local groups, distinct = T.ragged.group_by(keys, range({ 2 * N }))
      check(distinct, N, same)
      check(groups:min(), N, backwards)
      check(keys:unique(), N, same)
      check(keys:bincount(), N, always(2))
      check(T.scatter(range({ 2 * N }), keys, N, { reduce = "sum" }), N, always(2 * N - 1))
      check(ids(same):searchsorted(ids(backwards)), N, backwards)
      check(ids(same):isin(ids(backwards) + 1), N, function(i)
        return math.min(i, 1)
      end)
    end)

    it("words are encoded and decoded", function()
      local list = array.list(N, function(i)
        return ("w%05d"):format(i)
      end)
      local vocab = T.vocab(T.strings(list))
      local encoded = vocab:encode(list, { device = device })
      check(encoded, N, same)
      assert.same(list, vocab:decode(encoded:to("cpu")):to_table())
    end)

    it("trees are pooled and taken", function()
      local f = T.tree.from_edges(T.tensor({ { { 0, 1 } } }, { device = device }):repeat_each(N))
      check(f:roots() / 2, N, same)
      check(f:pool(range({ 2 * N }), "min") / 2, N, same)
      check(select(2, f:take(ids(backwards))), 2 * N, function(i)
        return 2 * backwards(math.floor(i / 2)) + i % 2
      end)
    end)

    it("children of one node are listed, summed and convolved", function()
      local f = T.tree.from_parents(ids(function(node)
        return node == 0 and -1 or 0
      end))
      check(f:children()[0] - 1, N - 1, same)
      check(f:subtree_sum(ones({ N })), N, function(node)
        return node == 0 and N or 1
      end)
      check(f:path_sum(range({ N }) + 1), N, function(node)
        return node == 0 and 1 or node + 2
      end)
      -- A child has the top weight 1/2 in its parent's patch.
      check(f:conv(ones({ N, 1 }), { { 0, 0, 1 } }), N, function(node)
        return node == 0 and 1 + (N - 1) / 2 or 1
      end)
    end)

    it("levels of one tree are walked, summed and convolved", function()
      local f = T.tree.from_parents(ids(same) - 1)
      check(f:depths(), N, same)
      check(f:levels():offsets(), N + 1, same)
      check(f:ancestors({ N - 1 }).values + 1, N - 1, backwards)
      check(f:path_sum(ones({ N })) - 1, N, same)
      check(f:subtree_sum(ones({ N })) - 1, N, backwards)
      check(f:conv(range({ N, 1 }), { { 0, 0, 1 } }), N, function(node)
        return node + (node < N - 1 and (node + 1) / 2 or 0)
      end)
    end)

    it("features of a node are summed and convolved", function()
      local f, x = T.tree.from_parents({ -1, 0 }, { device = device }), range({ 2, N })
      check(f:subtree_sum(x)[0], N, function(i)
        return N + 2 * i
      end)
      check(f:tree2col(x)[0]:slice(1, 2), N, function(i)
        return i + (N + i) / 2
      end)
    end)

    it("queries are searched for, and items sampled for", function()
      local index = T.tdm.build(range({ 4, 1 }))
      local items, scores = index:search(range({ N, 1 }) + 1, { k = 1 })
      check(items, N, always(3))
      check(scores / 3 - 1, N, same)
      local excluded = T.ragged.from_lengths(ids(same) % 4, ids(always(1)))
      check(index:search(ones({ N, 1 }), { k = 1, exclude = excluded }), N, function(i)
        return i % 4 == 3 and 2 or 3
      end)
      local nodes = index:sample(ids(same) % 4)
      check(index.info:take(nodes:slice(1, 2, 3)):slice(2, 0, 1), N, function(i)
        return i % 4 + 1
      end)
    end)

    it("items are indexed, and all found by a beam as wide #slow", function()
      for _, branching in ipairs({ 2, 300 }) do
        local index = T.tdm.build(range({ N, 1 }), { branching = branching })
        check(index:search(ones({ 1, 1 }), { k = N }), N, backwards)
      end
    end)
  end)
end)
