"""Writes seeded inputs and NumPy's elementwise results and products. Usage: arithmetic.py FOLDER"""

import sys

import numpy as np
from cases import write_cases

rng = np.random.default_rng(0)

INTEGERS = ["int8", "uint8", "int16", "int32", "int64"]
REALS = ["float16", "float32", "float64"]
COMPLEXES = ["complex64", "complex128"]


def sample(shape, dtype):
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        values >>= rng.integers(0, limits.bits, shape, dtype)
        return np.where(values == 0, 1, values)
    imaginary = 1j * rng.normal(size=shape) if dtype in COMPLEXES else 0
    return (3 * rng.normal(size=shape) + imaginary).astype(dtype)


def elementwise(dtype):
    a, b = sample((13, 41), dtype), sample(41, dtype)
    exponent = b % 5 if dtype in INTEGERS else b / 4
    results = {"a": a, "b": b, "exponent": exponent, "power": a**exponent}
    results.update(add=a + b, subtract=a - b, multiply=a * b, negate=-a, abs=abs(a), conj=a.conj())
    results.update(real=a.real, imag=a.imag, eq=a == b, ne=a != b)
    if dtype not in COMPLEXES:
        results.update(floordiv=a // b, remainder=a % b, round=a.round(), relu=np.maximum(a, 0))
        results.update(minimum=np.minimum(a, b), maximum=np.maximum(a, b))
        results.update(lt=a < b, le=a <= b, gt=a > b, ge=a >= b)
    if dtype not in INTEGERS:
        results.update(divide=a / b, sigmoid=1 / (1 + np.exp(-a)))
        for name in ["sqrt", "exp", "log", "log1p", "tanh"]:
            results[name] = getattr(np, name)(a)
    return results


def cases():
    shapes = [((70, 50), (50, 90)), ((2, 1, 5, 9), (3, 9, 4)), ((9,), (3, 9, 4)), ((3, 5, 9), (9,))]
    for dtype in INTEGERS + REALS + COMPLEXES:
        yield f"elementwise-{dtype}", elementwise(dtype)
        for n, (left, right) in enumerate(shapes):
            a, b = sample(left, dtype), sample(right, dtype)
            yield f"matmul-{dtype}-{n}", {"a": a, "b": b, "product": a @ b}


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        write_cases(cases(), sys.argv[1])
