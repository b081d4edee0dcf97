"""Writes matrices, with SciPy's products of them and NumPy's products at their entries.

Usage: sparse_by_sparse.py FOLDER
"""

import sys

import numpy as np
from cases import write_cases
from matrices import draw_dense, draw_sparse, matrices
from scipy import sparse


def pattern(s):
    return sparse.csr_array((np.ones(s.nnz), s.indices, s.indptr), shape=s.shape)


def product(s, t):
    """SciPy drops a sum that is 0, so the entries are those of the product of the patterns."""
    places = pattern(s) @ pattern(t)
    places.sort_indices()
    values = np.zeros(0, s.dtype)
    if places.nnz:
        cells = places.tocoo()
        values = (s @ t).sorted_indices()[cells.row, cells.col]
    return sparse.csr_array((values, places.indices, places.indptr), shape=places.shape)


def cases():
    rng = np.random.default_rng(0)
    for name, s in matrices():
        rows, columns = s.shape
        t = s if rows == columns else draw_sparse(rng, (columns, 90), 4 * columns, s.dtype)
        yield f"product-{name}", {"s": s, "t": t, "expected": product(s, t)}

        a, b = draw_dense(rng, (rows, 20), s.dtype), draw_dense(rng, (20, columns), s.dtype)
        cells = s.tocoo()
        dots = np.einsum("ij,ji->i", a[cells.row], b[:, cells.col])
        expected = sparse.csr_array((dots, s.indices, s.indptr), shape=s.shape)
        yield f"sampled-{name}", {"s": s, "a": a, "b": b, "expected": expected}


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
