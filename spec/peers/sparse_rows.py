"""Writes matrices, and what SciPy makes of them with every op that is no matrix product.

Usage: sparse_rows.py FOLDER
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import scipy.special
from cases import write_cases
from matrices import draw_dense, draw_sparse, matrices
from scipy import sparse

Values = dict[str, object]

rng = np.random.default_rng(1)

K = 3


def partner(s: sparse.csr_array) -> sparse.csr_array:
    """A matrix that shares about half of its cells with s."""
    shared = s.copy()
    shared.data = draw_dense(rng, s.data.shape, s.dtype) * (rng.random(s.nnz) < 0.5)
    return shared + draw_sparse(rng, s.shape, s.nnz // 2, s.dtype)


def each_row(s: sparse.csr_array, change: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    rows = [change(row) for row in np.split(s.data, s.indptr[1:-1]) if len(row)]
    return np.concatenate(rows) if rows else change(np.ones(1, s.dtype))[:0]


def keeping(s: sparse.csr_array, mask: np.ndarray) -> sparse.coo_array:
    coo = s.tocoo()
    return sparse.coo_array((coo.data[mask], (coo.row[mask], coo.col[mask])), shape=s.shape)


def arithmetic(s: sparse.csr_array) -> Values:
    t = partner(s)
    rows, cols = (draw_dense(rng, (size,), s.dtype) for size in s.shape)
    scaled = s.multiply(rows[:, None]).multiply(cols[None, :])
    results = {"sum": s + t, "difference": s - t, "product": s * t, "tripled": s * 3}
    return {"t": t, "rows": rows, "cols": cols, "scaled": scaled, **results}


def reductions(s: sparse.csr_array) -> Values:
    wide = s.astype(np.int64) if s.dtype.kind == "i" else s
    sums = {"column_sums": wide.sum(axis=0), "row_sums": wide.sum(axis=1)}
    return {**sums, "diagonal": s.diagonal(), "above": s.diagonal(2), "below": s.diagonal(-1)}


def choices(s: sparse.csr_array) -> Values:
    rows, cols = (rng.integers(0, max(size, 1), size // 2 * 3) for size in s.shape)
    threshold = float(np.median(abs(s.data)) * 1.001) if s.nnz else 0.0
    return {
        "transposed": s.T.tocsr(),
        "rows": rows,
        "cols": cols,
        "of_rows": s[rows, :],
        "of_cols": s[:, cols],
        "middle": s[s.shape[0] // 3 : s.shape[0] // 2],
        "threshold": threshold,
        "pruned": keeping(s, abs(s.data) > threshold),
    }


def joins(s: sparse.csr_array) -> Values:
    t = partner(s)
    return {
        "t": t,
        "taller": sparse.vstack([s, t, s]),
        "wider": sparse.hstack([s, t, s]),
        "blocks": sparse.block_diag([s, t.T, s]),
    }


def rankings(s: sparse.csr_array) -> Values:
    is_top = each_row(s, lambda row: np.argsort(np.argsort(-row, kind="stable")) < K)
    return {"softmax": each_row(s, scipy.special.softmax), "k": K, "topk": keeping(s, is_top)}


def cases() -> Iterator[tuple[str, Values]]:
    for name, s in matrices():
        real_only = [] if s.dtype.kind == "c" else [rankings]
        for kind in [arithmetic, reductions, choices, joins, *real_only]:
            yield f"{kind.__name__}-{name}", {"s": s, **kind(s)}


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
