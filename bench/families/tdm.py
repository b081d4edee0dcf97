"""Tree-based retrieval."""

from typing import Any

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Input, Inputs
from bench.workload import Case, Routes, Target, Workload, case


def full_table(inputs: Inputs, rows: int, branching: int, dtype: torch.dtype) -> Input:
    """Rows of [item, layer, parent, children...] in heap order. Row 0 stands for none."""
    rows = inputs.scaled(rows)
    nodes = torch.arange(rows, device=inputs.device)
    children = (branching * (nodes - 1) + 2)[:, None] + torch.arange(branching).to(nodes)
    children *= children < rows
    is_leaf = children[:, 0] == 0
    layers, first = torch.zeros_like(nodes), 2
    while first < rows:
        layers[first:] += 1
        first = branching * (first - 1) + 2
    parents = (nodes - 2) // branching + 1
    info = torch.column_stack([is_leaf.cumsum(0) * is_leaf, layers, parents, children]).to(dtype)
    info[0] = 0
    return inputs.share(info)


def draw_ids(inputs: Inputs, count: int, rows: int, dtype: torch.dtype) -> Input:
    shape = (inputs.scaled(count),)
    return inputs.share(torch.randint(rows, shape, dtype=dtype, device=inputs.device))


def child(inputs: Inputs, count: int, rows: int, branching: int, dtype: torch.dtype) -> Case:
    table = inputs.once(full_table, rows, branching, dtype)
    drawn = inputs.once(draw_ids, count, len(table.tensor), dtype)
    info, ids = table.tensor, drawn.tensor

    def with_mask(children: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return children.int(), (info[:, 0][children] != 0).int()

    def array_routes(library: ArrayLibrary) -> Routes:
        table, wanted = library.view(info), library.view(ids)

        def gather() -> tuple[Any, Any]:
            children = table[:, 3:][wanted]
            return children, (table[:, 0][children] != 0).astype("int32")

        return {f"{library.dense_name} two gathers": gather}

    return Case(
        variables={"ids": drawn, "info": table},
        call="T.tdm.child(ids, info)",
        floor_bytes=ids.nbytes + len(ids) * branching * (info.itemsize + 2 * 4),
        torch_routes={
            "two gathers": lambda: with_mask(info[:, 3:][ids]),
            "index_select, gather": lambda: with_mask(info[:, 3:].index_select(0, ids)),
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.tdm_child(ids, info),
    )


WORKLOADS = [
    Workload("tdm-child", case(child, 1 << 24, 1 << 25, 2, torch.int32), Target(ratio=1.5)),
]

NEIGHBOURS = [
    Workload("tdm-child-8-way", case(child, 1 << 22, 1 << 22, 8, torch.int32)),
    Workload("tdm-child-int64", case(child, 1 << 23, 1 << 22, 2, torch.int64)),
    Workload("tdm-child-small-table", case(child, 1 << 24, 1 << 16, 3, torch.int32)),
]
