"""Awkward Array, on the CPU. Its dense ops are NumPy's."""

from typing import Any

import awkward as ak
import numpy as np
from torch import Tensor

from bench.peers.operands import Layout, Segments
from bench.peers.peer import Peer
from bench.workload import Routes


def _lists(values: Tensor, batch: Segments) -> Any:
    offsets = ak.index.Index64(batch.offsets.long().numpy())
    return ak.Array(ak.contents.ListOffsetArray(offsets, ak.contents.NumpyArray(values.numpy())))


class Awkward(Peer):
    name = "Awkward"
    version = ak.__version__

    def pad(self, values: Tensor, batch: Segments, layout: Layout) -> Routes:
        if not layout.is_jagged:
            return {}
        lists = _lists(values, batch)
        return {
            "pad_none": lambda: np.ma.filled(
                ak.to_numpy(ak.pad_none(lists, layout.longest, clip=True)), 0
            )
        }

    def unpad(self, padded: Tensor, batch: Segments, layout: Layout) -> Routes:
        if layout.layout != "batch":
            return {}
        cells, lengths = ak.contents.NumpyArray(padded.flatten(0, 1).numpy()), batch.lengths.numpy()

        def route() -> Any:
            starts = np.arange(batch.count) * layout.longest
            if layout.side == "left":
                starts += layout.longest - lengths
            bounds = map(ak.index.Index64, (starts, starts + lengths))
            return ak.to_numpy(ak.flatten(ak.contents.ListArray(*bounds, cells)))

        return {"flatten": route}

    def take_sequences(self, values: Tensor, batch: Segments, ids: Tensor) -> Routes:
        lists, wanted = _lists(values, batch), ids.long().numpy()
        return {"index, flatten": lambda: ak.to_numpy(ak.flatten(lists[wanted]))}

    def segment_sum(self, values: Tensor, batch: Segments) -> Routes:
        if values.ndim > 1 and not batch.lengths.all():  # an empty list would sum to no row
            return {}
        lists = _lists(values, batch)
        return {"sum": lambda: ak.to_numpy(ak.sum(lists, axis=1))}

    def segment_softmax(self, values: Tensor, batch: Segments) -> Routes:
        if values.ndim > 1:  # it has only the last axis
            return {}
        lists, dtype = _lists(values, batch), values.numpy().dtype
        return {
            "softmax": lambda: np.asarray(
                ak.to_numpy(ak.flatten(ak.softmax(lists, axis=-1))), dtype
            )
        }
