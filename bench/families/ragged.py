"""pad and unpad. The peers start from the lengths or offsets, as we do."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Input, Inputs
from bench.peers.operands import Layout, Segments
from bench.workload import Case, Routes, Target, Workload, case

RAGGED = "local r = T.ragged.from_lengths(values, lengths)"


@dataclass(frozen=True)
class Lengths:
    """Log-normal, clamped to 1..top. Then a share of them, but not the first, are made empty."""

    count: int
    median: float
    sigma: float
    top: int
    empty: float = 0


@dataclass(frozen=True)
class Batch:
    lengths: Lengths
    step: tuple[int, ...]
    dtype: torch.dtype
    side: str = "right"
    layout: str = "batch"
    skip: int = 0


def draw_lengths(inputs: Inputs, law: Lengths) -> Input:
    normal = torch.randn(inputs.scaled(law.count), device=inputs.device)
    lengths = (law.median * (law.sigma * normal).exp()).round().clamp(1, law.top).int()
    lengths[1:] *= torch.rand_like(normal[1:]) >= law.empty
    return inputs.share(lengths)


class Padding:
    """A batch's inputs, and the routes by a mask, which suit every peer."""

    def __init__(self, inputs: Inputs, batch: Batch) -> None:
        self.batch = batch
        lengths = inputs.once(draw_lengths, batch.lengths)
        self.lengths = lengths.tensor
        self.offsets = torch.nn.functional.pad(self.lengths.cumsum(0), (1, 0))
        self.longest = int(self.lengths.max())
        values = inputs.values((int(self.offsets[-1]), *batch.step), batch.dtype, skip=batch.skip)
        self.values = values.tensor
        axes = (len(self.lengths), self.longest)
        self.shape = (*(axes if batch.layout == "batch" else axes[::-1]), *batch.step)
        steps = torch.arange(self.longest, dtype=torch.int32, device=inputs.device)
        self.steps = steps if batch.side == "right" else steps.flip(0)
        options = {"side": batch.side, "layout": batch.layout}
        self.variables = {"values": values, "lengths": lengths, "options": options}
        self.layout = Layout(self.longest, batch.side, batch.layout)

    def by_batch(self, padded: Any) -> Any:
        return padded if self.batch.layout == "batch" else padded.swapaxes(0, 1)

    def assignment(self, zeros: Callable[[], Any], view: Callable[[Any], Any]) -> Callable[[], Any]:
        steps, lengths, values = view(self.steps), view(self.lengths), view(self.values)

        def route() -> Any:
            padded = zeros()
            self.by_batch(padded)[steps < lengths[:, None]] = values
            return padded

        return route

    def selection(self, padded: torch.Tensor, view: Callable[[Any], Any]) -> Callable[[], Any]:
        steps, lengths, source = view(self.steps), view(self.lengths), self.by_batch(view(padded))
        return lambda: source[steps < lengths[:, None]]


def pad(inputs: Inputs, batch: Batch) -> Case:
    padding = Padding(inputs, batch)
    values, shape = padding.values, padding.shape

    torch_routes = {
        "mask assignment": padding.assignment(lambda: values.new_zeros(shape), torch.as_tensor)
    }
    if padding.layout.is_jagged:
        rows, to_padded = (
            values.view(len(values), -1),
            torch.ops.aten._jagged_to_padded_dense_forward,
        )
        torch_routes["_jagged_to_padded_dense_forward"] = lambda: to_padded(
            rows, [padding.offsets], [padding.longest]
        ).view(shape)

    def array_routes(library: ArrayLibrary) -> Routes:
        dtype = library.view(values).dtype
        route = padding.assignment(lambda: library.dense.zeros(shape, dtype), library.view)
        return {f"{library.dense_name} mask assignment": route}

    return Case(
        variables=padding.variables,
        setup=RAGGED,
        call="r:pad(options)",
        floor_bytes=values.nbytes + padding.lengths.nbytes + math.prod(shape) * values.itemsize,
        torch_routes=torch_routes,
        array_routes=array_routes,
        peer_routes=lambda peer: peer.pad(values, Segments(padding.offsets), padding.layout),
    )


def unpad(inputs: Inputs, batch: Batch, call: str = "r:unpad(padded, options)") -> Case:
    padding = Padding(inputs, batch)
    values, padded = padding.values, inputs.values(padding.shape, batch.dtype, skip=batch.skip)

    torch_routes = {"mask selection": padding.selection(padded.tensor, torch.as_tensor)}
    if padding.layout.is_jagged:
        rows = padded.tensor.view(*padding.shape[:2], -1)
        to_jagged = torch.ops.aten._padded_dense_to_jagged_forward
        torch_routes["_padded_dense_to_jagged_forward"] = lambda: to_jagged(
            rows, [padding.offsets], len(values)
        ).view(values.shape)

    return Case(
        variables=padding.variables | {"padded": padded},
        setup=RAGGED,
        call=call,
        floor_bytes=2 * values.nbytes + padding.lengths.nbytes,
        torch_routes=torch_routes,
        array_routes=lambda library: {
            f"{library.dense_name} mask selection": padding.selection(padded.tensor, library.view)
        },
        peer_routes=lambda peer: peer.unpad(
            padded.tensor, Segments(padding.offsets), padding.layout
        ),
    )


WIDE = Batch(Lengths(8192, 100, 0.8, 512), (256,), torch.float16)
TOKENS = Batch(Lengths(2_097_152, 30, 0.8, 128), (), torch.int32)
ODD = Batch(Lengths(524_288, 30, 0.8, 128), (3,), torch.float32)

WORKLOADS = [
    Workload("pad-wide", case(pad, WIDE), Target(share=0.88)),
    Workload("unpad-wide", case(unpad, WIDE), Target(share=0.85)),
    Workload("pad-tokens", case(pad, TOKENS), Target(share=0.78), cpu=Target(share=0.65)),
    Workload("unpad-tokens", case(unpad, TOKENS), Target(share=0.68), cpu=Target(ratio=4)),
    Workload("pad-odd", case(pad, ODD), Target(share=0.80)),
    Workload("unpad-odd", case(unpad, ODD), Target(share=0.65)),
]

NEIGHBOURS = [
    Workload(f"{op.__name__}-{name}", case(op, batch))
    for name, batch in {
        "wide-time": replace(WIDE, layout="time"),
        "tokens-time": replace(TOKENS, layout="time"),
        "tokens-left": replace(TOKENS, side="left"),
        "width-50": Batch(Lengths(50_021, 40, 0.8, 201), (50,), torch.float16),
        "bytes": Batch(Lengths(2_000_003, 60, 0.8, 251), (), torch.uint8),
        "short": Batch(Lengths(16_000_057, 3, 0.6, 11), (), torch.int32),
        "long": Batch(Lengths(509, 50_000, 1.0, 400_009), (), torch.float32),
    }.items()
    for op in (pad, unpad)
] + [
    Workload(f"unpad-{name}-lengths", case(unpad, batch, "T.unpad(padded, lengths, options)"))
    for name, batch in {"wide": WIDE, "tokens": TOKENS}.items()
]
