"""SciPy's side of scipy_mtx_spec.lua: `write` matrices into a folder, or `check` their copies."""

import itertools
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

SYMMETRIES = {
    "general": lambda x: x[:, 2:],
    "symmetric": lambda x: x + x.T,
    "skew-symmetric": lambda x: x - x.T,
    "hermitian": lambda x: x + x.T.conj(),
}


def cases():
    """Each matrix that the standard allows, with its field and symmetry."""
    random = np.random.default_rng(0)
    shape = (30, 30)
    reals = random.normal(size=(2, *shape)) * 10.0 ** random.integers(-200, 200, shape)
    fields = {
        "real": reals[0],
        "integer": random.integers(-(2**61), 2**61, shape),
        "complex": reals[0] + 1j * reals[1],
        "pattern": np.ones(shape),
    }
    for field, symmetry in itertools.product(fields, SYMMETRIES):
        if symmetry == "hermitian" and field != "complex":
            continue
        x = SYMMETRIES[symmetry](fields[field] * (random.random(shape) < 0.2))
        if field != "pattern":
            yield x, field, symmetry
            yield scipy.sparse.coo_array(x), field, symmetry
        elif symmetry != "skew-symmetric":
            yield scipy.sparse.coo_array(np.sign(x)), field, symmetry


def check(path, expected):
    found = scipy.io.mmread(path, spmatrix=False)
    assert scipy.sparse.issparse(found) == scipy.sparse.issparse(expected), path
    if scipy.sparse.issparse(found):
        found, expected = found.toarray(), expected.toarray()
    np.testing.assert_array_equal(found, expected, err_msg=str(path), strict=True)


def main(action, folder):
    for number, (matrix, field, symmetry) in enumerate(cases()):
        if action == "write":
            scipy.io.mmwrite(folder / f"{number}.mtx", matrix, field=field, symmetry=symmetry)
        else:
            check(folder / f"{number}.general.mtx", matrix)
            check(folder / f"{number}.same.mtx", matrix)
            assert scipy.io.mminfo(folder / f"{number}.same.mtx")[4:] == (field, symmetry)
    print(number + 1)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
