"""The ops as JAX traces them. Arrays go by position; what is static goes by keyword."""

from collections.abc import Sequence
from typing import Any

import jax
from jax import lax
from jax import numpy as jnp

from bench.peers.operands import Layout, Search, per_step

Array = Any
IN_BOUNDS = "promise_in_bounds"


def _count_to(count: int) -> Array:
    return jnp.arange(count, dtype=jnp.int32)


def _running_sum(x: Array) -> Array:
    return jnp.cumsum(x, dtype=x.dtype)


def _repeat(x: Array, offsets: Array, total: int) -> Array:
    """Each integer of x over its segment. Unlike jnp.repeat, it needs no gather."""
    jumps = x - jnp.pad(x[:-1], (1, 0))
    marks = jnp.zeros(total, x.dtype).at[offsets[:-1]]
    return _running_sum(marks.add(jumps, mode="drop", indices_are_sorted=True))


def _row_ids(offsets: Array, total: int) -> Array:
    return _repeat(_count_to(len(offsets) - 1), offsets, total)


def _offsets(row_ids: Array, count: int) -> Array:
    """By binary search, unrolled so that it is one kernel."""
    return jnp.searchsorted(row_ids, _count_to(count + 1), method="scan_unrolled")


def _sum_by(x: Array, row_ids: Array, count: int) -> Array:
    return jax.ops.segment_sum(x, row_ids, count, indices_are_sorted=True, mode=IN_BOUNDS)


def _is_first(rising: Array) -> Array:
    return jnp.pad(rising[1:] != rising[:-1], (1, 0), constant_values=True)


def _places_of(flags: Array, count: int) -> Array:
    """Where `count` flags are set. A search a result costs less than a scatter a flag."""
    ranks = _running_sum(flags.astype(jnp.int32))
    return jnp.searchsorted(ranks, _count_to(count) + 1, method="scan_unrolled")


def _sort(high: Array, low: Array | None, values: Array) -> tuple[Array, Array]:
    """By one unsigned key, which XLA can hand to a radix sort on the GPU."""
    keys = high.astype(jnp.uint32)
    if low is not None:
        keys = keys.astype(jnp.uint64) << 32 | low.astype(jnp.uint64)
    keys, values = lax.sort_key_val(keys, values)
    return keys, values


def take(x: Array, ids: Array | tuple[Array, ...]) -> Array:
    return x.at[ids].get(mode=IN_BOUNDS, wrap_negative_indices=False)


def group_by(keys: Array, values: Array, times: Array | None, *, groups: int) -> tuple[Array, ...]:
    joined, values = _sort(keys, times, values)
    keys = (joined if times is None else joined >> 32).astype(keys.dtype)
    return values, take(keys, _places_of(_is_first(keys), groups))


def pad(values: Array, offsets: Array, *, layout: Layout, fill: float = 0) -> Array:
    places, real = layout.places(offsets, _count_to(layout.longest))
    return jnp.where(per_step(real, values), take(values, jnp.where(real, places, 0)), fill)


def unpad_by_gather(padded: Array, offsets: Array, *, layout: Layout, total: int) -> Array:
    return take(padded, layout.cells(offsets, _row_ids(offsets, total), _count_to(total)))


def unpad_by_scatter(padded: Array, offsets: Array, *, layout: Layout, total: int) -> Array:
    places, real = layout.places(offsets, _count_to(layout.longest))
    steps = jnp.empty((total, *padded.shape[2:]), padded.dtype).at[jnp.where(real, places, total)]
    return steps.set(padded, mode="drop", unique_indices=True)


def take_segments(offsets: Array, ids: Array, *columns: Array, total: int) -> tuple[Array, ...]:
    """Gives the new offsets, and then each column's steps."""
    starts = take(offsets, ids)
    taken = jnp.pad(_running_sum(take(offsets, ids + 1) - starts), (1, 0))
    places = _repeat(starts - taken[:-1], taken, total) + _count_to(total)
    return taken, *(take(column, places) for column in columns)


def take_sequences(offsets: Array, ids: Array, values: Array, *, total: int) -> Array:
    return take_segments(offsets, ids, values, total=total)[1]


def sum_by_scatter(values: Array, row_ids: Array, *, count: int) -> Array:
    return _sum_by(values, row_ids, count)


def sum_by_padding(values: Array, offsets: Array, *, layout: Layout) -> Array:
    return pad(values, offsets, layout=layout).sum(1)


def softmax_by_scatter(values: Array, row_ids: Array, *, count: int) -> Array:
    peaks = jax.ops.segment_max(values, row_ids, count, indices_are_sorted=True, mode=IN_BOUNDS)
    exps = jnp.exp(values - take(peaks, row_ids))
    return exps / take(_sum_by(exps, row_ids, count), row_ids)


def softmax_by_padding(values: Array, offsets: Array, row_ids: Array, *, layout: Layout) -> Array:
    totals = jax.nn.logsumexp(pad(values, offsets, layout=layout, fill=-jnp.inf), 1)
    return jnp.exp(values - take(totals, row_ids))


def _terms(table: Array, ids: Array, weights: Array | None) -> Array:
    rows = take(table, ids).astype(jnp.promote_types(table.dtype, jnp.float32))
    return rows if weights is None else rows * per_step(weights, table)


def lookup_by_scatter(
    table: Array, ids: Array, weights: Array | None, row_ids: Array, *, count: int
) -> Array:
    return _sum_by(_terms(table, ids, weights), row_ids, count).astype(table.dtype)


def lookup_by_padding(table: Array, ids: Array, weights: Array) -> Array:
    return _terms(table, ids, weights).sum(1).astype(table.dtype)


def from_dense(x: Array, *, format: str, entries: int) -> tuple[Array, ...]:
    places = _places_of(x.ravel() != 0, entries)
    rows, cols = jnp.divmod(places, x.shape[1])
    ids = (jnp.stack([rows, cols]),) if format == "coo" else (_offsets(rows, len(x)), cols)
    return *ids, take(x.ravel(), places)


def coo_to_dense(rows: Array, cols: Array, values: Array, *, shape: tuple[int, ...]) -> Array:
    cells = jnp.zeros(shape, values.dtype).at[rows, cols]
    return cells.set(values, mode=IN_BOUNDS, indices_are_sorted=True, unique_indices=True)


def csr_to_dense(crows: Array, cols: Array, values: Array, *, shape: tuple[int, ...]) -> Array:
    return coo_to_dense(_row_ids(crows, len(cols)), cols, values, shape=shape)


def edges_to_csr(
    rows: Array, cols: Array, values: Array, *, count: int, entries: int
) -> tuple[Array, ...]:
    keys, values = _sort(rows, cols, values)
    cells = _running_sum(_is_first(keys).astype(jnp.int32)) - 1
    keys = jnp.empty(entries, keys.dtype).at[cells].set(keys, indices_are_sorted=True)
    crows = _offsets((keys >> 32).astype(jnp.int32), count)
    return crows, keys.astype(jnp.int32), _sum_by(values, cells, entries)


def coo_to_crows(rows: Array, *, count: int) -> Array:
    return _offsets(rows, count)


def csr_to_indices(crows: Array, cols: Array) -> Array:
    return jnp.stack([_row_ids(crows, len(cols)), cols])


def transpose(crows: Array, cols: Array, values: Array, *, count: int) -> tuple[Array, ...]:
    rising, order = _sort(cols, None, _count_to(len(cols)))
    rows = take(_row_ids(crows, len(cols)), order)
    return _offsets(rising.astype(jnp.int32), count), rows, take(values, order)


def sampled(rows: Array, cols: Array, a: Array, b: Array) -> Array:
    by_columns = lax.optimization_barrier(b.T)
    return (take(a, rows) * take(by_columns, cols)).sum(1)


def tree_conv(x: Array, cols: Array, factors: Array, rows: Array, weights: Array) -> Array:
    planes = lookup_by_scatter(x, cols, factors, rows, count=3 * len(x))
    return planes.reshape(len(x), -1) @ weights


def add_along(x: Array, jumps: Sequence[tuple[Array, Array]]) -> Array:
    for targets, sources in jumps:
        x = x.at[targets].add(take(x, sources), mode=IN_BOUNDS)
    return x


def tdm_child(ids: Array, info: Array) -> tuple[Array, Array]:
    children = take(info[:, 3:], ids)
    return children.astype(jnp.int32), (take(info[:, 0], children) != 0).astype(jnp.int32)


def tdm_search(vectors: Array, queries: Array, *, search: Search) -> tuple[Array, Array]:
    def best(nodes: Array, k: int) -> tuple[Array, Array]:
        scores, places = lax.top_k((take(vectors, nodes) * queries[:, None]).sum(2), k)
        return jnp.take_along_axis(nodes, places, 1, mode=IN_BOUNDS), scores

    def descend(_: int, nodes: Array) -> Array:
        return (2 * best(nodes, search.beam)[0][:, :, None] + _count_to(2)).reshape(len(nodes), -1)

    nodes = jnp.tile(_count_to(1 << search.first) + (1 << search.first), (len(queries), 1))
    if search.first < search.depth:  # the first layer is narrower than those that the loop sees
        nodes = lax.fori_loop(search.first + 1, search.depth, descend, descend(0, nodes))
    nodes, scores = best(nodes, search.k)
    return nodes - (1 << search.depth), scores
