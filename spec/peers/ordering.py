"""NumPy's results for sorting, searching and choosing. Usage: ordering.py FOLDER"""

import sys

import numpy as np
from cases import write_cases

rng = np.random.default_rng(0)

DTYPES = ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "float32", "float64"]


def draw(shape, dtype):
    """With repeats and zeros; floats also with NaN and infinities."""
    x = rng.standard_normal(shape) * rng.choice([0, 3, 1000], shape, p=[0.1, 0.3, 0.6])
    if np.dtype(dtype).kind != "f":
        return x.astype("int64").astype(dtype)
    odd = rng.choice([np.nan, np.inf, -np.inf], shape)
    # Adding 0 removes -0.0, since NumPy does not say which of the zeros `unique` keeps.
    return np.where(rng.random(shape) < 0.01, odd, x.round(2) + 0).astype(dtype)


def along(x, axis, k):
    ids = np.argsort(x, axis, kind="stable")
    top_ids = np.argsort(-x.astype("float64"), axis, kind="stable").take(range(k), axis)
    counts = rng.integers(0, 3, x.shape[axis])
    return {
        "x": x,
        "axis": axis,
        "sorted": np.sort(x, axis, kind="stable"),
        "ids": ids,
        "top": np.take_along_axis(x, top_ids, axis),
        "top_ids": top_ids,
        "counts": counts,
        "repeated": np.repeat(x, counts, axis),
    }


def whole(x, wanted):
    values, inverse, counts = np.unique(x, return_inverse=True, return_counts=True)
    return {
        "x": x,
        "wanted": wanted,
        "values": values,
        "inverse": inverse.reshape(x.shape),
        "counts": counts,
        "left": np.searchsorted(values, wanted),
        "right": np.searchsorted(values, wanted, side="right"),
        "found": np.isin(x, wanted),
        "nonzero": np.stack(np.nonzero(x)),
    }


def grouped(keys, times):
    # Without the index, NumPy sorts in a way that changes a NaN's bits on some processors.
    distinct, _, lengths = np.unique(keys, return_index=True, return_counts=True)
    order = np.lexsort((times, keys))
    return {"keys": keys, "times": times, "order": order, "distinct": distinct, "lengths": lengths}


def cases():
    for dtype in DTYPES:
        for shape, axis in [((150_001,), 0), ((31, 1500), 1), ((6, 700, 9), 1), ((50, 3, 40), 0)]:
            yield f"along-{dtype}-{shape[0]}", along(draw(shape, dtype), axis, 7)
        for other in ["int32", "float64"]:
            x, wanted = draw((301, 333), dtype), draw((40, 50), other)
            yield f"whole-{dtype}-{other}", whole(x, wanted)
            yield f"grouped-{dtype}-{other}", grouped(x.ravel(), draw(x.size, other))


if __name__ == "__main__":
    write_cases(cases(), sys.argv[1])
