"""JAX. Every route is one jitted function, which knows the sizes of its results."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import jax
import torch
from jax import numpy as jnp
from torch import Tensor

from bench.peers import jax_formulas as formulas
from bench.peers.operands import Csr, Layout, Search, Segments
from bench.peers.peer import Formula, Peer
from bench.workload import Routes

MOST_PARTS = 128
ALIGNMENT = 256


def _array(tensor: Tensor) -> Any:
    """Shares the tensor's memory, unless it lies where XLA cannot read it."""
    tensor = tensor.contiguous()
    if tensor.data_ptr() % (ALIGNMENT if tensor.is_cuda else 64):
        tensor = tensor.clone()
    if tensor.is_cuda:
        torch.cuda.synchronize()
    return jnp.from_dlpack(tensor)


def _jit(function: Callable[..., Any], *tensors: Any, **static: Any) -> Callable[[], Any]:
    return partial(jax.jit(partial(function, **static)), *jax.tree.map(_array, tensors))


class Jax(Peer):
    name = "JAX"
    version = jax.__version__

    def __init__(self, device: str) -> None:
        super().__init__(device)
        # Its pool never shrinks, so it must leave room for ours and for PyTorch's.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        os.environ["XLA_CLIENT_MEM_FRACTION"] = "0.4"
        os.environ.pop("XLA_PYTHON_CLIENT_MEM_FRACTION", None)  # its older name
        jax.config.update("jax_platforms", "cpu" if device == "cpu" else "cuda,cpu")
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        jax.devices()

    def wait(self, result: object) -> None:
        jax.block_until_ready(result)

    def to_device(self, x: Tensor) -> Routes:
        return {"device_put": partial(jax.device_put, x.numpy())}

    def concat(self, parts: Sequence[Tensor], axis: int) -> Routes:
        if len(parts) > MOST_PARTS:
            return {}
        return {"concatenate": _jit(jnp.concatenate, list(parts), axis=axis)}

    def split(self, x: Tensor, sizes: Sequence[int], axis: int) -> Routes:
        if len(sizes) > MOST_PARTS:
            return {}
        cuts = list(accumulate(sizes[:-1]))
        return {"split": _jit(lambda x: list(jnp.split(x, cuts, axis)), x)}

    def take_rows(self, x: Tensor, ids: Tensor) -> Routes:
        return {"gather": _jit(formulas.take, x, ids)}

    def map(self, formula: Formula, operands: Sequence[Tensor]) -> Routes:
        return {"": _jit(partial(formula, jnp), *operands)}

    def matmul(self, a: Tensor, b: Tensor) -> Routes:
        return {"matmul": _jit(jnp.matmul, a, b)}

    def along_axis(self, op: str, x: Tensor, axis: int) -> Routes:
        return {op: _jit(getattr(jax.nn if op == "softmax" else jnp, op), x, axis=axis)}

    def argsort(self, x: Tensor) -> Routes:
        return {"argsort": _jit(jnp.argsort, x)}

    def topk(self, x: Tensor, k: int) -> Routes:
        return {"top_k": _jit(lambda x: tuple(jax.lax.top_k(x, k)), x)}

    def group_by(self, keys: Tensor, values: Tensor, times: Tensor | None) -> Routes:
        return {"sort": _jit(formulas.group_by, keys, values, times, groups=len(keys.unique()))}

    def pad(self, values: Tensor, batch: Segments, layout: Layout) -> Routes:
        return {"gather": _jit(formulas.pad, values, batch.offsets, layout=layout)}

    def unpad(self, padded: Tensor, batch: Segments, layout: Layout) -> Routes:
        ways = {"gather": formulas.unpad_by_gather, "scatter": formulas.unpad_by_scatter}
        return {
            name: _jit(way, padded, batch.offsets, layout=layout, total=batch.total)
            for name, way in ways.items()
        }

    def take_sequences(self, values: Tensor, batch: Segments, ids: Tensor) -> Routes:
        route = _jit(formulas.take_sequences, batch.offsets, ids, values, total=batch.total_of(ids))
        return {"cumsum, gather": route}

    def segment_sum(self, values: Tensor, batch: Segments) -> Routes:
        route = _jit(formulas.sum_by_scatter, values, batch.row_ids, count=batch.count)
        routes = {"segment_sum": route}
        if batch.are_even:
            layout = Layout(batch.longest)
            routes["masked sum"] = _jit(
                formulas.sum_by_padding, values, batch.offsets, layout=layout
            )
        return routes

    def segment_softmax(self, values: Tensor, batch: Segments) -> Routes:
        route = _jit(formulas.softmax_by_scatter, values, batch.row_ids, count=batch.count)
        routes = {"segment_max, segment_sum": route}
        if batch.are_even:
            operands, layout = (values, batch.offsets, batch.row_ids), Layout(batch.longest)
            routes["masked logsumexp"] = _jit(formulas.softmax_by_padding, *operands, layout=layout)
        return routes

    def lookup(self, table: Tensor, ids: Tensor, bags: Segments, weights: Tensor | None) -> Routes:
        operands = (table, ids, weights, bags.row_ids)
        routes = {"segment_sum": _jit(formulas.lookup_by_scatter, *operands, count=bags.count)}
        if bags.are_even and weights is not None:
            padded = (bags.padded(ids), bags.padded(weights))
            routes["prebuilt padded rows"] = _jit(formulas.lookup_by_padding, table, *padded)
        return routes

    def from_dense(self, x: Tensor, format: str) -> Routes:
        route = _jit(formulas.from_dense, x, format=format, entries=int(x.count_nonzero()))
        return {"cumsum, searchsorted": route}

    def to_dense(self, matrix: Csr, format: str) -> Routes:
        rows = matrix.rows.row_ids if format == "coo" else matrix.rows.offsets
        way = formulas.coo_to_dense if format == "coo" else formulas.csr_to_dense
        return {"scatter": _jit(way, rows, matrix.cols, matrix.values, shape=matrix.shape)}

    def edges_to_csr(self, edges: Sequence[Tensor], result: Csr) -> Routes:
        sizes = {"count": result.rows.count, "entries": result.rows.total}
        return {"sort, segment_sum": _jit(formulas.edges_to_csr, *edges, **sizes)}

    def coo_to_csr(self, matrix: Csr) -> Routes:
        crows = _jit(formulas.coo_to_crows, matrix.rows.row_ids, count=matrix.rows.count)
        return {"searchsorted": lambda: (crows(), matrix.cols, matrix.values)}

    def csr_to_coo(self, matrix: Csr) -> Routes:
        indices = _jit(formulas.csr_to_indices, matrix.rows.offsets, matrix.cols)
        return {"scatter, cumsum": lambda: (indices(), matrix.values)}

    def transpose(self, matrix: Csr) -> Routes:
        parts = (matrix.rows.offsets, matrix.cols, matrix.values)
        return {"sort, gather": _jit(formulas.transpose, *parts, count=matrix.shape[1])}

    def take_matrix_rows(self, matrix: Csr, ids: Tensor) -> Routes:
        operands = (matrix.rows.offsets, ids, matrix.cols, matrix.values)
        total = matrix.rows.total_of(ids)
        return {"cumsum, gather": _jit(formulas.take_segments, *operands, total=total)}

    def sampled(self, matrix: Csr, a: Tensor, b: Tensor) -> Routes:
        dots = _jit(formulas.sampled, matrix.rows.row_ids, matrix.cols, a, b)
        return {"gather, sum": lambda: (matrix.rows.offsets, matrix.cols, dots())}

    def tree_conv(self, patches: Csr, x: Tensor, weights: Tensor) -> Routes:
        entries = (patches.cols, patches.values, patches.rows.row_ids)
        return {"segment_sum, matmul": _jit(formulas.tree_conv, x, *entries, weights)}

    def add_along(self, x: Tensor, jumps: Sequence[tuple[Tensor, Tensor]]) -> Routes:
        return {"scatter over doubled jumps": _jit(formulas.add_along, x, jumps)}

    def tdm_child(self, ids: Tensor, info: Tensor) -> Routes:
        return {"two gathers": _jit(formulas.tdm_child, ids, info)}

    def tdm_search(self, vectors: Tensor, queries: Tensor, search: Search) -> Routes:
        return {"gather, sum, top_k": _jit(formulas.tdm_search, vectors, queries, search=search)}
