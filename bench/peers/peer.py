"""What a peer is asked for."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from bench.peers.operands import Csr, Layout, Search, Segments
from bench.workload import Case, Routes

Formula = Callable[..., Any]
"""Takes a module, such as torch or numpy, and then that module's arrays."""


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


class Peer:
    """A peer overrides each op that it can express. An op takes PyTorch's tensors, converts them
    off the clock, and gives its routes by name. A route gives what `check.outputs` can read."""

    name: str
    version: str

    def __init__(self, device: str) -> None:
        self.seconds = 0.0
        """What it has cost the run, compiling included."""

    def routes(self, case: Case) -> Routes:
        routes = case.peer_routes(self)
        return {f"{self.name} {name}".strip(): route for name, route in routes.items()}

    def wait(self, result: object) -> None:
        """Returns once the result is ready, if a wait for the device does not ensure that."""

    def release(self) -> None:
        """Lets go of what it kept for a case."""

    def to_device(self, x: Tensor) -> Routes:
        return {}

    def concat(self, parts: Sequence[Tensor], axis: int) -> Routes:
        return {}

    def split(self, x: Tensor, sizes: Sequence[int], axis: int) -> Routes:
        return {}

    def take_rows(self, x: Tensor, ids: Tensor) -> Routes:
        return {}

    def map(self, formula: Formula, operands: Sequence[Tensor]) -> Routes:
        return {}

    def matmul(self, a: Tensor, b: Tensor) -> Routes:
        return {}

    def along_axis(self, op: str, x: Tensor, axis: int) -> Routes:
        """The op is sum, max, argmax, softmax or cumsum."""
        return {}

    def argsort(self, x: Tensor) -> Routes:
        return {}

    def topk(self, x: Tensor, k: int) -> Routes:
        return {}

    def group_by(self, keys: Tensor, values: Tensor, times: Tensor | None) -> Routes:
        """Gives the values in order, and the distinct keys."""
        return {}

    def pad(self, values: Tensor, batch: Segments, layout: Layout) -> Routes:
        return {}

    def unpad(self, padded: Tensor, batch: Segments, layout: Layout) -> Routes:
        return {}

    def take_sequences(self, values: Tensor, batch: Segments, ids: Tensor) -> Routes:
        return {}

    def segment_sum(self, values: Tensor, batch: Segments) -> Routes:
        return {}

    def segment_softmax(self, values: Tensor, batch: Segments) -> Routes:
        return {}

    def lookup(self, table: Tensor, ids: Tensor, bags: Segments, weights: Tensor | None) -> Routes:
        """Sums the table's rows that each bag names."""
        return {}

    def from_dense(self, x: Tensor, format: str) -> Routes:
        return {}

    def to_dense(self, matrix: Csr, format: str) -> Routes:
        """Starts from the matrix in that format."""
        return {}

    def edges_to_csr(self, edges: Sequence[Tensor], result: Csr) -> Routes:
        """The edges are rows, columns and values. Of the result, a peer may use the sizes."""
        return {}

    def coo_to_csr(self, matrix: Csr) -> Routes:
        return {}

    def csr_to_coo(self, matrix: Csr) -> Routes:
        return {}

    def transpose(self, matrix: Csr) -> Routes:
        return {}

    def take_matrix_rows(self, matrix: Csr, ids: Tensor) -> Routes:
        return {}

    def product(self, matrix: Csr, x: Tensor) -> Routes:
        return self.lookup(x, matrix.cols, matrix.rows, matrix.values)

    def sampled(self, matrix: Csr, a: Tensor, b: Tensor) -> Routes:
        return {}

    def tree_conv(self, patches: Csr, x: Tensor, weights: Tensor) -> Routes:
        """(patches @ x), with a row a node, @ weights."""
        return {}

    def add_along(self, x: Tensor, jumps: Sequence[tuple[Tensor, Tensor]]) -> Routes:
        """For each (targets, sources) in turn, adds those rows of x to these."""
        return {}

    def tdm_child(self, ids: Tensor, info: Tensor) -> Routes:
        return {}

    def tdm_search(self, vectors: Tensor, queries: Tensor, search: Search) -> Routes:
        return {}
