"""SciPy's and PyTorch's sparse arrays."""

import numpy as np
import pytest
import scipy.sparse
import torch
from support import lua, same

from tensorops import LuaError

pytestmark = pytest.mark.filterwarnings("ignore:Sparse .*:UserWarning")

DENSE = np.array([[0, 5, 0, 0], [6, 0, 0, 7]], np.float32)
to_dense = lua("return x:to_dense()")


@pytest.mark.parametrize("kind", [scipy.sparse.csr_array, scipy.sparse.csr_matrix])
@pytest.mark.parametrize("layout", ["csr", "coo", "csc", "bsr", "dia", "dok", "lil"])
def test_every_format_of_scipy(kind, layout):
    s = kind(DENSE).asformat(layout)
    back = same()(s)
    assert back.format == ("csr" if layout == "csr" else "coo")
    np.testing.assert_array_equal(to_dense(s), DENSE, strict=True)
    np.testing.assert_array_equal(back.toarray(), DENSE, strict=True)


@pytest.mark.parametrize("kind", [scipy.sparse.csr_array, scipy.sparse.coo_array])
def test_scipy_shares_values_and_takes_empty_matrices(kind):
    s = kind(DENSE)
    assert np.shares_memory(same()(s).data, s.data)
    for shape in [(2, 3), (0, 3), (2, 0)]:
        back = same()(kind(shape))
        assert (back.shape, back.nnz) == (shape, 0)


def test_unsorted_and_repeated_entries_are_mended_in_a_copy():
    s = scipy.sparse.csr_array(([1.0, 2.0, 4.0], [2, 0, 2], [0, 3]), shape=(1, 3))
    assert same()(s).data.tolist() == [2, 5]
    assert s.data.tolist() == [1, 2, 4]


def test_ids_are_checked_and_copied():
    s = scipy.sparse.csr_array(DENSE)
    keeper = lua("s = s or x; return s, s:to_dense()")
    given, _ = keeper(s)
    s.indices[0] = given.indices[0] = given.indptr[1] = 99
    np.testing.assert_array_equal(keeper()[1], DENSE)
    with pytest.raises(ValueError, match=r"argument 1: .*99"):
        same()(s)


def test_a_batch_comes_to_scipy_as_coo():
    batch = np.stack([DENSE, 0 * DENSE])
    np.testing.assert_array_equal(lua("return x:to_csr()")(batch).toarray(), batch)


LAYOUTS = {
    "coo": lambda x: x.to_sparse(),
    "hybrid": lambda x: x.to_sparse(1),
    "csr": lambda x: x.to_sparse_csr(),
    "batched": lambda x: torch.stack([x, x.flip(0)]).to_sparse_csr(),
    "csc": lambda x: x.to_sparse_csc(),
    "bsr": lambda x: x.to_sparse_bsr((2, 2)),
    "empty": lambda x: (0 * x).to_sparse_csr(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_pytorch(layout, device):
    s = LAYOUTS[layout](torch.tensor(DENSE, device=device))
    back = same("torch")(s)
    assert to_dense(s).tolist() == s.to_dense().tolist()
    torch.testing.assert_close(back.to_dense(), s.to_dense())
    if layout not in ("csc", "bsr"):
        assert back.layout == s.layout
        assert back.values().data_ptr() == s.values().data_ptr() or layout == "empty"


def test_uncoalesced_entries_are_summed(device):
    s = torch.sparse_coo_tensor([[2, 0, 2]], [1.0, 2.0, 4.0], (3,), device=device)
    assert to_dense(s).tolist() == [2, 0, 5]


def test_what_a_library_lacks_is_refused():
    with pytest.raises(LuaError, match="unequal numbers of entries"):
        lua("return x:to_csr()", "torch")(np.stack([DENSE, 0 * DENSE]))
    with pytest.raises(LuaError, match="has dense axes"):
        lua("return x:to_coo(1)")(DENSE)
