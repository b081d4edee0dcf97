"""Hands the arrays of each library to Lua, as one value each."""

import sys
from typing import Any

import numpy as np

from tensorops import _capsules
from tensorops._state import LuaError, State
from tensorops._streams import Streams

_DLPACK_VERSION = (1, 0)
_DLPACK_GPUS = (2, 13)  # CUDA's own memory, and its managed memory
# A Lua call takes no more than about twice as many arguments.
_SCALARS_AT_ONCE = 4000


class RefusalError(Exception):
    """An argument cannot be sent. The caller adds which."""


class UnsupportedError(RefusalError):
    """The same, because of its type."""


class Borrower:
    def __init__(self, state: State, streams: Streams) -> None:
        self.scalars: list[object] = []
        self._state = state
        self.streams = streams

    def send_scalars(self, keep_few: bool = False) -> None:
        if keep_few and len(self.scalars) <= _SCALARS_AT_ONCE:
            return
        for start in range(0, len(self.scalars), _SCALARS_AT_ONCE):
            self._state.ask("add_scalars", *self.scalars[start : start + _SCALARS_AT_ONCE])
        self.scalars.clear()

    def _capsule(self, capsule: object, name: bytes) -> None:
        address = _capsules.address(capsule, name)
        # Renamed first, so that an interrupt can leak the tensor but not free it twice.
        _capsules.rename(capsule, _capsules.USED[name])
        try:
            self._state.ask("add_tensor", address, name is _capsules.VERSIONED)
        except LuaError:
            _capsules.rename(capsule, name)
            raise

    def dlpack(self, x: Any) -> None:
        device_type, device = x.__dlpack_device__()
        stream = self.streams.for_producer(device) if device_type in _DLPACK_GPUS else None
        try:
            capsule = x.__dlpack__(stream=stream, max_version=_DLPACK_VERSION)
        except TypeError:  # the protocol's way to find a producer that has no versions
            capsule = x.__dlpack__(stream=stream)
        is_versioned = _capsules.name(capsule) == _capsules.VERSIONED
        self._state.loans.note_unknown()
        self._capsule(capsule, _capsules.VERSIONED if is_versioned else _capsules.LEGACY)

    def arrow(self, x: Any) -> None:
        self._note_arrow(x)
        try:
            if hasattr(x, "__arrow_c_array__"):
                capsules, names = x.__arrow_c_array__(), [b"arrow_schema", b"arrow_array"]
            else:
                capsules, names = [x.__arrow_c_stream__()], [b"arrow_array_stream"]
        except (TypeError, ValueError) as error:  # pandas converts its columns here
            raise RefusalError("; ".join(map(str, error.args))) from None
        self._state.ask("add_arrow", *map(_capsules.address, capsules, names))

    def _note_arrow(self, x: Any) -> None:
        pa = sys.modules.get("pyarrow")
        if pa and isinstance(x, pa.Array):
            for buffer in x.buffers():
                if buffer is not None:
                    self._state.loans.note(buffer.address, buffer.size)
            if isinstance(x, pa.DictionaryArray):
                self._note_arrow(x.dictionary)
        elif pa and isinstance(x, pa.ChunkedArray | pa.Table | pa.RecordBatch):
            for part in x.chunks if isinstance(x, pa.ChunkedArray) else x.columns:
                self._note_arrow(part)
        else:
            self._state.loans.note_unknown()

    def numpy(self, x: Any) -> None:
        if type(x) is not np.ndarray and np.ma.is_masked(x):
            raise RefusalError("some elements are masked; fill or drop them")
        dtype = x.dtype
        if dtype.kind not in "biufc" or dtype.char in "gG":
            self._numpy_others(x)
            return
        try:
            capsule = x.__dlpack__(max_version=_DLPACK_VERSION)
        except BufferError:  # DLPack has no byte order, and no strides of part of an element
            is_writeable = x.flags.writeable
            x = np.array(x, dtype.newbyteorder("="), order="C")
            x.flags.writeable = is_writeable
            capsule = x.__dlpack__(max_version=_DLPACK_VERSION)
        self._note_numpy(x)
        self._capsule(capsule, _capsules.VERSIONED)

    def _note_numpy(self, x: Any) -> None:
        while isinstance(owner := x.base, np.ndarray):
            x = owner
        if owner is None:
            self._state.loans.note(id(x), x.nbytes)
        elif hasattr(owner, "untyped_storage"):
            self._note_torch(owner)
        elif hasattr(owner, "__arrow_c_array__"):
            self._note_arrow(owner)
        else:
            self._state.loans.note(id(owner), getattr(owner, "nbytes", x.nbytes))

    def _numpy_others(self, x: Any) -> None:
        if x.dtype.kind in "mM":
            if np.isnat(x).any():
                raise RefusalError("some elements are NaT; fill or drop the nulls")
            self.numpy(x.view(np.dtype(np.int64).newbyteorder(x.dtype.byteorder)))
        elif x.dtype.kind not in "OSTU":
            raise UnsupportedError(f"tensorops has no dtype for NumPy's {x.dtype}")
        elif x.ndim != 1:
            raise RefusalError(f"an array of strings or of arrays must have 1 axis, got {x.ndim}")
        else:
            self._objects(x.tolist())

    def _objects(self, items: list[Any]) -> None:
        is_ragged = bool(items) and isinstance(items[0], np.ndarray)
        for row, item in enumerate(items):
            if item is None:
                raise RefusalError(f"row {row} is null; fill or drop the nulls")
            if not isinstance(item, np.ndarray if is_ragged else str | bytes):
                raise UnsupportedError(
                    f"an array of objects must hold only strings or only arrays, "
                    f"but row {row} is of type {type(item).__name__}"
                )
        if is_ragged:
            self._sequences(items)
            return
        self.scalars += [item.encode() if isinstance(item, str) else item for item in items]
        self.send_scalars()
        self._state.ask("join_strings", len(items))

    def _sequences(self, rows: list[Any]) -> None:
        try:
            offsets = np.cumsum([0, *map(len, rows)])
            # An empty row often has NumPy's default dtype, which must not count.
            filled = [row for row in rows if len(row)] or rows[:1]
            values = np.concatenate(filled)
        except (TypeError, ValueError) as error:
            raise RefusalError(f"its rows cannot be joined: {error}") from None
        # Joining drops masks, and would round large integers that meet floats.
        for position, row in enumerate(rows):
            if type(row) is not np.ndarray and np.ma.is_masked(row):
                raise RefusalError(f"row {position} has masked elements; fill or drop them")
            if len(row) and row.dtype.kind in "iu" and values.dtype.kind in "fc":
                raise RefusalError(
                    f"row {position} is {row.dtype}, but the others would make it {values.dtype}; "
                    f"give them all one dtype"
                )
        if values.dtype.kind in "OSTU":
            raise UnsupportedError("its rows must be arrays of numbers; pass deeper lists as Arrow")
        self.numpy(values)
        self.numpy(offsets)
        self._state.ask("join_ragged")

    def scipy(self, s: Any) -> None:
        is_csr = s.format == "csr" and s.ndim == 2
        if is_csr:
            parts = [s.indptr, s.indices[: s.nnz], s.data[: s.nnz]]
        else:
            s = s.tocoo()
            parts = [np.stack(s.coords), s.data]
        for part in parts:
            self.numpy(part)
        self._state.ask("join_sparse", is_csr, *map(int, s.shape))

    def torch(self, x: Any) -> None:
        torch = sys.modules["torch"]
        if x.requires_grad and torch.is_grad_enabled():
            raise RefusalError("it requires grad, which a script would lose; pass its .detach()")
        if x.is_nested:
            self._torch_nested(x)
        elif x.layout is not torch.strided:
            self._torch_sparse(x)
        elif x.is_quantized or not (x.is_cpu or x.is_cuda):
            raise UnsupportedError(f"tensorops has no tensors of {x.dtype} on {x.device}")
        else:
            if x.is_conj() or x.is_neg():
                x = x.resolve_conj().resolve_neg()
                self.streams.note_torch_work()
            if x.is_cuda:
                self.streams.follow_torch(x.get_device())
            self._note_torch(x)
            # `__dlpack__` does the same in Python, at several times the cost.
            self._capsule(torch.utils.dlpack.to_dlpack(x), _capsules.LEGACY)

    def _note_torch(self, x: Any) -> None:
        block = x.untyped_storage()
        self._state.loans.note(block.data_ptr(), block.nbytes())

    def _torch_nested(self, x: Any) -> None:
        torch = sys.modules["torch"]
        if x.layout is not torch.jagged or isinstance(x.size(1), int):
            raise UnsupportedError("a nested tensor must have layout=torch.jagged, along axis 1")
        if x.lengths() is not None:
            x = x.contiguous()
        offsets = x.offsets()
        first, last = int(offsets[0]), int(offsets[-1])
        self._torch_parts([x.values()[first:last], offsets - first if first else offsets])
        self._state.ask("join_ragged")

    def _torch_sparse(self, s: Any) -> None:
        torch = sys.modules["torch"]
        is_csr = s.layout is torch.sparse_csr and s.dense_dim() == 0 and s.ndim <= 3
        if is_csr:
            parts = [s.crow_indices(), s.col_indices().flatten(), s.values().flatten()]
        else:
            s = s.to_sparse_coo()
            parts = [s._indices(), s._values()]  # the public ones refuse entries in no order
        self._torch_parts(parts)
        self._state.ask("join_sparse", is_csr, *s.shape)

    def _torch_parts(self, parts: list[Any]) -> None:
        self.streams.note_torch_work()
        for part in parts:
            self.torch(part)
