"""A sparse matrix times a dense vector or matrix."""

from dataclasses import dataclass

import torch
from torch.nn import functional

from bench.arrays import ArrayLibrary
from bench.families.graph import EVEN, FROM_EDGES, SKEWED, Graph, Rmat
from bench.inputs import BLOCK_LENGTH, Input, Inputs
from bench.peers.operands import Csr
from bench.workload import Case, Routes, Target, Workload, case


@dataclass(frozen=True)
class Band:
    """A square matrix, full within `reach` of its diagonal."""

    rows: int
    reach: int


def small_numbers(inputs: Inputs, dtype: torch.dtype) -> Input:
    """Whole numbers of both signs, whose sums are exact in any order."""
    return inputs.share(torch.randint(-3, 4, (BLOCK_LENGTH,), device=inputs.device).to(dtype))


class Banded:
    def __init__(self, inputs: Inputs, law: Band) -> None:
        size = inputs.scaled(law.rows)
        rows = torch.arange(size, dtype=torch.int32, device=inputs.device)
        steps = torch.arange(-law.reach, law.reach + 1, dtype=torch.int32, device=inputs.device)
        places = rows[:, None] + steps
        inside = (places >= 0) & (places < size)
        crows = inputs.share(functional.pad(inside.sum(1).cumsum(0), (1, 0)).int())
        cols = inputs.share(places[inside])
        values = inputs.repeat(inputs.once(small_numbers, torch.float32), cols.tensor.shape, 5)
        self.variables = {"crows": crows, "cols": cols, "values": values, "shape": (size, size)}
        self.csr = torch.sparse_csr_tensor(crows.tensor, cols.tensor, values.tensor, (size, size))


def product(
    inputs: Inputs, law: Rmat | Band, width: int | None = None, dtype: torch.dtype = torch.float32
) -> Case:
    """Without a width, the dense factor is a vector."""
    matrix: Graph | Banded
    if isinstance(law, Rmat):
        matrix, made = inputs.once(Graph, law), FROM_EDGES
    else:
        matrix, made = inputs.once(Banded, law), "T.sparse.csr(crows, cols, values, shape)"
    crows, cols = matrix.csr.crow_indices(), matrix.csr.col_indices()
    values, size = matrix.csr.values().to(dtype), len(crows) - 1
    csr = torch.sparse_csr_tensor(crows, cols, values, (size, size))
    dense = inputs.repeat(inputs.once(small_numbers, dtype), (size, width) if width else (size,))
    x, columns = dense.tensor, dense.tensor.view(size, -1)

    def embedding_bag() -> torch.Tensor:
        return functional.embedding_bag(
            cols, columns, crows, mode="sum", per_sample_weights=values, include_last_offset=True
        ).view_as(x)

    torch_routes = {"CSR @": lambda: csr @ x, "embedding_bag": embedding_bag}
    if not width:
        torch_routes["CSR @ a column"] = lambda: (csr @ columns).view_as(x)
    if inputs.device == "cpu":
        torch_routes["sparse.mm, sum"] = lambda: torch.sparse.mm(csr, columns, "sum").view_as(x)

    def array_routes(library: ArrayLibrary) -> Routes:
        left, right = library.view_csr(csr), library.view(x)
        routes = {f"{library.sparse_name} @": lambda: left @ right}
        if width and inputs.device != "cpu":
            by_columns = library.dense.asfortranarray(right)
            routes[f"{library.sparse_name} @, column-major"] = lambda: left @ by_columns
        return routes

    return Case(
        variables={**matrix.variables, "x": dense},
        setup=f"local s = {made} s = s:with_values(s.values:astype(x.dtype))",
        call="s:matmul(x)",
        floor_bytes=crows.nbytes + cols.nbytes + values.nbytes + 2 * x.nbytes,
        torch_routes=torch_routes,
        array_routes=array_routes,
        peer_routes=lambda peer: peer.product(Csr(csr), x),
    )


BANDED = Band(1 << 22, 7)

WORKLOADS = [
    Workload("spmv", case(product, SKEWED)),
    Workload("spmm-64", case(product, SKEWED, 64), Target(ratio=1.3), cpu=Target(ratio=1.2)),
    Workload("spmv-banded", case(product, BANDED)),
]

NEIGHBOURS = [
    Workload("spmv-float64", case(product, SKEWED, dtype=torch.float64)),
    Workload("spmv-thin", case(product, Rmat(1 << 24, 1, EVEN))),
    Workload("spmv-thick", case(product, Rmat(1 << 14, 2000))),
    Workload("spmv-tridiagonal", case(product, Band(1 << 24, 1))),
    *(Workload(f"spmm-{width}", case(product, SKEWED, width)) for width in (3, 16, 100)),
    Workload("spmm-32-float64", case(product, SKEWED, 32, torch.float64)),
    Workload("spmm-64-banded", case(product, BANDED, 64)),
]
