"""FBGEMM's jagged ops, on the CPU. Its embedding kernels are behind PyTorch's embedding_bag."""

import fbgemm_gpu
import torch
from torch import Tensor

from bench.peers.operands import Csr, Layout, Segments
from bench.peers.peer import Peer
from bench.workload import Routes

OPS = torch.ops.fbgemm
# Every op here that moves data takes these, and an element can pass as one or several of them.
CARRIERS = {2: torch.float16, 4: torch.float32, 8: torch.float32, 16: torch.float32}


def _rows(x: Tensor, axes: int) -> Tensor | None:
    """With one axis for a step, in a dtype that FBGEMM moves; None if it has none of that size."""
    carrier = CARRIERS.get(x.itemsize)
    return None if carrier is None else x.view(*x.shape[:axes], -1).view(carrier)


def _restored(rows: Tensor, axes: int, dtype: torch.dtype, step: tuple[int, ...]) -> Tensor:
    return rows.view(*rows.shape[:axes], -1).view(dtype).view(*rows.shape[:axes], *step)


class Fbgemm(Peer):
    name = "FBGEMM"
    version = fbgemm_gpu.__version__

    def pad(self, values: Tensor, batch: Segments, layout: Layout) -> Routes:
        rows, kind = _rows(values, 1), (values.dtype, values.shape[1:])
        if rows is None or not layout.is_jagged:
            return {}
        offsets, longest = [batch.offsets.long()], layout.longest
        return {
            "jagged_to_padded_dense": lambda: _restored(
                OPS.jagged_to_padded_dense(rows, offsets, [longest]), 2, *kind
            ),
            "pack_segments": lambda: _restored(
                OPS.pack_segments(rows, batch.lengths, longest), 2, *kind
            ),
        }

    def unpad(self, padded: Tensor, batch: Segments, layout: Layout) -> Routes:
        rows, kind = _rows(padded, 2), (padded.dtype, padded.shape[2:])
        if rows is None or not layout.is_jagged:
            return {}
        offsets = [batch.offsets.long()]
        return {
            "dense_to_jagged": lambda: _restored(
                OPS.dense_to_jagged(rows, offsets, batch.total)[0], 1, *kind
            )
        }

    def take_sequences(self, values: Tensor, batch: Segments, ids: Tensor) -> Routes:
        rows, kind = _rows(values, 1), (values.dtype, values.shape[1:])
        if rows is None:
            return {}
        flat, sizes = rows.flatten(), batch.lengths * rows.shape[1]

        def permute() -> Tensor:
            taken = OPS.permute_1D_sparse_data(ids, sizes, flat)[1]
            return _restored(taken.view(-1, rows.shape[1]), 1, *kind)

        return {
            "permute_1D_sparse_data": permute,
            "jagged_index_select": lambda: _restored(
                OPS.jagged_index_select(rows, batch.lengths, ids)[0], 1, *kind
            ),
        }

    def segment_sum(self, values: Tensor, batch: Segments) -> Routes:
        if values.ndim > 1:
            return {}
        return {"segment_sum_csr": lambda: OPS.segment_sum_csr(1, batch.offsets, values)}

    def segment_softmax(self, values: Tensor, batch: Segments) -> Routes:
        rows, offsets = values.view(len(values), -1), batch.offsets.long()
        return {
            "jagged_softmax": lambda: OPS.jagged_softmax(rows, offsets, batch.longest)[0].view_as(
                values
            )
        }

    def take_matrix_rows(self, matrix: Csr, ids: Tensor) -> Routes:
        parts = (matrix.rows.lengths, matrix.cols, matrix.values)

        def route() -> tuple[Tensor, ...]:
            lengths, cols, values = OPS.permute_1D_sparse_data(ids, *parts)
            return OPS.asynchronous_complete_cumsum(lengths), cols, values

        return {"permute_1D_sparse_data": route}
