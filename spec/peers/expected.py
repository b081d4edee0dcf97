"""Writes seeded inputs and a peer's results for them, as FOLDER/CASE/NAME.npy.

Usage: expected.py scipy|paddle FOLDER
"""

import itertools
import sys

import numpy as np
from cases import write_cases

rng = np.random.default_rng(0)


def mostly_zero(shape, density, dtype):
    values = rng.integers(1, 100, shape) * (rng.random(shape) < density)
    return (values * (1 - 2j) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def scipy_cases():
    from scipy import sparse

    dtypes = ["bool", "int8", "int32", "int64", "float32", "float64", "complex128"]
    for dtype, density in itertools.product(dtypes, [0.02, 0.6]):
        dense = mostly_zero(rng.integers(1, 300, 2), density, dtype)
        coo, csr = sparse.coo_array(dense), sparse.csr_array(dense)
        arrays = {"dense": dense, "indices": np.stack([coo.row, coo.col]), "values": coo.data}
        yield f"convert-{dtype}-{density}", dict(arrays, crows=csr.indptr, cols=csr.indices)

    for dtype, size in itertools.product(dtypes, [4, 300]):
        edges, weights = rng.integers(0, size, (2, 20000)), mostly_zero(20000, 0.9, dtype)
        csr = sparse.coo_array((weights, tuple(edges)), shape=(size, size)).tocsr()
        arrays = {"edges": edges, "weights": weights, "dense": csr.toarray()}
        arrays.update(crows=csr.indptr, cols=csr.indices, values=csr.data)
        yield f"duplicates-{dtype}-{size}", arrays


def paddle_cases():
    import paddle

    axes = [(2, 2), (3, 3), (2, 1), (4, 2), (4, 4)]
    for dtype, (ndim, sparse_dim) in itertools.product(["int64", "float32", "float64"], axes):
        density = 0.3 if sparse_dim == ndim else 0.02
        dense = mostly_zero(rng.integers(2, 20, ndim), density, dtype)
        coo = paddle.to_tensor(dense).to_sparse_coo(sparse_dim)
        arrays = {"dense": coo.to_dense(), "indices": coo.indices(), "values": coo.values()}
        if sparse_dim == ndim <= 3:
            csr = paddle.to_tensor(dense).to_sparse_csr()
            arrays.update(crows=csr.crows(), cols=csr.cols())
        yield f"convert-{dtype}-{ndim}-{sparse_dim}", arrays

    for ids_dtype, info_dtype, dtype in itertools.product(["int32", "int64"], repeat=3):
        ids = rng.integers(0, 500, (40, 25)).astype(ids_dtype)
        info = (rng.integers(0, 500, (500, 8)) * (rng.random((500, 8)) < 0.7)).astype(info_dtype)
        # Row 0 stands for no node. Given an item there, PaddlePaddle marks missing children leaves.
        info[0, 0] = 0
        count = int(rng.integers(1, 6))
        children, mask = paddle._C_ops.tdm_child(
            paddle.to_tensor(ids), paddle.to_tensor(info), count, getattr(paddle, dtype)
        )
        arrays = {"ids": ids, "info": info, "children": children, "mask": mask}
        yield f"child-{ids_dtype}-{info_dtype}-{dtype}", arrays


if __name__ == "__main__":
    write_cases({"scipy": scipy_cases, "paddle": paddle_cases}[sys.argv[1]](), sys.argv[2])
