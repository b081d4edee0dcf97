"""subtree_sum and path_sum, whose time should not grow with a tree's depth or fan-out. PyTorch has
neither, so it doubles jumps up the tree, which are worked out beforehand."""

import torch

from bench.inputs import Input, Inputs
from bench.workload import Case, Workload, case

FEATURES = 4


def node_count(inputs: Inputs) -> int:
    """A million, at the usual scale of either device."""
    return min(inputs.scaled(8_000_000), 1_000_000)


def draw_parents(inputs: Inputs, shape: str) -> Input:
    """In the bushy tree, each node's parent is uniform among the earlier nodes."""
    nodes = torch.arange(node_count(inputs), device=inputs.device)
    parents = {
        "bushy": torch.randint_like(nodes, 1 << 40) % nodes.clamp(min=1),
        "chain": nodes - 1,
        "star": torch.zeros_like(nodes),
    }[shape]
    parents[0] = -1
    return inputs.share(parents.int())


def draw_features(inputs: Inputs) -> Input:
    """Small whole numbers, whose sums are exact in any order."""
    shape = (node_count(inputs), FEATURES)
    return inputs.share(torch.randint(-8, 9, shape, device=inputs.device).float())


def doubled_jumps(parents: torch.Tensor) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """For 1, 2, 4, ... edges: the nodes that have an ancestor so far up, and those ancestors."""
    jumps, above = [], parents.long()
    while len(nodes := (above >= 0).nonzero().flatten()) > 0:
        jumps.append((nodes, above[nodes]))
        above = torch.where(above >= 0, above[above], -1)
    return jumps


def tree_sum(inputs: Inputs, op: str, shape: str) -> Case:
    parents, x = inputs.once(draw_parents, shape), inputs.once(draw_features)
    jumps = doubled_jumps(parents.tensor)
    moves = [(above, nodes) for nodes, above in jumps] if op == "subtree_sum" else jumps

    def by_doubling() -> torch.Tensor:
        sums = x.tensor.clone()
        for to, source in moves:
            sums.index_add_(0, to, sums.index_select(0, source))
        return sums

    return Case(
        variables={"parents": parents, "x": x},
        setup="local f = T.tree.from_parents(parents)",
        call=f"f:{op}(x)",
        floor_bytes=2 * x.tensor.nbytes + parents.tensor.nbytes,
        torch_routes={"index_add_ over doubled jumps": by_doubling},
        array_routes=lambda _: {},
        peer_routes=lambda peer: peer.add_along(x.tensor, moves),
    )


WORKLOADS: list[Workload] = []

NEIGHBOURS = [
    Workload(f"{op.replace('_', '-')}-{shape}", case(tree_sum, op, shape))
    for op in ("subtree_sum", "path_sum")
    for shape in ("bushy", "chain", "star")
]
