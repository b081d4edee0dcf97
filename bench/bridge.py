"""Times tensorops.Transform: a call's overhead, and collating against pad_sequence.

PYTHONPATH=python python3 -m bench.bridge [--device cuda]
"""

import argparse
import time
import timeit
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pyarrow as pa
import torch
from torch.nn.utils.rnn import pad_sequence

from tensorops import Transform

SAME = "return function(a, b, c) return a, b, c end"
PAD = "return function(tokens) return (tokens:pad()) end"
PAD_LIST = 'return function(rows) return (require("tensorops").ragged(rows):pad()) end'
SEQUENCES = 512


def report(calls: Mapping[str, Callable[[], object]], count: int) -> None:
    """Prints the least and the median of 50 rounds, each the mean CPU time of `count` calls.

    The calls take turns, so that a busy machine slows them alike.
    """
    rounds = [
        [timeit.timeit(call, timer=time.process_time, number=count) for call in calls.values()]
        for _ in range(50)
    ]
    for name, times in zip(calls, np.transpose(rounds) / count * 1e6, strict=True):
        print(f"| {name} | {times.min():.0f} | {np.median(times):.0f} |")


def time_overhead(device: str) -> None:
    for count, size in [(16, "64 bytes"), (2**26, "256 MiB")]:
        tensors = [torch.empty(count, device=device) for _ in range(3)]
        same = partial(Transform(source=SAME, output="torch"), *tensors)
        report({f"3 PyTorch tensors of {size} on {device}, in and out": same}, 1000)
        if device == "cpu":
            same = partial(Transform(source=SAME), *(x.numpy() for x in tensors))
            report({f"3 NumPy arrays of {size}, in and out": same}, 1000)


def time_collating(longest: int) -> None:
    random = np.random.default_rng(0)
    rows = [random.integers(0, 50_000, n) for n in random.integers(1, longest + 1, SEQUENCES)]
    column, tensors = pa.array(rows), [torch.from_numpy(row) for row in rows]
    of_column = partial(Transform(source=PAD, output="torch"), column)
    of_list = partial(Transform(source=PAD_LIST, output="torch"), tensors)
    peer = partial(pad_sequence, tensors, batch_first=True)
    if not (torch.equal(of_column(), peer()) and torch.equal(of_list(), peer())):
        raise SystemExit("the padded batches differ")
    name = f"{SEQUENCES} sequences of 1 to {longest} tokens"
    # Rounds are long enough that each pays its share of Lua's collections.
    report({f"{name}: `pad` of an Arrow column": of_column, f"{name}: `pad_sequence`": peer}, 128)
    report({f"{name}: `pad` of a list of tensors": of_list}, 8)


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
