"""Writes seeded inputs and NumPy's reductions and scans of them. Usage: folds.py FOLDER"""

import itertools
import sys

import numpy as np
from cases import write_cases

rng = np.random.default_rng(0)

DTYPES = ["bool", "uint8", "int32", "int64", "float32", "float64"]


def draw(shape, dtype):
    return (rng.normal(0, 1, shape) if "float" in dtype else rng.integers(0, 9, shape)).astype(
        dtype
    )


def folded(x, axis):
    """Sums are taken in 64 bits, so that the error which is measured is ours."""
    wide = x.astype("float64")
    exps = np.exp(wide)
    return {
        "sum": wide.sum(axis),
        "mean": wide.mean(axis),
        "min": x.min(axis),
        "max": x.max(axis),
        "argmin": x.argmin(axis),
        "argmax": x.argmax(axis),
        "any": x.any(axis),
        "all": x.all(axis),
        "logsumexp": np.logaddexp.reduce(wide, axis),
        "cumsum": wide.cumsum(axis),
        "softmax": exps / exps.sum(axis, keepdims=True),
    }


def cases():
    for dtype, axis in itertools.product(DTYPES, range(3)):
        x = draw(rng.permutation([rng.integers(500, 900), 4, 3]), dtype)
        wide = x.astype("float64")
        arrays = {"std": wide.std(axis), "norm": np.linalg.norm(wide, axis=axis)}
        arrays.update(folded(x, axis), diff=np.diff(x, axis=axis), x=x, axis=axis)
        yield f"dense-{dtype}-{axis}", arrays

    for dtype, step in itertools.product(DTYPES, [(), (2, 2)]):
        lengths = np.ceil(rng.lognormal(1, 2, 200)).clip(max=5000).astype("int64")
        x = draw((lengths.sum(), *step), dtype)
        parts = [folded(part, 0) for part in np.split(x, lengths.cumsum()[:-1])]
        arrays = {
            op: (np.concatenate if op in ("cumsum", "softmax") else np.stack)(
                [p[op] for p in parts]
            )
            for op in parts[0]
        }
        yield f"ragged-{dtype}-{len(step)}", dict(arrays, x=x, lengths=lengths)

    for dtype in ["int64", "float32", "float64"]:
        lengths = rng.integers(0, 90, 100)
        ids, rows = rng.integers(0, 300, lengths.sum()), draw((300, 20), dtype)
        weights, bags = draw(len(ids), dtype), np.repeat(np.arange(100), lengths)
        weighted, sums = rows[ids] * weights[:, None], np.zeros((100, 20))
        np.add.at(sums, bags, weighted)
        arrays = {"lengths": lengths, "ids": ids, "rows": rows, "weights": weights}
        order = rng.permutation(len(ids))
        yield f"bags-{dtype}", dict(arrays, sums=sums, values=weighted[order], bags=bags[order])


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
