"""The operands that are more than a tensor, and index arithmetic that suits any array library."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch


class Segments:
    """Sequences, or a matrix's rows, and what a peer may know of them beforehand. All is int32."""

    def __init__(self, offsets: torch.Tensor) -> None:
        self.offsets = offsets.int()
        self.lengths = self.offsets.diff()
        self.count = len(self.lengths)
        self.total = int(offsets[-1])
        self.longest = int(self.lengths.max())

    @cached_property
    def row_ids(self) -> torch.Tensor:
        return torch.repeat_interleave(self.lengths, output_size=self.total)

    def total_of(self, ids: torch.Tensor) -> int:
        return int(self.lengths[ids].sum())

    @property
    def are_even(self) -> bool:
        """Whether padding them to one length costs a compiler less than a scatter may."""
        return self.count * self.longest <= 4 * self.total

    def padded(self, values: torch.Tensor) -> torch.Tensor:
        """A vector with an element a step, as [count, longest]."""
        padded = values.new_zeros(self.count, self.longest)
        padded[torch.arange(self.longest, device=values.device) < self.lengths[:, None]] = values
        return padded


@dataclass(frozen=True)
class Layout:
    """Where the steps of a padded batch lie."""

    longest: int
    side: str = "right"
    layout: str = "batch"

    @property
    def is_jagged(self) -> bool:
        """The only layout that the jagged ops of PyTorch and FBGEMM know."""
        return (self.side, self.layout) == ("right", "batch")

    def places(self, offsets: Any, columns: Any) -> tuple[Any, Any]:
        """For each padded cell, its step's place, and whether it has one. `columns` counts to
        `longest`."""
        starts, ends = offsets[:-1, None], offsets[1:, None]
        places = (starts if self.side == "right" else ends - self.longest) + columns
        real = (places >= starts) & (places < ends)
        return (places, real) if self.layout == "batch" else (places.T, real.T)

    def cells(self, offsets: Any, rows: Any, places: Any) -> tuple[Any, Any]:
        """The padded cell of each step, given its sequence and its place."""
        columns = places - (offsets if self.side == "right" else offsets[1:] - self.longest)[rows]
        return (rows, columns) if self.layout == "batch" else (columns, rows)


class Csr:
    """Its parts are copies, since torch.compile cannot take a view of a sparse tensor."""

    def __init__(self, matrix: torch.Tensor) -> None:
        self.shape = tuple(matrix.shape)
        self.rows = Segments(matrix.crow_indices().clone())
        self.cols = matrix.col_indices().int().clone()
        self.values = matrix.values().clone()


@dataclass(frozen=True)
class Search:
    """A beam search down a full binary tree in heap order, from the layer `first` to `depth`."""

    first: int
    depth: int
    beam: int
    k: int


def per_step(flags: Any, values: Any) -> Any:
    """Adds the axes with which one element a step broadcasts over the steps of `values`."""
    return flags.reshape(*flags.shape, *(1 for _ in values.shape[1:]))
