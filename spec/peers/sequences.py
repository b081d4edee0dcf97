"""Writes seeded sequences, and what NumPy makes of them one at a time.

Usage: sequences.py FOLDER
"""

import itertools
import sys

import numpy as np
from cases import write_cases
from numpy.lib.stride_tricks import sliding_window_view

rng = np.random.default_rng(0)

COUNT, SIZE, STRIDE = 400, 4, 3


def draw(step, dtype, sigma):
    lengths = rng.lognormal(1, sigma, COUNT).astype(int)
    return [rng.integers(-100, 100, (length, *step)).astype(dtype) for length in lengths]


def windows(sequence):
    if len(sequence) < SIZE:
        return np.empty((0, SIZE, *sequence.shape[1:]), sequence.dtype)
    return np.moveaxis(sliding_window_view(sequence, SIZE, axis=0)[::STRIDE], -1, 1)


def cases():
    for dtype, step, sigma in itertools.product(["int8", "float64"], [(), (3,), (2, 4)], [0.5, 2]):
        a, b = draw(step, dtype, sigma), draw(step, dtype, sigma)
        ids = rng.integers(0, COUNT, 2 * COUNT)
        masks = [rng.random(len(sequence)) < 0.5 for sequence in a]
        results = {
            "a": a,
            "b": b,
            "take": [a[i] for i in ids],
            "first": [sequence[:SIZE] for sequence in a],
            "last": [sequence[-SIZE:] for sequence in a],
            "compress": [sequence[mask] for sequence, mask in zip(a, masks, strict=True)],
            "windows": list(map(windows, a)),
            "more": a + b,
            "longer": list(map(np.concatenate, zip(a, b, strict=True))),
        }
        arrays = {"ids": ids, "mask": np.concatenate(masks), "size": SIZE, "stride": STRIDE}
        for name, sequences in results.items():
            arrays[name] = np.ascontiguousarray(np.concatenate(sequences))
            arrays[f"{name}_lengths"] = list(map(len, sequences))
        yield f"choose-{dtype}-{len(step)}-{sigma}", arrays


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
