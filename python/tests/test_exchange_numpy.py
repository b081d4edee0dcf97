"""NumPy's arrays, and any other producer of DLPack."""

import numpy as np
import pytest
from support import dtype_of, listed, lua, same

from tensorops import LuaError

DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


def objects(*items):
    return np.fromiter(items, object, len(items))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_is_shared(dtype):
    x = np.array([[0, 1, 1], [1, 0, 1]], dtype)
    back = same()(x)
    assert dtype_of(x) == dtype
    assert listed(x) == x.tolist()
    assert (back.dtype, back.shape, back.ctypes.data) == (x.dtype, x.shape, x.ctypes.data)


def test_a_write_is_seen_on_the_other_side():
    x = np.zeros(3)
    view = lua("x[1] = 7; return x:rows(1, 3)")(x)
    view[1] = 8
    assert x.tolist() == [0, 7, 8]


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (2, 0, 4), (1,), (1,) * 8])
def test_empty_and_tiny_shapes(shape):
    x = np.full(shape, 5, np.int16)
    np.testing.assert_array_equal(lua("return x + x")(x), x + x, strict=True)


@pytest.mark.parametrize("seed", range(8))
def test_any_strides_give_the_logical_order(seed):
    random = np.random.default_rng(seed)
    for _ in range(40):
        shape = random.integers(1, 40, random.integers(1, 4))
        x = random.integers(0, 100, shape).astype(random.choice(DTYPES))
        x = x[tuple(slice(None, None, random.choice([-3, -1, 1, 1, 2])) for _ in shape)]
        if random.random() < 0.4:
            x = np.broadcast_to(x, (3, *x.shape))
        x = x.transpose(random.permutation(x.ndim))
        np.testing.assert_array_equal(same()(x), x, strict=True)


def test_large_reversed_arrays():
    x = np.arange(1_500_000, dtype=np.int32).reshape(300, 5000)
    for view in (x[::-1], x[:, ::-1], x.T[::-1], x.ravel()[::-1]):
        np.testing.assert_array_equal(same()(view), view)


@pytest.mark.parametrize("dtype", ["int16", "uint32", "float32", "float64", "complex128"])
def test_misaligned_packed_and_big_endian_elements(dtype):
    plain = np.arange(100).astype(dtype)
    shifted = np.frombuffer(b"\0" + plain.tobytes(), dtype, offset=1)
    records = np.zeros(100, [("flag", "u1"), ("value", dtype)])
    records["value"] = plain
    swapped = plain.astype(plain.dtype.newbyteorder(">"))
    for x in (shifted, shifted[::2], records["value"], swapped):
        assert lua("return x + x")(x).tolist() == (x + x).tolist()


@pytest.mark.parametrize(("dtype", "wide"), [("u2", "int32"), ("u4", "int64"), ("u8", "int64")])
def test_unsigned_integers_widen(dtype, wide):
    top = min(np.iinfo(dtype).max, 2**63 - 1)
    x = np.array([[0, 1], [top // 2 + 1, top]], dtype)
    assert dtype_of(x) == wide
    assert listed(x.T) == x.T.tolist()


def test_a_uint64_past_int64_is_refused():
    with pytest.raises(ValueError, match="argument 1: element 1 is a uint64 that int64 cannot"):
        same()(np.array([1, 2**63], np.uint64))


@pytest.mark.parametrize("write", ["x[0] = 1", "x:assign(1)", "x:rows(0, 1):assign(1)"])
@pytest.mark.parametrize("step", [1, 2])
def test_a_script_cannot_write_to_a_read_only_array(write, step):
    x = np.frombuffer(bytes(32))[::step]
    with pytest.raises(LuaError, match="read-only"):
        lua(write)(x)
    with pytest.raises(LuaError, match="constant"):
        lua("x:data()[0] = 1")(x)
    assert not x.any()


def test_a_read_only_array_comes_back_shared_and_read_only():
    x = np.frombuffer(bytes(32))
    back = same()(x)
    assert np.shares_memory(back, x)
    assert not back.flags.writeable


def test_a_structure_neither_keeps_nor_gives_away_its_own_offsets():
    offsets = np.array([0, 1, 3], np.int32)
    keeper = lua("r = r or T.ragged.from_offsets(x, y); return r:offsets(), r:to_table()")
    given, _ = keeper(np.arange(3), offsets)
    offsets[1] = given[1] = 10**9
    assert keeper()[1] == [[0], [1, 2]]


def test_times_are_counts_of_their_unit():
    assert listed(np.array(["1970-01-03"], "datetime64[D]")) == [2]
    assert listed(np.array([5, -1], ">m8[ms]")) == [5, -1]


@pytest.mark.parametrize("dtype", ["U", "T", "O"])
def test_strings(dtype):
    words = ["naïve", "", "木"]
    assert lua("return x:lengths()")(np.array(words, dtype)).tolist() == [5, 0, 1]
    assert same()(np.array(words, dtype)).tolist() == words
    assert lua("return T.type(x), #x")(np.array([], dtype)) == ("Strings", 0)


def test_many_strings_keep_their_place_among_scalars():
    words = [str(i) for i in range(20_000)]
    before, strings, after = same()([1, "a"], np.array(words), {"b": 2})
    assert (before, strings.tolist(), after) == ([1, "a"], words, {"b": 2})


def test_an_array_of_arrays_is_a_ragged():
    rows = objects(np.array([1, 2], np.int32), np.array([]), np.array([3], np.int32))
    assert lua("return T.type(x), x.values.dtype")(rows) == ("Ragged", "int32")
    assert [row.tolist() for row in same()(rows)] == [[1, 2], [], [3]]


def test_a_ragged_comes_back_as_an_array_of_views():
    values = np.arange(4)
    rows = lua("return T.ragged.from_lengths(x, { { 2, 0 }, { 2, 2 } })")(values)
    assert rows.shape == (2,)
    assert [[run.tolist() for run in row] for row in rows] == [[[0, 1], [2, 3]], []]
    assert np.shares_memory(rows[0][1], values)


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.zeros(2, np.longdouble), TypeError, "no dtype for NumPy's"),
        (np.zeros(2, "i4,f4"), TypeError, "no dtype for NumPy's"),
        (np.zeros((1,) * 9), ValueError, "at most 8 axes"),
        (np.array(["NaT"], "M8[s]"), ValueError, "NaT"),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, "masked"),
        (objects(np.ones(1), np.ma.array([1.0], mask=[1])), ValueError, "row 1 has masked"),
        (objects(np.ones(1), np.array([2**60 + 1])), ValueError, "row 1 is int64, but"),
        (objects(np.array([1]), np.array([1], "u8")), ValueError, "make it float64"),
        (np.array([["a"]]), ValueError, "must have 1 axis"),
        (objects("a", None), ValueError, "row 1 is null"),
        (objects("a", 1), TypeError, "row 1 is of type int"),
        (objects(np.ones((1, 2)), np.ones((1, 3))), ValueError, "cannot be joined"),
        (np.array([b"\xff"]), ValueError, "UTF-8"),
    ],
)
def test_what_has_no_value_is_refused_by_name(x, error, message):
    with pytest.raises(error, match=rf"argument 2\['clicks'\]: .*{message}"):
        same()(np.ones(2), {"clicks": x})


def test_bfloat16_cannot_come_back():
    with pytest.raises(LuaError, match=r'the result\["h"\] is bfloat16, which NumPy lacks'):
        lua('return { h = T.zeros({ 1 }, "bfloat16") }')()


class Legacy:
    def __init__(self, x):
        self.x = x

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.x.__dlpack__(stream=stream)


class Versioned(Legacy):
    def __dlpack__(self, **options):
        return self.x.__dlpack__(**options)


@pytest.mark.parametrize("producer", [Legacy, Versioned])
def test_any_producer_of_dlpack(producer):
    x = np.arange(4.0)
    assert np.shares_memory(same()(producer(x)), x)
    assert listed(producer(x[::-2])) == [3, 1]
