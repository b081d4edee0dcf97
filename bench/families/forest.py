"""tree2col, col2tree and conv. The peers multiply by a CSR matrix that is built beforehand, and
keep the three weights as planes, [N, 3, F], which spares them the interleaving."""

from dataclasses import dataclass, replace

import torch

from bench.arrays import ArrayLibrary, compact_csr
from bench.inputs import Input, Inputs
from bench.peers.operands import Csr
from bench.workload import Case, Routes, Target, Workload, case


@dataclass(frozen=True)
class Patches:
    trees: int
    tree_size: int
    features: int
    depth: int


def draw_parents(inputs: Inputs, trees: int, size: int) -> Input:
    """Each node's parent is uniform among the earlier nodes of its tree."""
    nodes = torch.arange(inputs.scaled(trees) * size, device=inputs.device)
    place = nodes % size
    earlier = torch.randint_like(nodes, 1 << 40) % place.clamp(min=1)
    return inputs.share(torch.where(place == 0, -1, nodes - place + earlier).int())


def patch_matrix(parents: torch.Tensor, depth: int) -> torch.Tensor:
    """[3 N, N] as COO: row 3 u + k holds the kth of PaddlePaddle's weights over the patch of u."""
    parents = parents.long()
    nodes = torch.arange(len(parents), device=parents.device)
    family = parents + 1
    counts = family.bincount()
    rank = torch.empty_like(nodes)
    rank[family.argsort(stable=True)] = nodes
    siblings, index = counts[family], rank - (counts.cumsum(0) - counts)[family]
    place = torch.where(siblings == 1, 0.5, index / (siblings - 1))

    indices, weights = [], []
    heads, members = nodes, nodes
    for distance in range(depth):
        top = torch.full_like(place[members], (depth - distance) / depth)
        left = (1 - top) * place[members]
        for k, weight in enumerate([left, (1 - top) * (1 - left), top]):
            indices.append(torch.stack([3 * heads + k, members])[:, weight != 0])
            weights.append(weight[weight != 0])
        heads = parents[heads]
        heads, members = heads[heads >= 0], members[heads >= 0]
    shape = (3 * len(nodes), len(nodes))
    return torch.sparse_coo_tensor(torch.cat(indices, 1), torch.cat(weights), shape)


def _product(
    op: str, patches: Patches, parents: Input, x: Input, coo: torch.Tensor, operand: torch.Tensor
) -> Case:
    matrix = compact_csr(coo.coalesce())
    nodes = len(parents.tensor)

    def array_routes(library: ArrayLibrary) -> Routes:
        sparse, dense = library.view_csr(matrix), library.view(operand)
        return {f"{library.sparse_name} prebuilt CSR product": lambda: sparse @ dense}

    return Case(
        variables={"parents": parents, "x": x, "options": {"depth": patches.depth}},
        setup="local f = T.tree.from_parents(parents)",
        call=f"f:{op}(x, options)",
        floor_bytes=4 * nodes * patches.features * operand.itemsize + 2 * parents.tensor.nbytes,
        torch_routes={"prebuilt CSR product": lambda: matrix @ operand},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.product(Csr(matrix), operand),
        tolerance=1e-4,
    )


def tree2col(inputs: Inputs, patches: Patches) -> Case:
    parents = inputs.once(draw_parents, patches.trees, patches.tree_size)
    x = inputs.values((len(parents.tensor), patches.features), torch.float32)
    matrix = patch_matrix(parents.tensor, patches.depth)
    return replace(
        _product("tree2col", patches, parents, x, matrix, x.tensor),
        arrange=lambda planes: planes.unflatten(0, (-1, 3)).transpose(1, 2),
    )


def col2tree(inputs: Inputs, patches: Patches) -> Case:
    parents = inputs.once(draw_parents, patches.trees, patches.tree_size)
    cols = inputs.values((len(parents.tensor), patches.features, 3), torch.float32)
    matrix = patch_matrix(parents.tensor, patches.depth).t()
    planes = cols.tensor.transpose(1, 2).flatten(0, 1)
    return _product("col2tree", patches, parents, cols, matrix, planes)


def conv(inputs: Inputs, patches: Patches, outputs: int) -> Case:
    parents = inputs.once(draw_parents, patches.trees, patches.tree_size)
    nodes, features = len(parents.tensor), patches.features
    x = inputs.values((nodes, features), torch.float32)
    weights = inputs.share(torch.randn(features, 3, outputs, device=inputs.device) / features**0.5)
    by_plane = weights.tensor.transpose(0, 1).flatten(0, 1)
    matrix = compact_csr(patch_matrix(parents.tensor, patches.depth).coalesce())

    def array_routes(library: ArrayLibrary) -> Routes:
        sparse = library.view_csr(matrix)
        dense, factor = library.view(x.tensor), library.view(by_plane)
        name = f"{library.sparse_name} prebuilt CSR product, matmul"
        return {name: lambda: (sparse @ dense).reshape(nodes, -1) @ factor}

    return Case(
        variables={"parents": parents, "x": x, "w": weights, "options": {"depth": patches.depth}},
        setup="local f = T.tree.from_parents(parents)",
        call="f:conv(x, w, options)",
        floor_bytes=nodes * (features + outputs) * x.tensor.itemsize + 2 * parents.tensor.nbytes,
        torch_routes={
            "prebuilt CSR product, matmul": lambda: (
                (matrix @ x.tensor).reshape(nodes, -1) @ by_plane
            )
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.tree_conv(Csr(matrix), x.tensor, by_plane),
        tolerance=1e-4,
    )


FOREST = Patches(65_536, 64, 128, 2)

WORKLOADS = [
    Workload("tree2col", case(tree2col, FOREST), Target(share=0.88)),
    Workload("col2tree", case(col2tree, FOREST), Target(share=0.80)),
    Workload("tree-conv", case(conv, FOREST, 128), Target(ratio=1.4)),
]

NEIGHBOURS = [
    Workload(f"{op.__name__}-{name}", case(op, patches))
    for name, patches in {
        "depth-3": Patches(16_384, 64, 128, 3),
        "width-30": Patches(65_536, 64, 30, 2),
        "width-301": Patches(10_007, 39, 301, 2),
        "large-trees": Patches(16, 100_003, 64, 2),
    }.items()
    for op in (tree2col, col2tree)
] + [
    Workload("tree-conv-depth-3", case(conv, Patches(16_384, 64, 128, 3), 128)),
    Workload("tree-conv-30-to-50", case(conv, Patches(65_536, 64, 30, 2), 50)),
    Workload("tree-conv-large-trees", case(conv, Patches(16, 100_003, 64, 2), 200)),
]
