"""Between a dense matrix and COO or CSR."""

from dataclasses import dataclass

import torch

from bench.arrays import ArrayLibrary, compact_csr
from bench.inputs import BLOCK_LENGTH, Input, Inputs
from bench.peers.operands import Csr
from bench.workload import Case, Routes, Target, Workload, case


@dataclass(frozen=True)
class Matrix:
    rows: int
    columns: int
    density: float


def sparse_block(inputs: Inputs, density: float) -> Input:
    values, chance = torch.rand(2, BLOCK_LENGTH, device=inputs.device)
    return inputs.share((values + 1) * (chance < density))


def _dense(inputs: Inputs, matrix: Matrix) -> Input:
    block = inputs.once(sparse_block, matrix.density)
    return inputs.repeat(block, (inputs.scaled(matrix.rows), matrix.columns))


def _floor_bytes(dense: torch.Tensor, format: str) -> int:
    entries = int(dense.count_nonzero())
    row_ids = entries if format == "coo" else len(dense) + 1
    return int(dense.nbytes + entries * dense.itemsize) + 4 * (entries + row_ids)


def from_dense(inputs: Inputs, matrix: Matrix, format: str) -> Case:
    dense = _dense(inputs, matrix)
    x = dense.tensor

    torch_routes: Routes = {"to_sparse": x.to_sparse}
    if format == "csr":
        torch_routes = {
            "to_sparse_csr": x.to_sparse_csr,
            "to_sparse, to_sparse_csr": lambda: x.to_sparse().to_sparse_csr(),
        }

    def array_routes(library: ArrayLibrary) -> Routes:
        array, make = library.view(x), getattr(library.sparse, f"{format}_matrix")
        return {f"{library.sparse_name} {format}_matrix": lambda: make(array)}

    return Case(
        variables={"x": dense},
        call=f"x:to_{format}()",
        floor_bytes=_floor_bytes(x, format),
        torch_routes=torch_routes,
        array_routes=array_routes,
        peer_routes=lambda peer: peer.from_dense(x, format),
    )


def to_dense(inputs: Inputs, matrix: Matrix, format: str) -> Case:
    dense = _dense(inputs, matrix)
    coo = dense.tensor.to_sparse()
    csr = compact_csr(coo)

    def array_routes(library: ArrayLibrary) -> Routes:
        sparse = library.view_csr(csr).asformat(format)
        return {f"{library.sparse_name} toarray": sparse.toarray}

    return Case(
        variables={"x": dense},
        setup=f"local s = x:to_{format}()",
        call="s:to_dense()",
        floor_bytes=_floor_bytes(dense.tensor, format),
        torch_routes={"to_dense": (coo if format == "coo" else csr).to_dense},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.to_dense(Csr(csr), format),
    )


SQUARE = Matrix(16_384, 16_384, 0.01)

WORKLOADS = [
    Workload("dense-to-coo", case(from_dense, SQUARE, "coo"), Target(share=0.68)),
    Workload("dense-to-csr", case(from_dense, SQUARE, "csr"), Target(share=0.70), Target(ratio=6)),
    Workload("coo-to-dense", case(to_dense, SQUARE, "coo"), Target(share=0.75)),
    Workload("csr-to-dense", case(to_dense, SQUARE, "csr"), Target(share=0.85)),
]

NEIGHBOURS = [
    workload
    for name, matrix, format in [
        ("half-full", Matrix(10_007, 10_009, 0.5), "csr"),
        ("tenth-full", Matrix(10_007, 10_009, 0.1), "coo"),
        ("near-empty", Matrix(16_381, 16_411, 0.0001), "coo"),
        ("narrow", Matrix(10_000_019, 13, 0.05), "csr"),
    ]
    for workload in (
        Workload(f"dense-to-{format}-{name}", case(from_dense, matrix, format)),
        Workload(f"{format}-to-dense-{name}", case(to_dense, matrix, format)),
    )
]
