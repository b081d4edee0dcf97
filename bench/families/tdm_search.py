"""Beam search in a retrieval tree."""

from collections.abc import Callable

import torch

from bench.inputs import Inputs
from bench.peers.operands import Search
from bench.workload import Case, Target, Workload, case

# A full binary tree in heap order, under node 1. It is too large to pass through a file quickly.
MAKE_INDEX = """
local function make_index()
  local options = { dtype = "int32", device = vectors.device }
  local nodes, items = T.arange(0, #vectors, 1, options), #vectors / 2
  local layer_sizes = { 2 }
  for layer = 1, depth do
    layer_sizes[layer + 1] = 2 ^ layer
  end
  local layers = T.arange(0, depth + 1, 1, options):repeat_each(layer_sizes)
  local is_inner = nodes:lt(items)
  local left, right = nodes * 2 * is_inner, (nodes * 2 + 1) * is_inner
  local columns = { (nodes - (items - 1)):relu(), layers, nodes:floordiv(2), left, right }
  return T.tdm.from_info(T.stack(columns, 1), vectors)
end
local index = make_index()
"""


def search(inputs: Inputs, count: int, items: int, width: int, beam: int, k: int) -> Case:
    count = inputs.scaled(count) if count > 1 else 1
    depth = max(inputs.scaled(items), beam).bit_length() - 1
    items = 1 << depth
    k = min(k, items)
    node_vectors = inputs.values((2 * items, width), torch.float32)
    query_vectors = inputs.values((count, width), torch.float32, start=width // 2)
    vectors, queries = node_vectors.tensor, query_vectors.tensor
    children = torch.arange(2 * items, device=inputs.device).view(items, 2)
    # Every query reaches all of a layer that fits the beam, so the peer starts below those.
    first = min(beam.bit_length(), depth)
    top = torch.arange(1 << first, 2 << first, device=inputs.device).expand(count, -1)

    def score(nodes: torch.Tensor) -> torch.Tensor:
        rows = torch.nn.functional.embedding(nodes, vectors)
        return torch.bmm(queries[:, None, :], rows.transpose(1, 2)).squeeze(1)

    def score_by_index(nodes: torch.Tensor) -> torch.Tensor:
        return torch.bmm(vectors[nodes], queries[:, :, None]).squeeze(2)

    def descend(scores_of: Callable[[torch.Tensor], torch.Tensor]) -> tuple[torch.Tensor, ...]:
        nodes = top
        for _ in range(first, depth):
            places = scores_of(nodes).topk(beam, dim=1, sorted=False).indices
            nodes = children[nodes.gather(1, places)].flatten(1)
        scores, places = scores_of(nodes).topk(k, dim=1)
        return nodes.gather(1, places) - items, scores

    rows_read = sum(min(1 << layer, 2 * beam) for layer in range(depth + 1))
    return Case(
        variables={"vectors": node_vectors, "queries": query_vectors, "depth": depth},
        setup=MAKE_INDEX,
        call=f"index:search(queries, {{ k = {k}, beam = {beam} }})",
        floor_bytes=count * rows_read * width * vectors.itemsize if count > 1 else None,
        torch_routes={
            "gather, bmm, topk": lambda: descend(score_by_index),
            "embedding, bmm, topk": lambda: descend(score),
        },
        array_routes=lambda _: {},
        peer_routes=lambda peer: peer.tdm_search(vectors, queries, Search(first, depth, beam, k)),
        tolerance=1e-4,
        # The values repeat, so a wider beam meets more nodes with the same vector.
        near_ties=0.005 if beam <= 1000 else 0.03,
    )


WORKLOADS = [
    Workload("tdm-search", case(search, 4096, 1 << 24, 32, 200, 10), Target(ratio=18)),
    Workload("tdm-search-one", case(search, 1, 1 << 24, 32, 200, 10), Target(ratio=14)),
]

NEIGHBOURS = [
    Workload("tdm-search-top-200", case(search, 4096, 1 << 22, 32, 200, 200)),
    Workload("tdm-search-odd", case(search, 3000, 1 << 22, 50, 75, 10)),
    Workload("tdm-search-wide", case(search, 1024, 1 << 20, 256, 200, 10)),
    Workload("tdm-search-vast-beam", case(search, 256, 1 << 22, 32, 5000, 10)),
]
