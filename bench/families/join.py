"""concat and split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Input, Inputs
from bench.workload import Case, Routes, Target, Workload, case


@dataclass(frozen=True)
class Parts:
    """Matrices that have `sizes` along the axis, and `across` along the other."""

    sizes: Sequence[int]
    across: int
    dtype: torch.dtype = torch.float32
    axis: int = 1
    skip: int = 0

    def shape(self, inputs: Inputs, size: int) -> tuple[int, int]:
        across = inputs.scaled(self.across)
        return (across, size) if self.axis == 1 else (size, across)


def _concat(parts: Sequence[Input], axis: int) -> Case:
    tensors = [part.tensor for part in parts]

    def array_routes(library: ArrayLibrary) -> Routes:
        arrays, concatenate = list(map(library.view, tensors)), library.dense.concatenate
        return {f"{library.dense_name} concatenate": lambda: concatenate(arrays, axis)}

    return Case(
        variables={"parts": parts},
        call=f"T.concat(parts, {axis})",
        floor_bytes=2 * sum(tensor.nbytes for tensor in tensors),
        torch_routes={"cat": lambda: torch.cat(tensors, axis)},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.concat(tensors, axis),
    )


def concat(inputs: Inputs, parts: Parts) -> Case:
    shapes = [parts.shape(inputs, size) for size in parts.sizes]
    values = [
        inputs.values(shape, parts.dtype, 1009 * i, parts.skip) for i, shape in enumerate(shapes)
    ]
    return _concat(values, parts.axis)


def tiny_concat(inputs: Inputs, axis: int) -> Case:
    parts = [inputs.values((4, 8), torch.float32, start) for start in (0, 32)]
    return replace(_concat(parts, axis), floor_bytes=None, calls=10_000)


def split(inputs: Inputs, parts: Parts) -> Case:
    sizes, axis = list(parts.sizes), parts.axis
    whole = inputs.values(parts.shape(inputs, sum(sizes)), parts.dtype, skip=parts.skip)
    x = whole.tensor

    def array_routes(library: ArrayLibrary) -> Routes:
        array, cuts = library.view(x), list(accumulate(sizes[:-1]))
        return {
            f"{library.dense_name} split, copy": lambda: [
                part.copy() for part in library.dense.split(array, cuts, axis)
            ]
        }

    return Case(
        variables={"x": whole, "sizes": sizes},
        call=f"x:split(sizes, {axis})",
        floor_bytes=2 * x.nbytes,
        torch_routes={
            "split_with_sizes_copy": lambda: list(torch.split_with_sizes_copy(x, sizes, axis)),
            "split, clone": lambda: [part.clone() for part in x.split_with_sizes(sizes, axis)],
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.split(x, sizes, axis),
    )


WIDE = Parts([64] * 26, 262_144)
ODD = Parts([1 + i % 13 for i in range(40)], 2_097_152, torch.float16)
MANY = Parts([17 + i % 5 for i in range(4096)], 256)

WORKLOADS = [
    Workload("concat-wide", case(concat, WIDE), Target(share=0.92), cpu=Target(share=0.75)),
    Workload("split-wide", case(split, WIDE), Target(share=0.88)),
    Workload("concat-odd", case(concat, ODD), Target(share=0.85), cpu=Target(ratio=4)),
    Workload("split-odd", case(split, ODD), Target(share=0.80)),
    Workload("concat-many", case(concat, MANY), Target(ratio=4)),
    Workload("split-many", case(split, MANY), Target(ratio=20)),
    Workload("tiny-concat", case(tiny_concat, 1), Target(ratio=1.3), cpu=Target(ratio=2)),
]

NEIGHBOURS = [
    Workload(f"{op.__name__}-{name}", case(op, parts))
    for name, parts in {
        "axis-0": Parts([61 + i for i in range(26)], 100_003, axis=0),
        "unaligned": Parts([61 + 2 * i for i in range(26)], 100_003),
        "columns": Parts([1, 1, 1], 50_000_017),
        "bytes": Parts([1 + i % 7 for i in range(24)], 5_000_011, torch.uint8),
        "lopsided": Parts([1, 1021, 2], 200_003),
    }.items()
    for op in (concat, split)
] + [Workload("tiny-concat-axis-0", case(tiny_concat, 0))]
