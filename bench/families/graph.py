"""From an edge list to CSR, and between COO and CSR."""

import math
from dataclasses import dataclass

import torch

from bench.arrays import ArrayLibrary, compact_csr
from bench.inputs import BLOCK_LENGTH, Inputs
from bench.peers.operands import Csr
from bench.workload import Case, Routes, Target, Workload, case

FROM_EDGES = "T.sparse.from_edges(rows, cols, options)"


@dataclass(frozen=True)
class Rmat:
    """Each bit of an edge's two ends picks a quadrant, by these chances. Ids are then shuffled."""

    vertices: int
    degree: int
    quadrants: tuple[float, float, float, float] = (0.57, 0.19, 0.19, 0.05)


class Graph:
    def __init__(self, inputs: Inputs, law: Rmat) -> None:
        bits, device = round(math.log2(inputs.scaled(law.vertices))), inputs.device
        edges = law.degree << bits
        a, b, c, _ = law.quadrants
        ends = torch.zeros(2, edges, dtype=torch.int32, device=device)
        for _ in range(bits):
            chance = torch.rand(edges, device=device)
            lower = chance >= a + b
            ends *= 2
            ends[0] += lower
            ends[1] += (chance >= a) ^ lower ^ (chance >= a + b + c)
        ends = torch.randperm(1 << bits, dtype=torch.int32, device=device)[ends]
        # Small whole numbers sum exactly in any order.
        block = inputs.share(torch.randint(1, 16, (BLOCK_LENGTH,), device=device).float())

        self.shape = (1 << bits, 1 << bits)
        self.rows, self.cols = inputs.share(ends[0]), inputs.share(ends[1])
        self.values = inputs.repeat(block, (edges,))
        options = {"values": self.values, "shape": self.shape}
        self.variables = {"rows": self.rows, "cols": self.cols, "options": options}
        self._indices = ends.long()
        self.coo = self.coalesce()
        self.csr = compact_csr(self.coo)
        self.crows_bytes = self.csr.crow_indices().nbytes
        self.cols_bytes = self.csr.col_indices().nbytes

    def coalesce(self) -> torch.Tensor:
        return torch.sparse_coo_tensor(self._indices, self.values.tensor, self.shape).coalesce()


def edges_to_csr(inputs: Inputs, law: Rmat) -> Case:
    graph = inputs.once(Graph, law)
    edges = [graph.rows.tensor, graph.cols.tensor, graph.values.tensor]
    written = graph.crows_bytes + graph.cols_bytes + graph.csr.values().nbytes

    def array_routes(library: ArrayLibrary) -> Routes:
        rows, cols, values = map(library.view, edges)
        return {
            f"{library.sparse_name} coo_matrix, tocsr": lambda: library.sparse.coo_matrix(
                (values, (rows, cols)), shape=graph.shape
            ).tocsr()
        }

    return Case(
        variables=graph.variables,
        call=FROM_EDGES,
        floor_bytes=sum(tensor.nbytes for tensor in edges) + written,
        torch_routes={"coalesce, to_sparse_csr": lambda: graph.coalesce().to_sparse_csr()},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.edges_to_csr(edges, Csr(graph.csr)),
    )


def coo_to_csr(inputs: Inputs, law: Rmat) -> Case:
    graph = inputs.once(Graph, law)

    def array_routes(library: ArrayLibrary) -> Routes:
        coo = library.view_csr(graph.csr).tocoo()
        coo.has_canonical_format = True
        return {f"{library.sparse_name} tocsr": coo.tocsr}

    return Case(
        variables=graph.variables,
        setup=f"local s = {FROM_EDGES}:to_coo()",
        call="s:to_csr()",
        floor_bytes=graph.cols_bytes + graph.crows_bytes,
        torch_routes={"to_sparse_csr": graph.coo.to_sparse_csr},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.coo_to_csr(Csr(graph.csr)),
    )


def csr_to_coo(inputs: Inputs, law: Rmat) -> Case:
    graph = inputs.once(Graph, law)

    def array_routes(library: ArrayLibrary) -> Routes:
        csr = library.view_csr(graph.csr)
        return {f"{library.sparse_name} tocoo (row ids only)": lambda: csr.tocoo(copy=False)}

    return Case(
        variables=graph.variables,
        setup=f"local s = {FROM_EDGES}",
        call="s:to_coo()",
        floor_bytes=graph.crows_bytes + 3 * graph.cols_bytes,
        torch_routes={"to_sparse_coo": graph.csr.to_sparse_coo},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.csr_to_coo(Csr(graph.csr)),
    )


SKEWED = Rmat(1 << 22, 16)
EVEN = (0.25, 0.25, 0.25, 0.25)

WORKLOADS = [
    Workload("edges-to-csr", case(edges_to_csr, SKEWED), Target(ratio=5.5), cpu=Target(ratio=3)),
    Workload("coo-to-csr", case(coo_to_csr, SKEWED), Target(ratio=2.5)),
    Workload("csr-to-coo", case(csr_to_coo, SKEWED), Target(share=0.80)),
]

NEIGHBOURS = [
    Workload(f"{op.__name__.replace('_', '-')}-{name}", case(op, law))
    for name, law in {"thin": Rmat(1 << 24, 1, EVEN), "thick": Rmat(1 << 14, 2000)}.items()
    for op in (edges_to_csr, coo_to_csr, csr_to_coo)
]
