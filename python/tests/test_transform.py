"""Scripts, plain values, errors, pickles, threads and forks."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest
from support import lua, run_python, same

from tensorops import LuaError, Transform


@pytest.mark.parametrize(
    "value",
    [
        None,
        False,
        -3,
        0.1,
        float("inf"),
        2**53 + 1,
        -(2**63),
        2**63 - 1,
        1 - 2j,
        "na\0ïve",
        b"\xff",
        [],
        [1, [False, "a"], {"k": [2]}],
        {0: "a", 2: "b", "2": "c"},
        list(range(30_000)),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_plain_values_come_back(value):
    back = same()(value)
    assert (back, type(back)) == (value, type(value))


def test_what_plain_values_are_in_lua():
    assert lua("return #x, x[1], y.k, y.gone")((7, 8), {"k": 1, "gone": None}) == (2, 7, 1, None)
    given = [np.int8(1), np.float32(0.5), np.bool_(1), np.str_("a"), Path("b"), np.timedelta64(3)]
    assert same()(given) == [1, 0.5, True, "a", "b", 3]
    assert same()(MappingProxyType({"a": 1})) == {"a": 1}


def test_several_results_are_a_tuple():
    assert same()() is None
    assert same()(None, 2, None) == (None, 2, None)


def test_keys_come_back_sorted():
    assert list(lua("return { b = 1, [5] = 1, a = 1 }")()) == [5, "a", "b"]


def test_bad_arguments_are_refused_by_name():
    cycle = []
    cycle.append(cycle)
    for value, error, message in [
        ({"a": [1, {2}]}, TypeError, r"argument 1\['a'\]\[1\]: .* of type set"),
        ({(1,): 2}, TypeError, "a key must be"),
        ([1, None], ValueError, r"argument 1\[1\]: a Lua list cannot hold None"),
        (2**63, ValueError, "does not fit int64"),
        (cycle, ValueError, "holds itself"),
    ]:
        with pytest.raises(error, match=message):
            same()(value)
        assert same()(1, "a") == (1, "a")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1, { f = print }", r'result 2\["f"\] is a function'),
        ("return T.tree.from_parents({ -1 })", "the result is a Forest"),
        ("local t = {}; t.t = t; return t", "holds itself"),
        ("return { [true] = 1 }", "has true as a key"),
        ("local t = T.ones({ 1 }); t:free(); return t", "was freed"),
    ],
)
def test_bad_results_are_refused_by_name(body, message):
    with pytest.raises(LuaError, match=message):
        lua(body)()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("local y = x:take({ 7 })", "take: id 7"),
        ("return x:take({ 7 })", "take: id 7"),
        ("return x:take(x:add(7))", "a Tensor has no field or method"),
        ("return nothing.at_all", "attempt to index"),
        ("error('naïve')", "naïve"),
        ("error('bare', 0)", "bare"),
        ("error({})", "table: "),
        ("assert(false, 'unmet')", "unmet"),
        ("load('error(1 .. 2)', '=helper')()", "helper:1: 12"),
        ("local function deep() return 1 + deep() end deep()", "stack overflow"),
        ("local = 1", "'<name>' expected"),
    ],
)
def test_an_error_has_the_line_of_the_script(tmp_path, line, message):
    path = tmp_path / "job.lua"
    path.write_text(f"-- A job.\nreturn function(x)\n  {line}\nend\n", encoding="utf-8")
    with pytest.raises(LuaError, match=rf"^[^:]*job\.lua:3: {message}") as raised:
        Transform(path)(np.ones(2))
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_an_error_in_one_of_several_tail_calls_has_all_their_lines():
    source = "return function(x)\nif #x > 5 then return x:sum() end\nreturn x:take({ 7 })\nend"
    with pytest.raises(LuaError, match=r"^source:2 or 3: take"):
        Transform(source=source)(np.ones(2))


def test_a_script_goes_on_after_an_error():
    counter = lua("count = (count or 0) + 1; assert(x); return count")
    with pytest.raises(LuaError):
        counter(False)
    assert counter(True) == 2


def test_each_script_has_its_own_globals():
    first, second = (lua("count = (count or 0) + 1; return count") for _ in range(2))
    assert [first(), first(), second()] == [1, 2, 1]


def test_a_script_has_no_way_into_python():
    assert lua("return python, package.loaded.python")() == (None, None)


def test_wrong_ways_to_make_one(tmp_path):
    with pytest.raises(FileNotFoundError):
        Transform(tmp_path / "missing.lua")
    with pytest.raises(TypeError, match="either"):
        Transform()
    with pytest.raises(TypeError, match="either"):
        Transform("job.lua", source="")
    with pytest.raises(ValueError, match="'pandas'"):
        Transform(source="", output="pandas")
    with pytest.raises(LuaError, match="source must return a function, but returned nil"):
        Transform(source="local function forgotten() end")()


def test_a_script_as_an_editor_may_save_it(tmp_path):
    path = tmp_path / "job.lua"
    path.write_bytes(b"\xef\xbb\xbf#!/usr/bin/env tensorops\r\nreturn function() return 1 end\r\n")
    assert Transform(path)() == 1


def test_a_pickle_carries_the_script_but_not_its_state(tmp_path):
    path = tmp_path / "job.lua"
    path.write_text("local n = 0 return function(x) n = n + 1 return x + n end")
    transform = Transform(path, output="arrow")
    transform(1)
    path.unlink()
    assert pickle.loads(pickle.dumps(transform))(np.ones(1)).to_pylist() == [2]


def test_only_numpy_is_imported_and_lua_starts_late():
    printed = run_python("""
        import sys
        import numpy as np
        from tensorops import Transform

        def loaded():
            return [name for name in ("lupa", "torch", "scipy", "pyarrow") if name in sys.modules]

        double = Transform(source="return function(x) return x * 2 end")
        print(loaded(), double(np.ones(1)), loaded())
    """)
    assert printed == "[] [2.] ['lupa']\n"


def test_threads_take_turns():
    counter = lua("count = (count or 0) + 1; return x * 2, count")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: counter(np.full(3, i)), range(2000)))
    assert [x.tolist() for x, _ in results] == [[2 * i] * 3 for i in range(2000)]
    assert sorted(count for _, count in results) == list(range(1, 2001))


def test_a_call_from_inside_a_call_is_refused():
    class Meddler:
        def __dlpack_device__(self):
            return same()(1, 0)

        __dlpack__ = None

    with pytest.raises(RuntimeError, match="inside one"):
        same()(Meddler())
    assert same()(1) == 1


def test_a_fork_while_another_thread_is_in_a_parallel_call():
    printed = run_python("""
        import os, signal, threading
        import numpy as np
        from tensorops import Transform

        total = Transform(source='''
            require("tensorops").set_threads(2)
            local calls = 0
            return function(x) calls = calls + 1 return (x * 2):sum(), calls end
        ''')
        x, stop = np.ones(2**21), threading.Event()
        total(x)

        def keep_busy():
            while not stop.is_set():
                total(x)

        thread = threading.Thread(target=keep_busy)
        thread.start()
        for _ in range(5):
            child = os.fork()
            if child == 0:
                signal.alarm(60)
                os._exit(0 if total(x) == (2**22, 1) else 1)
            print(os.waitpid(child, 0)[1], end=" ")
        stop.set()
        thread.join()
    """)
    assert printed == "0 0 0 0 0 "
