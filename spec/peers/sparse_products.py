"""Writes matrices, and SciPy's products of them with dense vectors and matrices.

Usage: sparse_products.py FOLDER
"""

import sys
from collections.abc import Iterator

import numpy as np
from cases import write_cases
from matrices import draw_dense, matrices


def cases() -> Iterator[tuple[str, dict[str, object]]]:
    rng = np.random.default_rng(2)
    for name, s in matrices():
        rows, columns = s.shape
        for kind, free in {"vector": (), "narrow": (3,), "wide": (20,)}.items():
            right = draw_dense(rng, (columns, *free), s.dtype)
            left = draw_dense(rng, (*free, rows), s.dtype)
            factors = {"s": s, "left": left, "right": right}
            yield f"product-{kind}-{name}", {**factors, "by_left": left @ s, "by_right": s @ right}


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
