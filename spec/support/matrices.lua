-- For specs of the sparse algebra: a matrix in each of its forms, and checks of a result.
local T = require("tensorops")
local assert = require("luassert")

local matrices = {}

-- Walks s as CSR and as COO, with int32 and int64 ids. Gives a name for messages, and the matrix.
function matrices.each_form(s)
  local forms = {}
  for _, index_dtype in ipairs({ "int32", "int64" }) do
    forms["csr " .. index_dtype] = s:to_csr({ index_dtype = index_dtype })
    forms["coo " .. index_dtype] = s:to_coo({ index_dtype = index_dtype })
  end
  return pairs(forms)
end

-- The entries of s are in range, sorted and distinct: the constructor changes none of them.
function matrices.assert_canonical(s, label)
  local coo = s:to_coo()
  local rebuilt = T.sparse.coo(coo.indices, coo.values, s.shape)
  assert.is_true(T.equal(rebuilt.indices, coo.indices), label)
  if s.format == "csr" then
    assert.equal(s.cols.dtype, s.crows.dtype, label)
    assert.is_true(T.equal(rebuilt:to_csr().crows, s.crows), label)
  end
end

-- SciPy drops the zeros that its sums and products make, where we store them.
function matrices.without_zeros(s)
  local coo = s:to_coo()
  local kept = coo.values:ne(0)
  return T.sparse.coo(coo.indices:compress(kept, 1), coo.values:compress(kept), s.shape)
end

local TOLERANCES = { float32 = 1e-5, complex64 = 1e-5, float64 = 1e-13, complex128 = 1e-13 }

-- Two tensors or two sparse tensors have one dtype and shape, and the same stored places. Integers
-- are equal; other numbers differ only by rounding, measured against the largest that is expected.
function matrices.assert_agrees(expected, actual, label)
  assert.equal(T.type(expected), T.type(actual), label)
  assert.equal(expected.dtype, actual.dtype, label)
  assert.same({ unpack(expected.shape) }, { unpack(actual.shape) }, label)
  if T.type(actual) == "Sparse" then
    matrices.assert_canonical(actual, label)
    assert.is_true(T.equal(expected:to_coo().indices, actual:to_coo().indices), label)
    expected, actual = expected.values, actual.values
  end
  local tolerance = TOLERANCES[expected.dtype]
  if tolerance and expected:size() > 0 then
    local options = { rtol = 0, atol = tolerance * expected:abs():max() }
    assert.is_true(T.allclose(actual, expected, options), label)
  else
    assert.is_true(T.equal(actual, expected), label)
  end
end

return matrices
