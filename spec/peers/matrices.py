"""The matrices on which the sparse algebra is compared with SciPy's, as canonical CSR."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.io
from scipy import sparse

Named = Iterator[tuple[str, sparse.csr_array]]


def draw_dense(rng: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Numbers of both signs and never zero. They are small enough that integer sums stay exact."""
    kind = np.dtype(dtype).kind
    sizes = rng.integers(1, 10, shape) if kind == "i" else rng.uniform(0.5, 2, shape)
    values = sizes * rng.choice([-1, 1], shape)
    return (values + 1j * rng.uniform(-1, 1, shape) if kind == "c" else values).astype(dtype)


def draw_sparse(
    rng: np.random.Generator, shape: tuple[int, int], count: int, dtype: np.dtype
) -> sparse.csr_array:
    """A matrix with `count` entries in uniform places, or with all it can hold."""
    cells = shape[0] * shape[1]
    places = rng.choice(cells, min(count, cells), replace=False)
    ids = np.divmod(places, max(shape[1], 1))
    return sparse.coo_array((draw_dense(rng, places.shape, dtype), ids), shape=shape).tocsr()


def seeded() -> Named:
    rng = np.random.default_rng(0)
    for dtype in ["int32", "int64", "float32", "float64", "complex64", "complex128"]:
        yield f"uniform-{dtype}", draw_sparse(rng, (70, 130), 900, dtype)
    yield "mostly-empty-rows", draw_sparse(rng, (3000, 40), 200, "float64")
    yield "no-entries", draw_sparse(rng, (5, 9), 0, "float64")
    yield "no-rows", draw_sparse(rng, (0, 4), 0, "float32")
    yield "no-columns", draw_sparse(rng, (4, 0), 0, "float32")
    yield "one-cell", draw_sparse(rng, (1, 1), 1, "float64")
    yield "full", draw_sparse(rng, (33, 17), 33 * 17, "float32")
    blocks = [((20, 5000), 60), ((1, 5000), 5000), ((9, 5000), 0)]
    full_row = sparse.vstack([draw_sparse(rng, *block, "float64") for block in blocks], "csr")
    yield "one-full-row", full_row
    yield "one-full-column", full_row.T.tocsr()


def public() -> Named:
    """Every file in TENSOROPS_DATA/sparse, if that is set."""
    root = os.environ.get("TENSOROPS_DATA")
    for path in sorted(Path(root, "sparse").iterdir()) if root else []:
        if path.suffix == ".mtx":
            yield path.stem, sparse.csr_array(scipy.io.mmread(path, spmatrix=False))
        else:
            edges = np.loadtxt(path, dtype=np.int64).T
            shape = (edges.max() + 1,) * 2
            yield path.stem, sparse.csr_array((np.ones(edges.shape[1]), tuple(edges)), shape=shape)


def matrices() -> Named:
    yield from seeded()
    yield from public()
