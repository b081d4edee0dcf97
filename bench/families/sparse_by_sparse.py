"""Products whose results are sparse: a matrix squared, and a dense product at a graph's edges."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import torch

from bench.arrays import ArrayLibrary, compact_csr
from bench.check import outputs
from bench.families.graph import EVEN, FROM_EDGES, Graph, Rmat
from bench.inputs import Inputs
from bench.peers.operands import Csr
from bench.workload import Case, Routes, Workload, case


@dataclass
class Unsorted:
    """A peer's CSR product. MKL and SciPy leave each row's columns in any order, which spares them
    work that ours does. They are sorted here, when the check reads them, and so off the clock."""

    matrix: Any

    @cached_property
    def _sorted(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        matrix = self.matrix
        is_coo = getattr(matrix, "layout", None) == torch.sparse_coo
        crows, cols, values = outputs(matrix.coalesce().to_sparse_csr() if is_coo else matrix)
        keys = torch.repeat_interleave(crows.diff().long()) * matrix.shape[1] + cols
        if bool((keys[1:] > keys[:-1]).all()):
            return crows, cols, values
        order = keys.argsort()
        return crows, cols[order], values[order]

    indptr = property(lambda self: self._sorted[0])
    indices = property(lambda self: self._sorted[1])
    data = property(lambda self: self._sorted[2])


class Mesh:
    """A cube of points, each joined to itself and to the 26 around it."""

    def __init__(self, inputs: Inputs, points: int) -> None:
        side, device = round(inputs.scaled(points) ** (1 / 3)), inputs.device
        grid = torch.arange(side**3, dtype=torch.int32, device=device).view(side, side, side)
        spans = [slice(1, None), slice(None), slice(None, -1)]
        pairs = zip(product(spans, repeat=3), product(spans[::-1], repeat=3), strict=True)
        ends = torch.cat([torch.stack([grid[a], grid[b]]).view(2, -1) for a, b in pairs], 1)
        values = torch.randint(1, 16, (ends.shape[1],), device=device).float()
        shape = (side**3, side**3)
        self.variables = {
            "rows": inputs.share(ends[0]),
            "cols": inputs.share(ends[1]),
            "options": {"values": inputs.share(values), "shape": shape},
        }
        self.coo = torch.sparse_coo_tensor(ends.long(), values, shape).coalesce()
        self.csr = compact_csr(self.coo)


def csr_bytes(rows: int, entries: int) -> int:
    return 4 * (rows + 1) + 8 * entries


def square_by_sorting(csr: torch.Tensor, coo: torch.Tensor) -> torch.Tensor:
    """Writes out every term, and sums those of each cell."""
    (rows, cols), values, crows = coo.indices(), coo.values(), csr.crow_indices().long()
    counts = crows.diff()[cols]
    first = torch.repeat_interleave(counts)
    shifts = crows[cols + 1] - counts.cumsum(0)
    second = shifts[first] + torch.arange(len(first), device=first.device)
    cells = torch.stack([rows[first], cols[second]])
    return torch.sparse_coo_tensor(cells, values[first] * values[second], coo.shape).coalesce()


def spgemm(inputs: Inputs, make: Callable[..., Graph | Mesh], law: Rmat | int) -> Case:
    matrix = inputs.once(make, law)
    csr, coo = matrix.csr, matrix.coo
    rows, entries = csr.shape[0], len(csr.values())

    def array_routes(library: ArrayLibrary) -> Routes:
        s = library.view_csr(csr)
        return {f"{library.sparse_name} @ (unsorted)": lambda: Unsorted(s @ s)}

    routes = {"CSR @ (unsorted)": lambda: Unsorted(csr @ csr)}
    if inputs.device != "cpu":  # on the CPU these two take seconds
        by_sorting = {"expand, coalesce": lambda: Unsorted(square_by_sorting(csr, coo))}
        by_coo = {"sparse.mm of COO": lambda: Unsorted(torch.sparse.mm(coo, coo))}
        routes = by_sorting | routes | by_coo
    written = len(next(iter(routes.values()))().matrix.values())
    return Case(
        variables=matrix.variables,
        setup=f"local s = {FROM_EDGES}",
        call="s:matmul(s)",
        floor_bytes=csr_bytes(rows, entries) + csr_bytes(rows, written),
        torch_routes=routes,
        array_routes=array_routes,
    )


def sampled(inputs: Inputs, law: Rmat, width: int) -> Case:
    graph = inputs.once(Graph, law)
    csr, size = graph.csr, graph.shape[0]
    a = inputs.values((size, width), torch.float32)
    b = inputs.values((width, size), torch.float32, start=12345)
    ends = graph.coo.indices()

    def array_routes(library: ArrayLibrary) -> Routes:
        s, xp = library.view_csr(csr), library.dense
        x, y, (rows, cols) = library.view(a.tensor), library.view(b.tensor), library.view(ends)

        def gather() -> object:
            dots = xp.einsum("ij,ij->i", x[rows], xp.ascontiguousarray(y.T)[cols])
            return s.indptr, s.indices, dots

        return {f"{library.dense_name} gather, einsum": gather}

    def addmm(second: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = torch.sparse.sampled_addmm(csr, a.tensor, second, beta=0.0)
        return result

    return Case(
        variables={**graph.variables, "a": a, "b": b},
        setup=f"local s = {FROM_EDGES}",
        call="s:sampled_matmul(a, b)",
        floor_bytes=csr_bytes(size, len(csr.values())) + a.tensor.nbytes + b.tensor.nbytes,
        torch_routes={
            "sampled_addmm, b by columns": lambda: addmm(b.tensor.t().contiguous().t()),
            "sampled_addmm": lambda: addmm(b.tensor),
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.sampled(Csr(csr), a.tensor, b.tensor),
        tolerance=1e-5 * width**0.5,
    )


ATTENDED = Rmat(1 << 20, 16)

WORKLOADS = [
    Workload("spgemm", case(spgemm, Graph, Rmat(1 << 18, 4))),
    Workload("spgemm-mesh", case(spgemm, Mesh, 1 << 18)),
    Workload("sampled", case(sampled, ATTENDED, 64)),
]

NEIGHBOURS = [
    Workload("spgemm-even", case(spgemm, Graph, Rmat(1 << 19, 16, EVEN))),
    Workload("spgemm-thin", case(spgemm, Graph, Rmat(1 << 22, 3, EVEN))),
    Workload("spgemm-thick", case(spgemm, Graph, Rmat(1 << 12, 200, EVEN))),
    Workload("sampled-7", case(sampled, ATTENDED, 7)),
    Workload("sampled-500", case(sampled, Rmat(1 << 17, 16), 500)),
]
