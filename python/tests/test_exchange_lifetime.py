"""Who keeps shared memory alive, and for how long."""

import contextlib
import gc
import itertools
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import torch
from support import collect, lua, run_python, same

from tensorops import LuaError

OUTPUTS = ["numpy", "torch", "arrow"]
LENDERS = {"numpy": lambda x: x[:], "torch": torch.from_numpy, "arrow": pa.array}

used = lua("return T.memory().used")


def resident_bytes():
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) * 1024


@pytest.mark.parametrize("lender", LENDERS)
def test_a_script_keeps_what_python_has_dropped(lender):
    x = np.arange(5)
    alive, keeper = weakref.ref(x), lua("kept = kept or x:rows(1, 3); return kept:to_table()")
    keeper(LENDERS[lender](x))
    del x
    collect()
    assert alive() is not None
    assert keeper() == [1, 2]
    del keeper
    collect()
    assert alive() is None


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_result_outlives_its_script_and_is_freed_on_another_thread(output):
    collect()
    before = used()
    results = [lua("return T.arange(0, 100000)", output)()]
    collect()
    assert used() - before >= 800_000
    assert results[0].tolist() == list(range(100_000))
    dropper = threading.Thread(target=results.clear)
    dropper.start()
    dropper.join()
    assert used() - before < 1000


@pytest.mark.parametrize("lender", LENDERS)
def test_a_failed_call_keeps_nothing(lender):
    x = np.arange(5)
    alive = weakref.ref(x)
    with pytest.raises(ValueError, match="8 axes"):
        same()(LENDERS[lender](x), x.reshape((1,) * 8 + (5,)))
    with pytest.raises(LuaError, match="a function"):
        lua("return x, print")(LENDERS[lender](x))
    del x
    gc.collect()
    collect()
    assert alive() is None


def test_an_interrupt_at_any_point_leaves_nothing_for_the_next_call():
    echo, left = same(), 0

    def interrupt(frame, event, _):
        nonlocal left
        left -= event == "call" and frame.f_globals["__name__"].startswith("tensorops")
        if left == 0:
            raise KeyboardInterrupt

    for calls in itertools.count(1):
        left = calls
        with contextlib.suppress(KeyboardInterrupt):
            sys.setprofile(interrupt)
            echo(np.zeros(1), "old")
            sys.setprofile(None)
        x, word = echo(np.ones(1), "new")
        assert (x.tolist(), word) == ([1], "new"), calls
        if left > 0:
            break
    assert calls > 10


@pytest.mark.parametrize("as_numpy", [False, True])
@pytest.mark.parametrize("lender", LENDERS)
def test_a_small_view_does_not_pile_up_large_blocks(lender, as_numpy):
    count, blocks = lua("return #x"), []
    for _ in range(40):
        block = np.empty(2**22)
        blocks.append(weakref.ref(block))
        view = LENDERS[lender](block)[:2]
        count(np.asarray(view)[:1] if as_numpy else view)
        assert sum(alive() is not None for alive in blocks) <= 5


def test_passing_a_large_array_again_forces_no_collection():
    x = np.empty(2**25)
    has_collected = lua(
        "local gone = not canary[1]; canary[1] = {}; return gone",
        before='local canary = setmetatable({}, { __mode = "v" })',
    )
    assert sum(has_collected(x[start:]) for start in range(50)) <= 5


def test_a_long_chain_of_owners_is_unwound():
    step, x = lua("x[0] = x[0] + 1; return x"), np.zeros(1)
    alive = weakref.ref(x)
    for _ in range(60_000):
        x = step(x)
    assert x[0] == 60_000
    del x
    collect()
    assert alive() is None


@pytest.mark.parametrize("output", OUTPUTS)
def test_memory_is_flat_over_10_000_batches(output):
    collate = lua("return { ids = (x.tokens:pad()), x = y * 2 }", output)
    offsets = np.arange(0, 64 * 65, 64, dtype=np.int32)
    peaks = []
    for _ in range(4):
        peak = 0
        for batch in range(2500):
            tokens = pa.ListArray.from_arrays(offsets, np.full(64 * 64, batch))
            collate(pa.table({"tokens": tokens}), torch.ones(64, 64))
            peak = max(peak, resident_bytes() if batch % 25 == 0 else 0)
        peaks.append(peak)
    # The last three quarters pass 700 MB.
    assert peaks[-1] - peaks[0] < 48 * 2**20


def test_the_interpreter_may_exit_with_memory_shared_both_ways(device):
    printed = run_python(f"""
        import threading
        import numpy as np, pyarrow as pa, torch
        from tensorops import Transform

        source = "local kept return function(...) kept = {{ ... }} return ... end"
        keepers = [Transform(source=source, output=o) for o in ("numpy", "torch", "arrow")]

        def exchange():
            on_device = torch.ones(3, device="{device}")
            return [keep(np.ones(3), on_device, pa.array(np.ones(3))) for keep in keepers]

        def keep_busy():
            while True:
                keepers[0](np.ones(3))

        cycle = [exchange()]
        cycle.append(cycle)
        threading.Thread(target=keep_busy, daemon=True).start()
        print("done")
    """)
    assert printed == "done\n"
