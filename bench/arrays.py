"""NumPy with SciPy on the CPU, and CuPy on the GPU, which share an interface."""

import warnings
from importlib import import_module
from typing import Any

import torch

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")


class ArrayLibrary:
    def __init__(self, device: str) -> None:
        on_gpu = device != "cpu"
        self.dense = import_module("cupy" if on_gpu else "numpy")
        self.sparse = import_module("cupyx.scipy.sparse" if on_gpu else "scipy.sparse")
        self.dense_name = "CuPy" if on_gpu else "NumPy"
        self.sparse_name = "CuPy" if on_gpu else "SciPy"
        self._pool = self.dense.get_default_memory_pool() if on_gpu else None

    def view(self, tensor: torch.Tensor) -> Any:
        return self.dense.from_dlpack(tensor)

    def view_csr(self, matrix: torch.Tensor) -> Any:
        """Takes a canonical PyTorch CSR matrix with int32 ids."""
        parts = (matrix.values(), matrix.col_indices(), matrix.crow_indices())
        result = self.sparse.csr_matrix(tuple(map(self.view, parts)), shape=tuple(matrix.shape))
        result.has_canonical_format = True
        return result

    def give_back_memory(self) -> None:
        if self._pool is not None:
            self._pool.free_all_blocks()


def compact_csr(matrix: torch.Tensor) -> torch.Tensor:
    """Any PyTorch matrix as CSR with int32 ids, which is what tensorops works on."""
    csr = matrix.to_sparse_csr()
    crows, cols = csr.crow_indices().int(), csr.col_indices().int()
    return torch.sparse_csr_tensor(crows, cols, csr.values(), csr.shape)
