"""Hands cases to spec/support/with_peer.lua."""

from pathlib import Path

import numpy as np


def write_cases(cases, folder):
    """Saves each ("KIND-DETAILS", {name: array}) as FOLDER/CASE/NAME.npy, and lists it."""
    for case, arrays in cases:
        Path(folder, case).mkdir()
        for name, array in arrays.items():
            np.save(Path(folder, case, name), np.asarray(array))
        print(case, *arrays)
