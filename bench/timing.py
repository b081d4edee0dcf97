"""The clock, on the peers' side. worker.lua keeps the same rules on ours."""

import gc
import math
import statistics
import time
from collections.abc import Callable

import torch

WARM_UPS = 2
# A quick call gets more runs, since a JIT compiler at work can slow twenty in a row.
LEAST_MILLISECONDS = 50
# A route this many times slower than the best so far cannot win, so one run of it is enough.
HOPELESS = 3

Finish = Callable[[object], None]
"""Waits for a result that a wait for the device does not cover."""


def _one_run(call: Callable[[], object], calls: int, device: str, finish: Finish) -> float:
    wait = torch.cpu.synchronize if device == "cpu" else torch.cuda.synchronize
    wait()
    start = time.perf_counter()
    for _ in range(calls - 1):
        call()
    result = call()
    finish(result)
    wait()
    seconds = time.perf_counter() - start
    del result
    return seconds / calls


def median_seconds(
    call: Callable[[], object],
    device: str,
    runs: int,
    calls: int = 1,
    best: float = math.inf,
    finish: Finish = lambda _: None,
) -> float:
    gc.disable()
    try:
        warm = min(_one_run(call, calls, device, finish) for _ in range(WARM_UPS))
        if warm > HOPELESS * best:
            return warm
        times: list[float] = []
        stop = time.perf_counter() + LEAST_MILLISECONDS / 1000
        while len(times) < runs or time.perf_counter() < stop:
            times.append(_one_run(call, calls, device, finish))
        return statistics.median(times)
    finally:
        gc.enable()


def copy_bandwidth(device: str, runs: int) -> float:
    """Bytes read plus bytes written, a second."""
    size = 512 << 20 if device == "cpu" else 2 << 30
    source = torch.ones(size // 4, device=device)
    target = torch.empty_like(source)
    return 2 * size / median_seconds(lambda: target.copy_(source), device, runs)
