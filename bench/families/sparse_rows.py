"""Transposing a graph's CSR matrix, and taking its rows."""

import torch

from bench.arrays import ArrayLibrary
from bench.families.choose import draw_order
from bench.families.graph import EVEN, FROM_EDGES, SKEWED, Graph, Rmat
from bench.inputs import Inputs
from bench.peers.operands import Csr
from bench.workload import Case, Routes, Target, Workload, case

SETUP = f"local s = {FROM_EDGES}"


def parts_of(csr: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    return csr.crow_indices(), csr.col_indices(), csr.values()


def transpose(inputs: Inputs, law: Rmat) -> Case:
    graph = inputs.once(Graph, law)
    crows, cols, values = parts_of(graph.csr)

    def by_sorting() -> tuple[torch.Tensor, ...]:
        ids = torch.arange(len(crows), dtype=torch.int32, device=inputs.device)
        rows = torch.repeat_interleave(crows.diff(), output_size=len(cols))
        sorted_cols, order = cols.sort(stable=True)
        bounds = torch.searchsorted(sorted_cols, ids, out_int32=True)
        return bounds, rows.index_select(0, order), values.index_select(0, order)

    def array_routes(library: ArrayLibrary) -> Routes:
        """A matrix as CSC has the very arrays of its transpose as CSR."""
        return {f"{library.sparse_name} tocsc": library.view_csr(graph.csr).tocsc}

    return Case(
        variables=graph.variables,
        setup=SETUP,
        call="s:transpose()",
        floor_bytes=2 * (crows.nbytes + cols.nbytes + values.nbytes),
        torch_routes={
            "sort, index_select": by_sorting,
            "t, to_sparse_csr": lambda: graph.csr.t().to_sparse_csr(),
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.transpose(Csr(graph.csr)),
    )


def take_rows(inputs: Inputs, law: Rmat, one_in: int = 1) -> Case:
    """Takes a share of the rows, in a random order."""
    graph = inputs.once(Graph, law)
    crows, cols, values = parts_of(graph.csr)
    order = inputs.once(draw_order, graph.shape[0])
    ids = order.tensor[: graph.shape[0] // one_in]
    wide_ids, lengths = ids.long(), crows.diff()

    def by_places() -> tuple[torch.Tensor, ...]:
        counts = lengths.index_select(0, ids)
        ends = counts.cumsum(0, dtype=torch.int32)
        shifts = crows[1:].index_select(0, ids) - ends
        total = int(ends[-1])
        places = shifts.repeat_interleave(counts, output_size=total)
        places += torch.arange(total, dtype=torch.int32, device=inputs.device)
        bounds = torch.nn.functional.pad(ends, (1, 0))
        return bounds, cols.index_select(0, places), values.index_select(0, places)

    def array_routes(library: ArrayLibrary) -> Routes:
        csr, wanted = library.view_csr(graph.csr), library.view(ids)
        return {f"{library.sparse_name} CSR rows": lambda: csr[wanted]}

    entries = int(lengths.index_select(0, ids).sum())
    return Case(
        variables={**graph.variables, "order": order},
        setup=f"{SETUP} local ids = order:rows(0, {len(ids)})",
        call="s:take(ids)",
        floor_bytes=2 * entries * (cols.itemsize + values.itemsize) + 3 * ids.nbytes,
        torch_routes={
            "repeat_interleave, index_select": by_places,
            "COO index_select": lambda: (
                graph.coo.index_select(0, wide_ids).coalesce().to_sparse_csr()
            ),
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.take_matrix_rows(Csr(graph.csr), ids),
    )


WORKLOADS = [
    Workload("transpose", case(transpose, SKEWED), Target(ratio=1.2)),
    Workload("sparse-take", case(take_rows, SKEWED)),
]

THIN, THICK = Rmat(1 << 24, 1, EVEN), Rmat(1 << 14, 2000)

NEIGHBOURS = [
    Workload("transpose-thin", case(transpose, THIN)),
    Workload("transpose-thick", case(transpose, THICK)),
    Workload("sparse-take-few", case(take_rows, SKEWED, one_in=64)),
    Workload("sparse-take-thin", case(take_rows, THIN)),
    Workload("sparse-take-thick", case(take_rows, THICK)),
]
