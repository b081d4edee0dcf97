"""Reductions and scans, within sequences and along an axis, and lookup."""

import math
from typing import Any

import torch
from torch.nn import functional

from bench.arrays import ArrayLibrary
from bench.families.ragged import RAGGED, Lengths, draw_lengths
from bench.inputs import Input, Inputs
from bench.peers.operands import Segments
from bench.workload import Case, Routes, Target, Workload, case

# The peers add in float32, and in another order.
TOLERANCES = {torch.float32: 5e-3, torch.float64: 1e-9, torch.float16: 5e-2}
AXIS_TOLERANCES = {"sum": 5e-2, "cumsum": 5e-2, "softmax": 1e-5, "max": 0.0, "argmax": 0.0}


class Sequences:
    """A batch's lengths, and what the peers may have worked out from them beforehand."""

    def __init__(self, inputs: Inputs, law: Lengths) -> None:
        self.lengths = inputs.once(draw_lengths, law)
        self.count = len(self.lengths.tensor)
        self.offsets = functional.pad(self.lengths.tensor.cumsum(0), (1, 0))
        self.total = int(self.offsets[-1])

    def row_ids(self) -> torch.Tensor:
        return torch.repeat_interleave(self.lengths.tensor)

    def reduce(self, values: torch.Tensor, op: str) -> torch.Tensor:
        return torch.segment_reduce(values, op, offsets=self.offsets, unsafe=True)


def segment_sum(inputs: Inputs, law: Lengths, step: tuple[int, ...]) -> Case:
    batch = Sequences(inputs, law)
    values = inputs.values((batch.total, *step), torch.float32)
    x, row_ids, shape = values.tensor, batch.row_ids(), (batch.count, *step)

    def array_routes(library: ArrayLibrary) -> Routes:
        source, starts = library.view(x), library.view(batch.offsets[:-1])
        # CuPy's reduceat subtracts running sums, which loses the small ones.
        if x.is_cuda or law.empty:
            return {}
        return {"NumPy reduceat": lambda: library.dense.add.reduceat(source, starts)}

    return Case(
        variables={"values": values, "lengths": batch.lengths},
        setup=RAGGED,
        call="r:sum()",
        floor_bytes=x.nbytes + batch.lengths.tensor.nbytes + math.prod(shape) * x.itemsize,
        torch_routes={
            "segment_reduce": lambda: batch.reduce(x, "sum"),
            "index_add_": lambda: x.new_zeros(shape).index_add_(0, row_ids, x),
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.segment_sum(x, Segments(batch.offsets)),
        tolerance=TOLERANCES[x.dtype],
    )


def segment_softmax(inputs: Inputs, law: Lengths, step: tuple[int, ...]) -> Case:
    batch = Sequences(inputs, law)
    values = inputs.values((batch.total, *step), torch.float32)
    x, row_ids, shape = values.tensor, batch.row_ids(), (batch.count, *step)
    spread_ids = row_ids.long().view(-1, *(1 for _ in step)).expand_as(x)

    def by_segments() -> torch.Tensor:
        exps = (x - batch.reduce(x, "max").index_select(0, row_ids)).exp_()
        return exps.div_(batch.reduce(exps, "sum").index_select(0, row_ids))

    def by_scatter() -> torch.Tensor:
        peaks = x.new_full(shape, -math.inf).scatter_reduce_(0, spread_ids, x, "amax")
        exps = (x - peaks.index_select(0, row_ids)).exp_()
        return exps.div_(x.new_zeros(shape).index_add_(0, row_ids, exps).index_select(0, row_ids))

    def by_padding() -> torch.Tensor:
        offsets, aten = [batch.offsets], torch.ops.aten
        rows = x.view(len(x), -1)
        padded = aten._jagged_to_padded_dense_forward(rows, offsets, [law.top], -math.inf)
        flat = aten._padded_dense_to_jagged_forward(padded.softmax(1), offsets, len(x))
        return torch.as_tensor(flat).view(x.shape)

    routes = {"segment_reduce": by_segments, "scatter_reduce_": by_scatter}
    if batch.count * law.top <= 8 * batch.total:
        routes["padded softmax"] = by_padding

    def array_routes(library: ArrayLibrary) -> Routes:
        source, starts = library.view(x), library.view(batch.offsets[:-1])
        lengths, np = library.view(batch.lengths.tensor), library.dense

        def route() -> Any:
            exps = np.exp(source - np.maximum.reduceat(source, starts).repeat(lengths, 0))
            exps /= np.add.reduceat(exps, starts).repeat(lengths, 0)
            return exps

        return {} if x.is_cuda or law.empty else {"NumPy reduceat": route}

    return Case(
        variables={"values": values, "lengths": batch.lengths},
        setup=RAGGED,
        call="r:softmax()",
        floor_bytes=2 * x.nbytes + batch.lengths.tensor.nbytes,
        torch_routes=routes,
        array_routes=array_routes,
        peer_routes=lambda peer: peer.segment_softmax(x, Segments(batch.offsets)),
        tolerance=1e-5,
    )


def draw_ids(inputs: Inputs, count: int, size: int) -> Input:
    return inputs.share(torch.randint(size, (count,), dtype=torch.int32, device=inputs.device))


def lookup(
    inputs: Inputs,
    law: Lengths,
    shape: tuple[int, int],
    dtype: torch.dtype = torch.float32,
    weighted: bool = False,
) -> Case:
    """The floor counts a row for each step, as if none were found in a cache."""
    batch, size = Sequences(inputs, law), inputs.scaled(shape[0])
    ids, rows = inputs.once(draw_ids, batch.total, size), inputs.values((size, shape[1]), dtype)
    weights = inputs.values((batch.total,), dtype, start=5) if weighted else None
    offsets, factors = batch.offsets.int(), weights.tensor if weights else None

    def embedding_bag() -> torch.Tensor:
        return functional.embedding_bag(
            ids.tensor,
            rows.tensor,
            offsets,
            mode="sum",
            per_sample_weights=factors,
            include_last_offset=True,
        )

    options = {"weights": weights} if weights else {}
    return Case(
        variables={"values": ids, "lengths": batch.lengths, "rows": rows, "options": options},
        setup=RAGGED,
        call="r:lookup(rows, options)",
        floor_bytes=(batch.total + batch.count) * (rows.tensor[0].nbytes + 4),
        torch_routes={"embedding_bag": embedding_bag},
        array_routes=lambda _: {},
        peer_routes=lambda peer: peer.lookup(rows.tensor, ids.tensor, Segments(offsets), factors),
        tolerance=TOLERANCES[dtype],
    )


def full_sum(inputs: Inputs, count: int) -> Case:
    values = inputs.values((inputs.scaled(count),), torch.float32)
    x = values.tensor

    def array_routes(library: ArrayLibrary) -> Routes:
        source = library.view(x)
        return {f"{library.dense_name} sum": lambda: library.dense.asarray(source.sum())}

    return Case(
        variables={"x": values},
        call="x:sum(0)",
        floor_bytes=x.nbytes,
        torch_routes={"sum": x.sum},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.along_axis("sum", x, 0),
        tolerance=TOLERANCES[x.dtype],
    )


def along_axis(inputs: Inputs, op: str, shape: tuple[int, ...], axis: int) -> Case:
    values = inputs.values((inputs.scaled(shape[0]), *shape[1:]), torch.float32)
    x, route = values.tensor, getattr(torch, {"max": "amax"}.get(op, op))
    return Case(
        variables={"x": values},
        call=f"x:{op}({axis})",
        floor_bytes=x.nbytes + route(x, axis).nbytes,
        torch_routes={op: lambda: route(x, axis)},
        array_routes=lambda _: {},
        peer_routes=lambda peer: peer.along_axis(op, x, axis),
        tolerance=AXIS_TOLERANCES[op],
    )


WIDE = Lengths(262_144, 20, 1, 4096)
SKEWED = Lengths(4_194_304, 4, 2, 1 << 22)
SCORES = Lengths(2_097_152, 30, 0.8, 128)
BAGS = Lengths(262_144, 20, 1, 512)
TABLE = (4_194_304, 64)

WORKLOADS = [
    Workload("segsum-wide", case(segment_sum, WIDE, (64,)), Target(share=0.85)),
    Workload("segsum-skewed", case(segment_sum, SKEWED, ()), Target(share=0.45)),
    Workload("sum-full", case(full_sum, 1 << 29), Target(share=0.85)),
    Workload("softmax-ragged", case(segment_softmax, SCORES, ())),
    Workload("lookup", case(lookup, BAGS, TABLE)),
]

NEIGHBOURS = [
    Workload("segsum-width-3", case(segment_sum, Lengths(1_000_003, 20, 1, 4096), (3,))),
    Workload("segsum-width-50", case(segment_sum, Lengths(200_003, 20, 1, 4096), (50,))),
    Workload("segsum-even", case(segment_sum, Lengths(4_000_037, 30, 0, 30), ())),
    Workload("segsum-short", case(segment_sum, Lengths(60_000_011, 1, 0.25, 4), ())),
    Workload("sum-full-odd", case(full_sum, 100_000_007)),
    Workload("softmax-skewed", case(segment_softmax, SKEWED, ())),
    Workload("softmax-heads", case(segment_softmax, Lengths(400_009, 20, 1, 4096), (8,))),
    Workload("lookup-weighted", case(lookup, BAGS, TABLE, weighted=True)),
    Workload("lookup-half", case(lookup, BAGS, (2_000_003, 128), torch.float16)),
    Workload("lookup-cached", case(lookup, BAGS, (30_011, 50))),
] + [
    Workload(f"{op}-{name}", case(along_axis, op, shape, axis))
    for op, name, shape, axis in [
        ("sum", "rows", (131_071, 1001), 1),
        ("sum", "columns", (131_071, 1000), 0),
        ("argmax", "rows", (1_000_003, 100), 1),
        ("softmax", "rows", (131_071, 1001), 1),
        ("cumsum", "rows", (127, 1_000_003), 1),
    ]
]
