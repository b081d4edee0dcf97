"""PyTorch's dense and jagged tensors, on each device."""

import numpy as np
import pyarrow as pa
import pytest
import torch
from support import dtype_of, listed, lua, same

from tensorops import LuaError

DTYPES = ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "bfloat16"]
DTYPES += ["float32", "float64", "complex64", "complex128"]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_is_shared(dtype, device):
    x = torch.tensor([[0, 1, 1], [1, 0, 1], [1, 1, 0]], device=device).to(getattr(torch, dtype))[1:]
    back = same("torch")(x)
    assert (dtype_of(x), lua("return x.device")(x)) == (dtype, device)
    assert listed(x) == x.tolist()
    assert back.data_ptr() == x.data_ptr()
    torch.testing.assert_close(back, x)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1, 1)])
def test_empty_and_tiny_shapes(shape, device):
    x = torch.full(shape, 2.0, device=device)
    torch.testing.assert_close(lua("return x + x", "torch")(x), x + x)


def test_strided_and_lazy_views(device):
    x = torch.arange(120.0, device=device).reshape(4, 5, 6)
    z = torch.complex(x, x + 1)
    views = [x.permute(2, 0, 1), x[1:, ::2, 3:], x[:, :1].expand(4, 7, 6), x.unfold(2, 3, 1)]
    for view in [*views, z.conj(), z.conj().imag, z.real]:
        torch.testing.assert_close(same("torch")(view), view, rtol=0, atol=0)


@pytest.mark.parametrize(("dtype", "top"), [("u2", 2**16 - 1), ("u4", 2**32 - 1), ("u8", 2**62)])
def test_unsigned_integers_widen(dtype, top, device):
    assert listed(torch.from_numpy(np.array([1, top], dtype)).to(device)) == [1, top]


def test_a_write_is_seen_on_the_other_side(device):
    x = torch.zeros(2, device=device)
    lua("x[1] = 7")(x)
    assert x.tolist() == [0, 7]


def test_results_go_where_their_library_lives(device):
    make = "return T.arange(0, 3, 1, { device = x }):gt(0), T.arange(0, 3, 1, { device = x })"
    assert [x.device.type for x in lua(make, "torch")(device)] == [device, device]
    assert [x.tolist() for x in lua(make)(device)] == [[False, True, True], [0, 1, 2]]
    assert [x.to_pylist() for x in lua(make, "arrow")(device)] == [[False, True, True], [0, 1, 2]]


def test_pytorch_gets_a_copy_of_what_is_read_only():
    column = pa.array([1, 2])
    same("torch")(column).zero_()
    assert column.to_pylist() == [1, 2]


def test_a_structure_does_not_give_away_its_offsets(device):
    keeper = lua(
        'r = r or T.ragged.from_lengths(x, { 1, 2 }, { index_dtype = "int64" }); '
        "return r, r:offsets(), r:to_table()",
        "torch",
    )
    jagged, offsets, _ = keeper(torch.arange(3, device=device))
    jagged.offsets().fill_(10**9)
    offsets.fill_(10**9)
    assert keeper()[2] == [[0], [1, 2]]


def test_jagged_tensors_share_their_values(device):
    values = torch.arange(10.0, device=device).reshape(5, 2)
    x = torch.nested.nested_tensor_from_jagged(values, torch.tensor([0, 2, 2, 5], device=device))
    back = same("torch")(x)
    assert listed(x) == [[[0, 1], [2, 3]], [], [[4, 5], [6, 7], [8, 9]]]
    assert back.values().data_ptr() == values.data_ptr()
    assert [row.tolist() for row in back.unbind()] == listed(x)


@pytest.mark.parametrize(("lengths", "longest"), [([1, 3, 2], 3), ([0, 0], 0)])
def test_a_jagged_result_pads_to_its_longest_sequence(lengths, longest, device):
    values = torch.ones(sum(lengths), device=device)
    jagged = lua("return T.ragged.from_lengths(x, y)", "torch")(values, lengths)
    assert jagged.to_padded_tensor(0).shape == (len(lengths), longest)


def test_jagged_tensors_with_gaps(device):
    values, offsets = torch.arange(7, device=device), torch.tensor([1, 3, 6], device=device)
    lengths = torch.tensor([1, 2], device=device)
    assert listed(torch.nested.nested_tensor_from_jagged(values, offsets)) == [[1, 2], [3, 4, 5]]
    assert listed(torch.nested.nested_tensor_from_jagged(values, offsets, lengths)) == [[1], [3, 4]]


def test_jagged_offsets_are_checked(device):
    offsets = torch.tensor([0, 4, 3], device=device)
    with pytest.raises(ValueError, match="must not fall"):
        same()(torch.nested.nested_tensor_from_jagged(torch.ones(3, device=device), offsets))


def test_a_gradient_is_not_lost_in_silence():
    x = torch.ones(2, requires_grad=True)
    with pytest.raises(ValueError, match=r"argument 1\[0\]: it requires grad"):
        same()([x])
    with torch.no_grad():
        assert listed(x) == [1, 1]


def test_what_has_no_value_is_refused():
    jagged = torch.nested.nested_tensor([torch.ones(1, 2), torch.ones(3, 2)], layout=torch.jagged)
    with pytest.raises(TypeError, match="along axis 1"):
        same()(jagged.transpose(1, 2))
    with pytest.raises(TypeError, match="on meta"):
        same()(torch.ones(1, device="meta"))
    with pytest.raises(ValueError, match="no dtype for these elements of 8 bits"):
        same()(torch.ones(1).to(torch.float8_e5m2))
    with pytest.raises(LuaError, match="has 2 levels"):
        same("torch")(pa.array([[[1]]]))


def test_collating_equals_pad_sequence(device):
    rows = [torch.arange(n, device=device) for n in (3, 0, 5)]
    padded, lengths = lua("return T.ragged(x):pad({ value = -1 })", "torch")(rows)
    assert torch.equal(padded, torch.nn.utils.rnn.pad_sequence(rows, True, -1))
    assert lengths.tolist() == [3, 0, 5]
