"""The order of work on a GPU. A kernel that spins holds one side back, so that the other overtakes
it unless it has been told to wait. Each test runs twice, since loading a kernel also waits."""

from collections import UserDict
from contextlib import nullcontext

import pytest
import torch
from support import listed, lua, same

from tensorops import LuaError

COUNT = 1 << 20


@pytest.fixture(params=["first", "warm"], autouse=True)
def _twice(cuda):
    yield
    torch.cuda.synchronize()


@pytest.fixture(scope="module")
def sides(cuda):
    return torch.cuda.Stream(), torch.cuda.Stream()


@pytest.fixture(params=["default", "side"])
def stream(request, sides):
    return torch.cuda.default_stream() if request.param == "default" else sides[0]


def spin():
    torch.cuda._sleep(400_000_000)


def filled(value):
    x = torch.full((COUNT,), float(value), device="cuda")
    torch.cuda.synchronize()
    return x


def values_of(x):
    torch.cuda.synchronize()
    return x.unique().tolist()


# Tens of milliseconds of work on tensorops' own stream.
SLOW = """
    local busy = T.zeros({ 2 ^ 27 }, { dtype = "float32", device = "cuda" })
    for i = 1, 200 do busy:assign(i) end
    busy:free()
"""


@pytest.mark.parametrize("step", [1, 2])
def test_a_script_waits_for_its_arguments(stream, step):
    x = filled(0)
    with torch.cuda.stream(stream):
        spin()
        x.fill_(1)
        total = lua("return x:sum()")(x[::step])
    assert total == COUNT // step


def test_a_script_waits_for_work_that_is_queued_during_the_call(stream):
    class Lazy(UserDict):
        def __getitem__(self, key):
            spin()
            return self.data[key].fill_(1)

    x, lazy = filled(0), Lazy(late=filled(0))
    with torch.cuda.stream(stream):
        assert lua("return y.late:sum()")(x, lazy) == COUNT


def test_the_caller_waits_for_a_result(stream):
    x = filled(3)
    with torch.cuda.stream(stream):
        seen = lua(SLOW + "return x + 4", "torch")(x).clone()
    assert values_of(seen) == [7]


def test_the_caller_waits_for_a_structure(stream):
    script = "local r = T.ragged.from_lengths(x, y)" + SLOW + "return r"
    with torch.cuda.stream(stream):
        offsets = lua(script, "torch")(filled(3), [5, COUNT - 5]).offsets().clone()
    assert values_of(offsets) == [0, 5, COUNT]


@pytest.mark.parametrize("ending", ["", "error('late')"])
def test_the_caller_waits_for_a_write_in_place(stream, ending):
    x = filled(0)
    with torch.cuda.stream(stream):
        with pytest.raises(LuaError) if ending else nullcontext():
            lua(SLOW + "x:assign(5);" + ending)(x)
        seen = x.clone()
    assert values_of(seen) == [5]


def test_the_caller_may_overwrite_an_argument_at_once(stream):
    x = filled(1)
    with torch.cuda.stream(stream):
        result = lua(SLOW + "return x + 1", "torch")(x)
        x.fill_(100)
    assert values_of(result) == [2]


def test_a_kept_argument_is_ordered_in_later_calls(stream):
    x, keeper = filled(0), lua("kept = kept or x; return kept:sum()")
    keeper(x)
    with torch.cuda.stream(stream):
        spin()
        x.fill_(1)
        assert keeper() == COUNT


def test_borrowed_memory_is_not_reused_while_a_script_reads_it(sides):
    with torch.cuda.stream(sides[0]):
        x = filled(1)
    with torch.cuda.stream(sides[1]):
        spin()
        result = lua("local sum = x + 1; x:free(); return sum", "torch")(x)
    del x
    with torch.cuda.stream(sides[0]):
        others = [torch.full((COUNT,), 100.0, device="cuda") for _ in range(4)]
    assert values_of(result) == [2]
    assert values_of(others[0]) == [100]


def test_lent_memory_is_not_reused_while_any_stream_reads_it(sides):
    make = lua(
        "if last then last:free() end "
        f'last = T.full({{ {COUNT} }}, x, {{ device = "cuda" }}); return last',
        "torch",
    )
    first = make(1)
    seen = torch.empty_like(first)
    torch.cuda.synchronize()
    with torch.cuda.stream(sides[0]):
        spin()
        seen.copy_(first)
    del first
    later = [make(100) for _ in range(4)]
    assert values_of(seen) == [1]
    assert values_of(later[0]) == [100]


def test_a_call_does_not_wait_for_the_gpu():
    x, double = filled(1), lua("return x + x", "torch")
    waits = 0
    for _ in range(5):
        spin()
        double(x)
        waits += torch.cuda.current_stream().query()
    # It may to load the kernel, and to clear out what earlier tests left.
    assert waits <= 3


def test_memory_on_both_sides_is_bounded():
    double, used = lua("return x + x", "torch"), lua('return T.memory("cuda").used')
    allowed = torch.cuda.get_device_properties(0).total_memory // 64 + 2**29
    theirs, ours = torch.cuda.memory_allocated(), used()
    for _ in range(2000):
        double(torch.ones(4 * COUNT, device="cuda"))
        assert torch.cuda.memory_allocated() - theirs < allowed
        assert used() - ours < allowed


def test_pinned_memory_is_on_the_cpu():
    x = torch.arange(3).pin_memory()
    assert lua("return x.device")(x) == "cpu"
    assert same("torch")(x).data_ptr() == x.data_ptr()


def test_the_current_device_is_left_as_it_was():
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    assert lua("return x + x", "torch")(torch.ones(1, device="cuda:1")).device.index == 1
    assert torch.cuda.current_device() == 0


def test_cupy_is_ordered_both_ways():
    cupy = pytest.importorskip("cupy")
    side = cupy.cuda.Stream(non_blocking=True)
    with side:
        x = cupy.zeros(COUNT, "float32")
        side.synchronize()
        with torch.cuda.stream(torch.cuda.ExternalStream(side.ptr)):
            spin()
        x.fill(1)
        assert lua("local sum = x:sum()" + SLOW + "x:assign(5); return sum")(x) == COUNT
        assert float(x.min()) == 5


def test_cupy_is_shared_or_read_by_its_strides():
    cupy = pytest.importorskip("cupy")
    x = cupy.arange(24).reshape(4, 6)
    assert same("torch")(x).data_ptr() == x.data.ptr
    for view in (x[::-1], x.T[::-2], x[:, ::-1], cupy.broadcast_to(x[0], (2, 6))):
        assert listed(view) == view.tolist()
