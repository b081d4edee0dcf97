"""Times tensorops.Transform: a call's overhead, and collating against pad_sequence.

PYTHONPATH=python python3 -m bench.bridge [--device cuda]
"""

import argparse
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import torch
from torch.nn.utils.rnn import pad_sequence

from tensorops import Transform

SAME = "return function(a, b, c) return a, b, c end"
PAD = "return function(tokens) return (tokens:pad()) end"
SEQUENCES = 512


def microseconds(call: Callable[[], object], calls: int) -> tuple[float, float]:
    """The least and the median of 50 rounds, each the mean CPU time of so many calls."""
    rounds = (
        np.array(timeit.repeat(call, timer=time.process_time, number=calls, repeat=50))
        / calls
        * 1e6
    )
    return float(rounds.min()), float(np.median(rounds))


def report(name: str, call: Callable[[], object], calls: int) -> None:
    least, median = microseconds(call, calls)
    print(f"| {name} | {least:.0f} | {median:.0f} |")


def time_overhead(device: str) -> None:
    for count, size in [(16, "64 bytes"), (2**26, "256 MiB")]:
        tensors = [torch.empty(count, device=device) for _ in range(3)]
        same = Transform(source=SAME, output="torch")
        report(f"3 PyTorch tensors of {size} on {device}, in and out", partial(same, *tensors), 200)
        if device == "cpu":
            call = partial(Transform(source=SAME), *(x.numpy() for x in tensors))
            report(f"3 NumPy arrays of {size}, in and out", call, 200)


def time_collating(longest: int) -> None:
    random = np.random.default_rng(0)
    rows = [random.integers(0, 50_000, n) for n in random.integers(1, longest + 1, SEQUENCES)]
    column, tensors = pa.array(rows), [torch.from_numpy(row) for row in rows]
    pad = Transform(source=PAD, output="torch")
    if not torch.equal(pad(column), pad_sequence(tensors, batch_first=True)):
        raise SystemExit("the padded batches differ")
    name = f"{SEQUENCES} sequences of 1 to {longest} tokens"
    report(f"{name}: `pad` of an Arrow column", partial(pad, column), 40)
    report(f"{name}: `pad_sequence`", partial(pad_sequence, tensors, batch_first=True), 40)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="where the overhead's tensors are")
    device = parser.parse_args().device
    # One thread each, as in a DataLoader's worker.
    torch.set_num_threads(1)
    Transform(source='return require("tensorops").set_threads')(1)

    print("| call | least, µs | median, µs |\n|---|---|---|")
    time_overhead(device)
    if device == "cpu":
        for longest in (128, 512):
            time_collating(longest)


if __name__ == "__main__":
    main()
