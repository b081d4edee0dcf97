"""torch.compile with static shapes. It is not asked for sorts, `nonzero` or dense products alone,
for which it would call the very kernels that eager PyTorch does."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from bench.peers.operands import Csr, Layout, Search, Segments, per_step
from bench.peers.peer import Formula, Peer
from bench.workload import Case, Routes

MOST_PARTS = 40
# Ids are valid, and the other peers' compiled code does not check them either.
OPTIONS = {"assert_indirect_indexing": False, "size_asserts": False}


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    """The tensors that the function closes over become the graph's inputs."""
    compiled: Callable[..., Any]
    compiled = torch.compile(function, fullgraph=True, dynamic=False, options=OPTIONS)
    return compiled


def _count_to(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, dtype=torch.int32, device=like.device)


def _row_ids(offsets: Tensor, total: int) -> Tensor:
    """A binary search, which the compiler fuses with what reads it. On the GPU it gets a slice
    of the offsets wrong, so it searches them all."""
    return torch.bucketize(_count_to(total, offsets), offsets, out_int32=True, right=True) - 1


def _pad(values: Tensor, offsets: Tensor, layout: Layout, fill: float = 0) -> Tensor:
    places, real = layout.places(offsets, _count_to(layout.longest, offsets))
    return torch.where(per_step(real, values), values[places * real], fill).contiguous()


def _take_segments(offsets: Tensor, ids: Tensor, total: int) -> tuple[Tensor, Tensor]:
    """Gives the new offsets, and the old place of each step."""
    starts = offsets[ids]
    counts = offsets[ids + 1] - starts
    taken = torch.nn.functional.pad(counts.cumsum(0, dtype=torch.int32), (1, 0))
    shifts = (starts - taken[:-1]).repeat_interleave(counts, output_size=total)
    return taken, shifts + _count_to(total, offsets)


def _sum_by(x: Tensor, row_ids: Tensor, count: int) -> Tensor:
    return x.new_zeros(count, *x.shape[1:]).index_add_(0, row_ids, x)


def _terms(table: Tensor, ids: Tensor, weights: Tensor | None) -> Tensor:
    rows = table[ids].to(torch.promote_types(table.dtype, torch.float32))
    return rows if weights is None else rows * per_step(weights, table)


class TorchCompile(Peer):
    name = "torch.compile"
    version = torch.__version__

    def routes(self, case: Case) -> Routes:
        torch.compiler.reset()  # or a function would soon reach its limit of compiled shapes
        return super().routes(case)

    def concat(self, parts: Sequence[Tensor], axis: int) -> Routes:
        if len(parts) > MOST_PARTS or parts[0].is_complex():
            return {}
        return {"cat": _compile(lambda: torch.cat(list(parts), axis))}

    def split(self, x: Tensor, sizes: Sequence[int], axis: int) -> Routes:
        if len(sizes) > MOST_PARTS or x.is_complex():
            return {}
        dense = torch.contiguous_format
        route = _compile(lambda: [part.clone(memory_format=dense) for part in x.split(sizes, axis)])
        return {"split, clone": route}

    def take_rows(self, x: Tensor, ids: Tensor) -> Routes:
        return {} if x.is_complex() else {"gather": _compile(lambda: x[ids])}

    def map(self, formula: Formula, operands: Sequence[Tensor]) -> Routes:
        return {"": _compile(lambda: formula(torch, *operands))}

    def along_axis(self, op: str, x: Tensor, axis: int) -> Routes:
        function = getattr(torch, "amax" if op == "max" else op)
        return {op: _compile(lambda: function(x, axis))}

    def pad(self, values: Tensor, batch: Segments, layout: Layout) -> Routes:
        if values.is_complex():
            return {}
        return {"gather": _compile(lambda: _pad(values, batch.offsets, layout))}

    def unpad(self, padded: Tensor, batch: Segments, layout: Layout) -> Routes:
        offsets, total = batch.offsets, batch.total

        def by_gather() -> Tensor:
            return padded[
                layout.cells(offsets, _row_ids(offsets, total), _count_to(total, offsets))
            ]

        def by_scatter() -> Tensor:
            """The padding all goes to one spare step."""
            places, real = layout.places(offsets, _count_to(layout.longest, offsets))
            steps = padded.new_empty(total + 1, *padded.shape[2:])
            return steps.index_put_((torch.where(real, places, total),), padded)[:total]

        if padded.is_complex():
            return {}
        return {"gather": _compile(by_gather), "scatter": _compile(by_scatter)}

    def take_sequences(self, values: Tensor, batch: Segments, ids: Tensor) -> Routes:
        if values.is_complex():
            return {}
        total = batch.total_of(ids)
        return {"gather": _compile(lambda: values[_take_segments(batch.offsets, ids, total)[1]])}

    def segment_sum(self, values: Tensor, batch: Segments) -> Routes:
        row_ids, layout = batch.row_ids, Layout(batch.longest)
        routes = {"index_add_": _compile(lambda: _sum_by(values, row_ids, batch.count))}
        if batch.are_even:
            routes["masked sum"] = _compile(lambda: _pad(values, batch.offsets, layout).sum(1))
        return routes

    def segment_softmax(self, values: Tensor, batch: Segments) -> Routes:
        row_ids, layout = batch.row_ids, Layout(batch.longest)

        def by_padding() -> Tensor:
            totals = _pad(values, batch.offsets, layout, -math.inf).logsumexp(1)
            return (values - totals[row_ids]).exp()

        def by_scatter() -> Tensor:
            spread = per_step(row_ids.long(), values).expand_as(values)
            peaks = values.new_full((batch.count, *values.shape[1:]), -math.inf)
            exps = (values - peaks.scatter_reduce_(0, spread, values, "amax")[row_ids]).exp()
            return exps / _sum_by(exps, row_ids, batch.count)[row_ids]

        if batch.are_even:
            return {"masked logsumexp": _compile(by_padding)}
        return {"scatter_reduce_": _compile(by_scatter)}

    def lookup(self, table: Tensor, ids: Tensor, bags: Segments, weights: Tensor | None) -> Routes:
        if bags.are_even and weights is not None:
            padded = (bags.padded(ids), bags.padded(weights))
            route = _compile(lambda: _terms(table, *padded).sum(1).to(table.dtype))
            return {"prebuilt padded rows": route}
        row_ids = bags.row_ids

        def by_scatter() -> Tensor:
            return _sum_by(_terms(table, ids, weights), row_ids, bags.count).to(table.dtype)

        return {"gather, index_add_": _compile(by_scatter)}

    def to_dense(self, matrix: Csr, format: str) -> Routes:
        rows, values = matrix.rows, matrix.values
        given = rows.row_ids if format == "coo" else None

        def route() -> Tensor:
            row_ids = _row_ids(rows.offsets, rows.total) if given is None else given
            return values.new_zeros(matrix.shape).index_put_((row_ids, matrix.cols), values)

        return {"index_put_": _compile(route)}

    def coo_to_csr(self, matrix: Csr) -> Routes:
        row_ids, bounds = matrix.rows.row_ids, matrix.rows.count + 1
        crows = _compile(
            lambda: torch.bucketize(_count_to(bounds, row_ids), row_ids, out_int32=True)
        )
        return {"bucketize": lambda: (crows(), matrix.cols, matrix.values)}

    def csr_to_coo(self, matrix: Csr) -> Routes:
        rows = matrix.rows
        indices = _compile(lambda: torch.stack([_row_ids(rows.offsets, rows.total), matrix.cols]))
        return {"bucketize": lambda: (indices(), matrix.values)}

    def take_matrix_rows(self, matrix: Csr, ids: Tensor) -> Routes:
        total = matrix.rows.total_of(ids)

        def route() -> tuple[Tensor, ...]:
            crows, places = _take_segments(matrix.rows.offsets, ids, total)
            return crows, matrix.cols[places], matrix.values[places]

        return {"gather": _compile(route)}

    def sampled(self, matrix: Csr, a: Tensor, b: Tensor) -> Routes:
        row_ids, by_columns = matrix.rows.row_ids, b.new_empty(b.shape[::-1])
        dots = _compile(lambda: (a[row_ids] * by_columns[matrix.cols]).sum(1))

        def route() -> tuple[Tensor, ...]:
            by_columns.copy_(b.T)  # fused, it would gather from b's columns
            return matrix.rows.offsets, matrix.cols, dots()

        return {"gather, sum": route}

    def tree_conv(self, patches: Csr, x: Tensor, weights: Tensor) -> Routes:
        row_ids = patches.rows.row_ids

        def route() -> Tensor:
            planes = _sum_by(_terms(x, patches.cols, patches.values), row_ids, 3 * len(x))
            return planes.view(len(x), -1) @ weights

        return {"gather, index_add_, matmul": _compile(route)}

    def add_along(self, x: Tensor, jumps: Sequence[tuple[Tensor, Tensor]]) -> Routes:
        def route() -> Tensor:
            sums = x
            for targets, sources in jumps:
                sums = sums.index_add(0, targets, sums[sources])
            return sums

        return {"index_add over doubled jumps": _compile(route)}

    def tdm_child(self, ids: Tensor, info: Tensor) -> Routes:
        def route() -> tuple[Tensor, Tensor]:
            children = info[:, 3:][ids]
            return children.int(), (info[:, 0][children] != 0).int()

        return {"two gathers": _compile(route)}

    def tdm_search(self, vectors: Tensor, queries: Tensor, search: Search) -> Routes:
        """One layer is compiled, not the whole descent, which would take a minute."""

        def best(nodes: Tensor, k: int, ordered: bool) -> tuple[Tensor, Tensor]:
            scores, places = (vectors[nodes] * queries[:, None]).sum(2).topk(k, sorted=ordered)
            return nodes.gather(1, places), scores

        def children(nodes: Tensor) -> Tensor:
            kept = best(nodes, search.beam, ordered=False)[0]
            return (2 * kept[:, :, None] + _count_to(2, nodes)).flatten(1)

        descend, finish = _compile(children), _compile(best)
        top = (_count_to(1 << search.first, queries) + (1 << search.first)).repeat(len(queries), 1)

        def route() -> tuple[Tensor, Tensor]:
            nodes = top
            for _ in range(search.first, search.depth):
                nodes = descend(nodes)
            nodes, scores = finish(nodes, search.k, ordered=True)
            return nodes - (1 << search.depth), scores

        return {"gather, sum, topk": route}
