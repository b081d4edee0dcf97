"""group_by, and the sorts beside it."""

import math
from collections.abc import Callable
from typing import Any

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Input, Inputs
from bench.workload import Case, Routes, Workload, case

# Events lie within three years, counted in seconds.
FIRST_TIME, TIME_SPAN = 1_500_000_000, 3 * 365 * 86_400


def draw_keys(inputs: Inputs, rows: int, distinct: int, dtype: torch.dtype) -> Input:
    """A few keys hold many of the rows, as the busiest users do in a log."""
    count = inputs.scaled(distinct)
    popularity = (torch.rand(inputs.scaled(rows), device=inputs.device) ** 3 * count).long()
    keys = torch.randperm(count, device=inputs.device)[popularity.clamp(max=count - 1)]
    return inputs.share(keys.to(dtype))


def draw_times(inputs: Inputs, rows: int, dtype: torch.dtype) -> Input:
    seconds = torch.randint(TIME_SPAN, (inputs.scaled(rows),), device=inputs.device)
    return inputs.share((FIRST_TIME + seconds).to(dtype))


def group_by(inputs: Inputs, rows: int, distinct: int, dtype: torch.dtype, timed: bool) -> Case:
    """The peers also find the groups' sizes, but need not turn them into offsets."""
    given = {"keys": inputs.once(draw_keys, rows, distinct, dtype)}
    given["values"] = inputs.values(given["keys"].tensor.shape, torch.int32)
    if timed:
        given["times"] = inputs.once(draw_times, rows, dtype)
    keys, values = given["keys"].tensor, given["values"].tensor
    times = given["times"].tensor if timed else None

    def grouped(sorted_keys: torch.Tensor, order: torch.Tensor) -> object:
        return values[order], torch.unique_consecutive(sorted_keys, return_counts=True)[0].to(dtype)

    def by_joined_key() -> object:
        if times is None:
            return grouped(*keys.sort(stable=True))
        joined, order = (keys.long() << 32 | times).sort(stable=True)
        return grouped(joined >> 32, order)

    def by_two_sorts(first: torch.Tensor) -> object:
        by_time = first.argsort(stable=True)
        sorted_keys, by_key = keys[by_time].sort(stable=True)
        return grouped(sorted_keys, by_time[by_key])

    torch_routes: dict[str, Callable[[], object]] = {"sort, unique_consecutive": by_joined_key}
    if times is not None:
        torch_routes["two sorts, unique_consecutive"] = lambda: by_two_sorts(times)

    def array_routes(library: ArrayLibrary) -> Routes:
        xp, own_keys, own_values = library.dense, library.view(keys), library.view(values)
        own_times = None if times is None else library.view(times)

        def route() -> Any:
            joined = own_keys if own_times is None else own_keys.astype("int64") << 32 | own_times
            order = xp.argsort(joined, kind="stable")
            rising = own_keys[order]
            return own_values[order], rising[xp.flatnonzero(xp.diff(rising, prepend=-1))]

        return {f"{library.dense_name} argsort, diff": route}

    return Case(
        variables=given,
        call=f"T.ragged.group_by(keys, values{', {order_by = times}' if timed else ''})",
        floor_bytes=sum(column.tensor.nbytes for column in given.values()) + values.nbytes,
        torch_routes=torch_routes,
        array_routes=array_routes,
        peer_routes=lambda peer: peer.group_by(keys, values, times),
    )


def draw_distinct(inputs: Inputs, shape: tuple[int, ...]) -> Input:
    """No two are equal, since the peers' topk settles ties in no stated way."""
    shape = (inputs.scaled(shape[0]), *shape[1:])
    shuffled = torch.randperm(math.prod(shape), dtype=torch.int32, device=inputs.device)
    bits_of_a_thousandth = 0x3A83126F
    return inputs.share((bits_of_a_thousandth + 3 * shuffled).view(torch.float32).view(shape))


def argsort(inputs: Inputs, shape: tuple[int, ...]) -> Case:
    x = inputs.once(draw_distinct, shape)
    return Case(
        variables={"x": x},
        call="x:argsort()",
        floor_bytes=x.tensor.nbytes + 8 * x.tensor.numel(),
        torch_routes={"argsort": lambda: x.tensor.argsort(stable=True)},
        array_routes=lambda library: {
            f"{library.dense_name} argsort": lambda: library.dense.argsort(
                library.view(x.tensor), kind="stable"
            )
        },
        peer_routes=lambda peer: peer.argsort(x.tensor),
    )


def topk(inputs: Inputs, shape: tuple[int, ...], k: int) -> Case:
    x = inputs.once(draw_distinct, shape)
    return Case(
        variables={"x": x, "k": k},
        call="x:topk(k)",
        floor_bytes=x.tensor.nbytes,
        torch_routes={"topk": lambda: tuple(x.tensor.topk(k))},
        array_routes=lambda _: {},
        peer_routes=lambda peer: peer.topk(x.tensor, k),
    )


WORKLOADS = [Workload("group-by", case(group_by, 1 << 25, 1 << 20, torch.int32, timed=True))]

NEIGHBOURS = [
    Workload("group-by-untimed", case(group_by, 1 << 25, 1 << 20, torch.int32, timed=False)),
    Workload("group-by-int64", case(group_by, 30_000_001, 5_000_011, torch.int64, timed=True)),
    Workload("group-by-few", case(group_by, 30_000_001, 101, torch.int32, timed=True)),
    Workload("argsort-vector", case(argsort, (30_000_001,))),
    Workload("argsort-rows", case(argsort, (100_003, 301))),
    Workload("topk-rows", case(topk, (1021, 50_257), 50)),
]
