"""Arrow's arrays, tables and streams."""

import ctypes
import datetime
import decimal
import random

import numpy as np
import pyarrow as pa
import pytest
from support import dtype_of, listed, lua, same

from tensorops import LuaError, _capsules

NUMBERS = [pa.int8(), pa.uint8(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64()]


@pytest.mark.parametrize("kind", [*NUMBERS, pa.float16()], ids=str)
def test_numbers_are_shared_both_ways(kind):
    x = pa.array(np.arange(9).astype(kind.to_pandas_dtype())).slice(2, 3)
    back = same("arrow")(x)
    assert listed(x) == [2, 3, 4]
    assert back.equals(x)
    assert back.buffers()[1].address == x.buffers()[1].address + 2 * kind.byte_width


def test_the_values_of_lists_and_strings_are_shared():
    table = pa.table({"items": [[1, 2], [3]], "user": ["ann", "bo"]})
    back = same("arrow")(table)
    assert back.equals(table)
    for name in table.column_names:
        mine, theirs = (t[name].chunk(0).buffers() for t in (back, table))
        assert mine[-1].address == theirs[-1].address
        assert mine[1].address != theirs[1].address, "offsets are copied"


def random_type(draw, depth):
    if depth == 0:
        return draw.choice([*NUMBERS, pa.bool_(), pa.uint16(), pa.uint32(), pa.uint64()])
    item = random_type(draw, depth - 1)
    return draw.choice([pa.list_(item), pa.large_list(item), pa.list_(item, draw.randint(1, 3))])


def random_value(draw, kind):
    if pa.types.is_nested(kind):
        size = kind.list_size if pa.types.is_fixed_size_list(kind) else draw.randint(0, 3)
        return [random_value(draw, kind.value_type) for _ in range(size)]
    if pa.types.is_boolean(kind):
        return draw.random() < 0.5
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return "".join(draw.choices("aé木", k=draw.randint(0, 12)))
    return draw.randint(0, 100)


@pytest.mark.parametrize("seed", range(10))
def test_any_type_sliced_and_chunked_keeps_its_rows(seed):
    draw = random.Random(seed)
    texts = [pa.string(), pa.large_string(), pa.string_view()]
    for _ in range(40):
        kind = draw.choice(texts) if draw.random() < 0.2 else random_type(draw, draw.randint(0, 3))
        chunks = [
            pa.array([random_value(draw, kind) for _ in range(20)], kind).slice(
                draw.randint(0, 11), draw.randint(0, 9)
            )
            for _ in range(draw.randint(0, 3))
        ]
        x = pa.chunked_array(chunks, kind)
        back = same("arrow")(pa.table({"x": x}))["x"]
        back.validate(full=True)
        assert listed(x) == back.to_pylist() == x.to_pylist(), kind


def test_fixed_size_lists_are_axes():
    x = np.arange(12).reshape(2, 3, 2)
    column = same("arrow")(x)
    assert column.type == pa.list_(pa.list_(pa.int64(), 2), 3)
    np.testing.assert_array_equal(same()(column), x, strict=True)
    assert same()(same("arrow")(np.zeros((2, 0)))).shape == (2, 0)


def test_every_form_of_table():
    batch = pa.record_batch({"a": [1, 2, 3], "b": ["x", "y", "z"]})
    reader = pa.RecordBatchReader.from_batches(batch.schema, [batch.slice(1, 1), batch.slice(2)])
    for table in (batch.slice(1), pa.table(batch).slice(1), batch.to_struct_array()[1:], reader):
        assert same("arrow")(table).to_pydict() == {"a": [2, 3], "b": ["y", "z"]}


def test_pandas_goes_through_arrow():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"a": [1, 2, 3], "b": ["x", "y", "z"]})
    assert same("arrow")(frame[1:]).to_pydict() == {"a": [2, 3], "b": ["y", "z"]}
    assert lua("return x.b:to_table()")(frame.set_index("b")) == ["x", "y", "z"]
    assert listed(frame["a"][::-1]) == [3, 2, 1]
    with pytest.raises(ValueError, match='argument 1: column "c": row 0 is null'):
        same()(frame.assign(c=np.nan))
    with pytest.raises(ValueError, match=r"^argument 2: Could not convert .* column c"):
        same()(0, frame.assign(c=[1, "a", 2]))


def test_a_table_without_chunks_has_its_columns():
    words = pa.dictionary(pa.int8(), pa.string())
    schema = pa.schema({"a": pa.list_(pa.float32()), "b": words, "c": pa.bool_()})
    back = same("arrow")(pa.Table.from_batches([], schema))
    assert back.schema.types == [pa.list_(pa.float32()), pa.string(), pa.bool_()]
    assert back.num_rows == 0


def test_dictionaries_are_decoded():
    chunks = [pa.array(words).dictionary_encode() for words in (["b", "a", "b"], ["c", "b"])]
    assert listed(pa.chunked_array(chunks).slice(1)) == ["a", "b", "c", "b"]
    ids = pa.array([1, 1, 0], pa.uint8())
    assert listed(pa.DictionaryArray.from_arrays(ids, [0.5, 2.5])) == [2.5, 2.5, 0.5]
    assert listed(pa.DictionaryArray.from_arrays(ids, [[], [7]])) == [[7], [7], []]


@pytest.mark.parametrize(
    ("kind", "value", "count", "dtype"),
    [
        (pa.timestamp("s"), datetime.datetime(1970, 1, 2), 86_400, "int64"),
        (pa.timestamp("ns", "UTC"), 1_700_000_000_000_000_001, 1_700_000_000_000_000_001, "int64"),
        (pa.date32(), datetime.date(1969, 12, 31), -1, "int32"),
        (pa.date64(), datetime.date(1970, 1, 2), 86_400_000, "int64"),
        (pa.time32("ms"), datetime.time(0, 0, 2), 2000, "int32"),
        (pa.time64("us"), datetime.time(0, 0, 2), 2_000_000, "int64"),
        (pa.duration("s"), datetime.timedelta(minutes=1), 60, "int64"),
        (pa.uint32(), 2**32 - 1, 2**32 - 1, "int64"),
    ],
    ids=str,
)
def test_times_and_unsigned_integers(kind, value, count, dtype):
    x = pa.array([value], kind)
    assert (listed(x), dtype_of(x)) == ([count], dtype)


def test_misaligned_buffers():
    def shifted(x):
        return pa.py_buffer(b"\0" + x.tobytes()).slice(1)

    values = pa.Array.from_buffers(pa.float64(), 3, [None, shifted(np.arange(3.0))])
    buffers = [None, shifted(np.array([0, 1, 3], np.int32))]
    lists = pa.Array.from_buffers(pa.list_(pa.float64()), 2, buffers, children=[values])
    assert lua("return x:sum()")(lists).tolist() == [0, 3]


def test_lists_that_are_all_empty():
    assert listed(pa.array([[], []])) == [[], []]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pa.array([1, None]), "row 1 is null"),
        (pa.chunked_array([["a"], ["b", None]]), "row 2 is null"),
        (pa.array([[1], None]), "row 1 is null"),
        (pa.array([[1], [None]]), "a list or a dictionary holds a null"),
        (pa.array([None, "a"]).dictionary_encode(), "row 0 is null"),
        (pa.nulls(2), "row 0 is null"),
        (pa.array([["a"]]), "a Ragged holds numbers"),
        (pa.array([b"a"]), ".*binary"),
        (pa.array([{"a": 1}]), ".*struct"),
        (pa.array([decimal.Decimal(1)]), ".*decimal"),
        (pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8())), ".*map"),
        (pa.array([2**63], pa.uint64()), ".*uint64"),
        (pa.array([b"\xc3", b"\xa9"]).view(pa.string()), "string 0 .*UTF-8"),
        (pa.DictionaryArray.from_arrays([2], ["a"], safe=False), ".*out of range"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_refusal_names_the_column(column, message):
    table = pa.table({"fine": np.arange(len(column)), "item": column})
    with pytest.raises(ValueError, match=f'argument 1: column "item": {message}'):
        same()(table)


def test_nulls_outside_a_slice_do_not_count():
    assert listed(pa.array([[None], None, [1, 2], [None]]).slice(2, 1)) == [[1, 2]]


@pytest.mark.parametrize(
    ("bad", "message"),
    [([0, 3, 2], "must not fall"), ([0, 1, 9], "the array has 3"), ([-1, 0, 3], "must rise")],
)
def test_offsets_are_checked(bad, message):
    offsets = np.array([0, 1, 3], np.int32)
    lists = pa.ListArray.from_arrays(offsets, [1, 2, 3])
    offsets[:] = bad
    with pytest.raises(ValueError, match=message):
        same()(lists)


def test_a_list_without_its_child_is_refused():
    schema, array = pa.array([[1], [2]]).__arrow_c_array__()
    # An ArrowArray starts with its length, nulls, offset, buffers and children, all counts.
    counts = (ctypes.c_int64 * 5).from_address(_capsules.address(array, b"arrow_array"))
    counts[4] = 0

    class Childless:
        def __arrow_c_array__(self, requested_schema=None):
            return schema, array

    with pytest.raises(ValueError, match="a list must have one child"):
        same()(Childless())


def test_repeated_names_are_refused():
    with pytest.raises(ValueError, match='two columns are named "a"'):
        same()(pa.table([[1], [2]], ["a", "a"]))


def test_a_failing_stream_gives_its_reason():
    batch = pa.record_batch({"a": [1]})

    def batches():
        yield batch
        raise OSError("the disk is gone")

    with pytest.raises(ValueError, match="the disk is gone"):
        same()(pa.RecordBatchReader.from_batches(batch.schema, batches()))


@pytest.mark.parametrize("chunks", [[[[1], [2]]], [[[1]], [[2]]]])
def test_a_script_cannot_write_to_a_column(chunks):
    x = pa.chunked_array(chunks)
    with pytest.raises(LuaError, match="read-only"):
        lua("x.values[0] = 5")(x)
    assert x.to_pylist() == [[1], [2]]


def test_what_arrow_gives_back():
    assert lua("return T.tensor(3), { n = 1, x = x }", "arrow")(np.ones(1)) == (
        3,
        {"n": 1, "x": pa.array([1.0])},
    )
    wide = lua('return T.ragged({ { 1 } }, { index_dtype = "int64" })', "arrow")()
    assert wide.type == pa.large_list(pa.float64())


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ('{ z = T.zeros({ 1 }, "complex64") }', r'\["z"\] is complex64, which Arrow lacks'),
        ("T.sparse.eye(2)", "is a Sparse, which Arrow lacks"),
        ("{ a = T.ones({ 1 }), b = T.ones({ 2 }) }", "'a' has 1, 'b' has 2"),
    ],
)
def test_what_arrow_cannot_give_back(result, message):
    with pytest.raises(LuaError, match=message):
        lua(f"return {result}", "arrow")()
