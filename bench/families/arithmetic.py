"""Elementwise ops and dense products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Inputs
from bench.workload import Case, Routes, Target, Workload, case

COUNT = 1 << 28


@dataclass(frozen=True)
class Op:
    """A formula in x, or in x and y. The peers' form takes a module such as torch or numpy."""

    lua: str
    peer: Callable[..., Any]
    operands: int = 1


ADD = Op("x + y", lambda _, x, y: x + y, 2)
DIVIDE = Op("x / y", lambda _, x, y: x / y, 2)
LESS = Op("x:lt(y)", lambda _, x, y: x < y, 2)
SCALE = Op("x * 3", lambda _, x: x * 3)
CLIP = Op("x:clip(-1, 1)", lambda module, x: module.clip(x, -1, 1))
EXP = Op("x:exp()", lambda module, x: module.exp(x))
TANH = Op("x:tanh()", lambda module, x: module.tanh(x))
FLOORDIV = Op("x:floordiv(7)", lambda _, x: x // 7)


def _elementwise(op: Op, variables: dict[str, Any], tensors: list[Any], setup: str = "") -> Case:
    def array_routes(library: ArrayLibrary) -> Routes:
        arrays = list(map(library.view, tensors))
        return {library.dense_name: lambda: op.peer(library.dense, *arrays)}

    result = op.peer(torch, *tensors)
    return Case(
        variables=variables,
        setup=setup,
        call=op.lua,
        floor_bytes=result.nbytes + sum(tensor.nbytes for tensor in tensors),
        torch_routes={"eager": lambda: op.peer(torch, *tensors)},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.map(op.peer, tensors),
        tolerance=4 * torch.finfo(result.dtype).eps if result.is_floating_point() else 0,
    )


def contiguous(inputs: Inputs, op: Op, dtype: torch.dtype = torch.float32, skip: int = 0) -> Case:
    """With `skip`, the operands are views that leave out that many elements."""
    shape = (inputs.scaled(COUNT * 4 // dtype.itemsize),)
    variables = {name: inputs.values(shape, dtype, ord(name)) for name in "xy"[: op.operands]}
    setup = " ".join(f"{name} = {name}:rows({skip})" for name in variables)
    return _elementwise(op, variables, [x.tensor[skip:] for x in variables.values()], setup)


def broadcast(inputs: Inputs, width: int, by_row: bool, count: int = COUNT) -> Case:
    rows = inputs.scaled(count // width)
    x = inputs.values((rows, width), torch.float32)
    y = inputs.values((rows, 1) if by_row else (width,), torch.float32, 1009)
    return _elementwise(ADD, {"x": x, "y": y}, [x.tensor, y.tensor])


def where(inputs: Inputs) -> Case:
    x, y = (inputs.values((inputs.scaled(COUNT),), torch.float32, start) for start in (0, 1009))
    op = Op("T.where(mask, x, y)", lambda module, mask, x, y: module.where(mask, x, y), 3)
    tensors = [x.tensor > 0, x.tensor, y.tensor]
    return _elementwise(op, {"x": x, "y": y}, tensors, "local mask = x:gt(0)")


def matmul(
    inputs: Inputs, left: Sequence[int], right: Sequence[int], dtype: torch.dtype = torch.float32
) -> Case:
    a = inputs.values((inputs.scaled(left[0]), *left[1:]), dtype)
    b = inputs.values((len(a.tensor), *right[1:]) if len(right) > 2 else right, dtype, 1009)

    def array_routes(library: ArrayLibrary) -> Routes:
        x, y = library.view(a.tensor), library.view(b.tensor)
        return {f"{library.dense_name} matmul": lambda: x @ y}

    return Case(
        variables={"a": a, "b": b},
        call="a:matmul(b)",
        floor_bytes=a.tensor.nbytes + b.tensor.nbytes + (a.tensor @ b.tensor).nbytes,
        torch_routes={"matmul": lambda: a.tensor @ b.tensor},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.matmul(a.tensor, b.tensor),
        tolerance=1e-3 if dtype == torch.float32 else 1e-1,
    )


NEAR_COPY = Target(share=0.85)

WORKLOADS = [
    Workload("map-add", case(contiguous, ADD), NEAR_COPY),
    Workload("map-scale", case(contiguous, SCALE), NEAR_COPY),
    Workload("map-exp", case(contiguous, EXP), NEAR_COPY),
]

NEIGHBOURS = [
    Workload("map-divide", case(contiguous, DIVIDE), NEAR_COPY),
    Workload("map-less", case(contiguous, LESS), NEAR_COPY),
    Workload("map-clip", case(contiguous, CLIP), NEAR_COPY),
    Workload("map-tanh", case(contiguous, TANH), NEAR_COPY),
    Workload("map-where", where, NEAR_COPY),
    Workload("map-add-uint8", case(contiguous, ADD, torch.uint8), NEAR_COPY),
    Workload("map-scale-float16", case(contiguous, SCALE, torch.float16), NEAR_COPY),
    Workload("map-tanh-float16", case(contiguous, TANH, torch.float16), NEAR_COPY),
    Workload("map-exp-float64", case(contiguous, EXP, torch.float64), NEAR_COPY),
    Workload("map-floordiv-int32", case(contiguous, FLOORDIV, torch.int32), NEAR_COPY),
    Workload("map-add-unaligned", case(contiguous, ADD, skip=1), NEAR_COPY),
    Workload("map-add-bias", case(broadcast, 256, by_row=False)),
    Workload("map-add-column", case(broadcast, 1000, by_row=True)),
    Workload("map-add-narrow", case(broadcast, 3, by_row=True)),
    Workload("matmul-square", case(matmul, (8192, 2048), (2048, 2048))),
    Workload("matmul-batched", case(matmul, (8192, 64, 48), (8192, 48, 64))),
    Workload("matmul-vector", case(matmul, (262_144, 1024), (1024,))),
]
