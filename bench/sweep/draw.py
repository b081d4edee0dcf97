"""The random choices that the sweep's families share."""

import math
import random
import statistics
from typing import TypeVar

import torch

from bench.families.ragged import Lengths

Choice = TypeVar("Choice")

ELEMENTS = (torch.uint8, torch.float16, torch.float32, torch.int64, torch.complex128)
# Lengths and ids reach Lua through a file, which bounds how many are worth waiting for.
MOST_IDS = 1 << 25


class Draw:
    """The choices for one case that should move about `size` bytes. It notes them as it goes."""

    def __init__(self, seed: str, sizes: tuple[float, float]) -> None:
        self.random = random.Random(seed)
        self.notes: list[str] = []
        self.size = round(self.spread(*sizes))

    def spread(self, low: float, high: float) -> float:
        """Uniform in its logarithm."""
        return math.exp(self.random.uniform(math.log(low), math.log(high)))

    def count(self, low: float, high: float) -> int:
        return round(self.spread(low, max(low, high)))

    def among(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def dtype(self) -> torch.dtype:
        dtype = self.among(*ELEMENTS)
        self.notes.append(str(dtype).removeprefix("torch."))
        return dtype

    def width(self, dtype: torch.dtype = torch.float32) -> int:
        """The elements of a row of 1 to 4,096 bytes. One in three is a power of two."""
        width = self.count(1, min(4096, self.size / 16) / dtype.itemsize)
        if self.random.random() < 1 / 3:
            width = 1 << round(math.log2(width))
        self.notes.append(f"width {width}")
        return width

    def skip(self) -> int:
        """The elements before a view, which one case in four has."""
        skip = self.among(0, 0, 0, 1)
        self.notes += ["misaligned"] * skip
        return skip

    def lengths(self, step_bytes: float, padded_bytes: float = 0, tail: int = 1000) -> Lengths:
        """Sequences that fill the size, at so many bytes for a step and for a place in the padded
        batch. A skewed one is at most `tail` times the median."""
        kind = self.among("even", "uneven", "skewed", "mostly empty")
        median = self.count(1, min(1000, self.size / (step_bytes + padded_bytes) / 16))
        sigma, reach = {"even": (0, 1), "skewed": (2, tail)}.get(kind, (0.8, 4))
        top, empty = median * reach, 0.9 if kind == "mostly empty" else 0
        sample = [self.random.lognormvariate(math.log(median), sigma) for _ in range(1000)]
        mean = (1 - empty) * statistics.mean(min(max(length, 1), top) for length in sample)
        count = self.size / (mean * step_bytes + top * padded_bytes + 4)
        self.notes.append(f"{kind} around {median}")
        return Lengths(max(2, min(round(count), MOST_IDS)), median, sigma, top, empty)
