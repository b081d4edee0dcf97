"""Writes matrices, and what SciPy makes of them with every op that is no product.

Usage: sparse_rows.py FOLDER
"""

import sys

from cases import write_cases
from matrices import matrices


def cases():
    for name, s in matrices():
        yield f"matrix-{name}", {"s": s, "coo": s.tocoo()}


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
