"""Each function draws the shape of one case, for a builder of bench/families."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from bench.families import (
    arithmetic,
    choose,
    dense_sparse,
    folds,
    forest,
    graph,
    join,
    products,
    ragged,
    sparse_rows,
)
from bench.inputs import Inputs
from bench.sweep.draw import MOST_IDS, Draw
from bench.workload import Case, case

Build = Callable[[Inputs], Case]
Builder = Callable[[Inputs, Any], Case]


def _step(width: int) -> tuple[int, ...]:
    return (width,) if width > 1 else ()


def _parts(op: Builder, draw: Draw) -> Build:
    dtype = draw.dtype()
    width, elements = draw.width(dtype), draw.size // (2 * dtype.itemsize)
    count = draw.count(2, min(10_000, elements / (2 * width)))
    is_even, axis = draw.among(True, False), draw.among(0, 1, 1, 1)
    sizes = [width if is_even else draw.random.randint(1, 2 * width) for _ in range(count)]
    draw.notes += [f"{count} {'even' if is_even else 'uneven'} parts", f"axis {axis}"]
    return case(op, join.Parts(sizes, elements // sum(sizes), dtype, axis, draw.skip()))


def _padding(op: Builder, draw: Draw) -> Build:
    dtype = draw.dtype()
    width = draw.width(dtype)
    step = width * dtype.itemsize
    # unpad reads no padding, but the padded batch must still fit in memory.
    costs = (step, step) if op is ragged.pad else (2 * step, step / 8)
    lengths = draw.lengths(*costs, tail=20)
    side, layout = draw.among("right", "right", "left"), draw.among("batch", "batch", "time")
    draw.notes += [side, layout]
    return case(op, ragged.Batch(lengths, _step(width), dtype, side, layout, draw.skip()))


def _take_sequences(draw: Draw) -> Build:
    dtype = draw.dtype()
    width = draw.width(dtype)
    lengths = draw.lengths(2 * width * dtype.itemsize)
    return case(choose.take, ragged.Batch(lengths, _step(width), dtype, skip=draw.skip()))


def _take_rows(draw: Draw) -> Build:
    dtype = draw.dtype()
    width = draw.width(dtype)
    rows = min(draw.size // (2 * width * dtype.itemsize + 4), MOST_IDS)
    return case(choose.take_rows, (rows, *_step(width)), dtype, draw.skip())


def _segments(op: Callable[..., Case], passes: int, draw: Draw) -> Build:
    width = draw.width()
    return case(op, draw.lengths(passes * 4 * width), _step(width))


def _lookup(draw: Draw) -> Build:
    width = draw.width()
    rows = draw.count(16, draw.size / (4 * width))
    draw.notes.append(f"{rows} rows")
    return case(folds.lookup, draw.lengths(max(4 * width + 4, 32), tail=100), (rows, width))


def _along_axis(draw: Draw) -> Build:
    op, axis = draw.among("sum", "max", "softmax", "cumsum"), draw.among(0, 1)
    width = draw.width()
    draw.notes += [op, f"axis {axis}"]
    passes = 1 if op in {"sum", "max"} else 2
    return case(folds.along_axis, op, (draw.size // (4 * passes * width), width), axis)


def _broadcast(draw: Draw) -> Build:
    width, by_row = draw.width(), draw.among(True, False)
    draw.notes.append("a column" if by_row else "a row")
    return case(arithmetic.broadcast, width, by_row, draw.size // 8)


def _matrix(op: Callable[..., Case], draw: Draw) -> Build:
    density, format = draw.spread(1e-4, 0.5), draw.among("coo", "csr")
    elements = draw.size / (4 + 12 * density)
    columns = draw.count(4, min(1 << 18, elements / 4))
    draw.notes += [format, f"{columns} columns", f"{100 * density:.2g}% set"]
    return case(op, dense_sparse.Matrix(round(elements / columns), columns, density), format)


def _draw_graph(draw: Draw, row_bytes: int = 4) -> graph.Rmat:
    edge_bytes = 24
    degree = draw.count(1, min(1000, math.sqrt(draw.size / edge_bytes) / 2))
    vertices = min(draw.size // (degree * edge_bytes + row_bytes), MOST_IDS // degree)
    vertices, is_even = 1 << max(vertices, 2).bit_length() - 1, draw.among(True, False)
    draw.notes += [f"{vertices} vertices", f"{'even' if is_even else 'skewed'} degree {degree}"]
    return graph.Rmat(vertices, degree, graph.EVEN if is_even else graph.SKEWED.quadrants)


def _graph(op: Builder, draw: Draw) -> Build:
    return case(op, _draw_graph(draw))


def _product(draw: Draw) -> Build:
    width = draw.among(None, None, 1) and draw.width()
    return case(products.product, _draw_graph(draw, 8 * (width or 1)), width)


def _patches(op: Builder, draw: Draw) -> Build:
    width, depth = draw.width(), draw.among(2, 3, 4, 5)
    nodes = min(draw.size // (16 * width + 8), MOST_IDS // 4)
    size = draw.count(2, min(100_000, nodes / 2))
    draw.notes += [f"trees of {size}", f"depth {depth}"]
    return case(op, forest.Patches(nodes // size, size, width, depth))


# These only move bytes, so the memory's speed is the one to reach.
MOVING: dict[str, Callable[[Draw], Build]] = {
    "concat": partial(_parts, join.concat),
    "split": partial(_parts, join.split),
    "pad": partial(_padding, ragged.pad),
    "unpad": partial(_padding, ragged.unpad),
    "take-sequences": _take_sequences,
    "take-rows": _take_rows,
    "dense-to-sparse": partial(_matrix, dense_sparse.from_dense),
    "sparse-to-dense": partial(_matrix, dense_sparse.to_dense),
    "coo-to-csr": partial(_graph, graph.coo_to_csr),
    "csr-to-coo": partial(_graph, graph.csr_to_coo),
    "sparse-take": partial(_graph, sparse_rows.take_rows),
}

COMPUTING: dict[str, Callable[[Draw], Build]] = {
    "segsum": partial(_segments, folds.segment_sum, 1),
    "softmax": partial(_segments, folds.segment_softmax, 2),
    "lookup": _lookup,
    "along-axis": _along_axis,
    "broadcast": _broadcast,
    "edges-to-csr": partial(_graph, graph.edges_to_csr),
    "transpose": partial(_graph, sparse_rows.transpose),
    "sparse-product": _product,
    "tree2col": partial(_patches, forest.tree2col),
    "col2tree": partial(_patches, forest.col2tree),
}
