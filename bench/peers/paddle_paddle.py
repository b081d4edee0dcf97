"""PaddlePaddle in its eager mode, on the CPU."""

from collections.abc import Sequence
from typing import Any

import paddle
import torch
from torch import Tensor

from bench.peers.operands import Csr, Segments
from bench.peers.peer import Formula, Peer
from bench.workload import Routes

# Its CPU build lacks kernels for the other dtypes in many ops.
DTYPES = (torch.int32, torch.int64, torch.float32, torch.float64)


def _parts(matrix: Any) -> tuple[Any, ...]:
    if matrix.is_sparse_coo():
        return matrix.indices(), matrix.values()
    return matrix.crows(), matrix.cols(), matrix.values()


def _sparse(matrix: Csr, format: str) -> Any:
    values, shape = paddle.from_dlpack(matrix.values), list(matrix.shape)
    if format == "coo":
        indices = paddle.from_dlpack(torch.stack([matrix.rows.row_ids, matrix.cols]))
        return paddle.sparse.sparse_coo_tensor(indices, values, shape)
    crows, cols = map(paddle.from_dlpack, (matrix.rows.offsets, matrix.cols))
    return paddle.sparse.sparse_csr_tensor(crows, cols, values, shape)


class Paddle(Peer):
    name = "Paddle"
    version = paddle.__version__

    def __init__(self, device: str) -> None:
        super().__init__(device)
        paddle.disable_signal_handler()
        paddle.base.core.set_num_threads(torch.get_num_threads())

    def concat(self, parts: Sequence[Tensor], axis: int) -> Routes:
        own = list(map(paddle.from_dlpack, parts))
        return {"concat": lambda: paddle.concat(own, axis)}

    def split(self, x: Tensor, sizes: Sequence[int], axis: int) -> Routes:
        own = paddle.from_dlpack(x)
        return {"split": lambda: [part.contiguous() for part in paddle.split(own, sizes, axis)]}

    def take_rows(self, x: Tensor, ids: Tensor) -> Routes:
        own, wanted = map(paddle.from_dlpack, (x, ids))
        return {"gather": lambda: paddle.gather(own, wanted)} if x.dtype in DTYPES else {}

    def map(self, formula: Formula, operands: Sequence[Tensor]) -> Routes:
        own = list(map(paddle.from_dlpack, operands))
        return {"": lambda: formula(paddle, *own)} if operands[-1].dtype in DTYPES else {}

    def matmul(self, a: Tensor, b: Tensor) -> Routes:
        left, right = map(paddle.from_dlpack, (a, b))
        return {"matmul": lambda: paddle.matmul(left, right)} if a.dtype in DTYPES else {}

    def along_axis(self, op: str, x: Tensor, axis: int) -> Routes:
        own = paddle.from_dlpack(x)
        function = getattr(paddle.nn.functional if op == "softmax" else paddle, op)
        return {op: lambda: function(own, axis)}

    def argsort(self, x: Tensor) -> Routes:
        own = paddle.from_dlpack(x)
        return {"argsort": lambda: paddle.argsort(own, stable=True)}

    def topk(self, x: Tensor, k: int) -> Routes:
        own = paddle.from_dlpack(x)
        return {"topk": lambda: tuple(paddle.topk(own, k))}

    def segment_sum(self, values: Tensor, batch: Segments) -> Routes:
        if not batch.lengths[-1]:  # its result ends at the last id
            return {}
        own, row_ids = map(paddle.from_dlpack, (values, batch.row_ids))
        return {"segment_sum": lambda: paddle.geometric.segment_sum(own, row_ids)}

    def from_dense(self, x: Tensor, format: str) -> Routes:
        own = paddle.from_dlpack(x)
        if format == "coo":
            return {"to_sparse_coo": lambda: _parts(own.to_sparse_coo(2))}
        return {"to_sparse_csr": lambda: _parts(own.to_sparse_csr())}

    def to_dense(self, matrix: Csr, format: str) -> Routes:
        return {"to_dense": _sparse(matrix, format).to_dense}

    def coo_to_csr(self, matrix: Csr) -> Routes:
        coo = _sparse(matrix, "coo")
        return {"to_sparse_csr": lambda: _parts(coo.to_sparse_csr())}

    def csr_to_coo(self, matrix: Csr) -> Routes:
        csr = _sparse(matrix, "csr")
        return {"to_sparse_coo": lambda: _parts(csr.to_sparse_coo(2))}

    def tdm_child(self, ids: Tensor, info: Tensor) -> Routes:
        """The op itself, since the layer around it makes a table of its own."""
        own, table = map(paddle.from_dlpack, (ids, info))
        count = info.shape[1] - 3
        return {
            "tdm_child": lambda: tuple(paddle._C_ops.tdm_child(own, table, count, paddle.int32))
        }
