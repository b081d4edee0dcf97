"""Hands cases to spec/support/with_peer.lua."""

from pathlib import Path

import numpy as np


def save(value, path):
    """Saves an array, or a sparse matrix of SciPy's, and gives the name of its file."""
    if not hasattr(value, "tocsr"):
        np.save(path, np.asarray(value))
        return f"{path.name}.npy"
    from scipy import sparse

    sparse.save_npz(path, value, compressed=False)
    return f"{path.name}.npz"


def write_cases(cases, folder):
    """Saves each ("KIND-DETAILS", {name: value}) in FOLDER/CASE, and lists its files."""
    for case, values in cases:
        Path(folder, case).mkdir()
        print(case, *(save(value, Path(folder, case, name)) for name, value in values.items()))
