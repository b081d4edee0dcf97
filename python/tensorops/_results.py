"""Builds a call's results from what lua/tensorops/bridge/results.lua says of them."""

import ctypes
from collections.abc import Callable
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from tensorops import _capsules
from tensorops._state import LuaError, State
from tensorops._streams import Streams

_CPU = -1


class Results:
    """Reads the containers and scalars. A subclass makes the arrays of its library."""

    def __init__(self, state: State, streams: Streams, reply: tuple[Any, ...]) -> None:
        self._state = state
        self._streams = streams
        _, tags, count, *scalars = reply
        while len(scalars) < count:
            scalars += state.ask("scalars_from", len(scalars) + 1)[1:]
        self._next_tag = iter(tags.decode()).__next__
        self._next = iter(scalars).__next__

    def read(self) -> Any:
        return getattr(self, self._READERS[self._next_tag()])()

    def _scalar(self) -> object:
        scalar = self._next()
        if not isinstance(scalar, bytes):
            return scalar
        try:
            return scalar.decode()
        except UnicodeDecodeError:
            return scalar

    def _none(self) -> None:
        return None

    def _integer(self) -> int:
        return int(self._next())

    def _complex(self) -> complex:
        return complex(self._next(), self._next())

    def _list(self) -> list[Any]:
        return [self.read() for _ in range(self._next())]

    def _dict(self) -> Any:
        return {self._scalar(): self.read() for _ in range(self._next())}

    def _strings(self) -> Any:
        return [self._next().decode() for _ in range(self._next())]

    _READERS: ClassVar = {
        "s": "_scalar",
        "n": "_none",
        "i": "_integer",
        "c": "_complex",
        "l": "_list",
        "d": "_dict",
        "w": "_strings",
        "t": "_tensor",
        "r": "_ragged",
        "x": "_csr",
        "o": "_coo",
        "a": "_column",
    }


class _Offer:
    """A capsule, as np.from_dlpack wants to be given one."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __dlpack__(self, **_: object) -> Any:
        return self._capsule


def _object_array(items: list[Any]) -> Any:
    return np.fromiter(items, object, len(items))


class _NumpyResults(Results):
    def _tensor(self) -> Any:
        number, _ = self._next(), self._next()
        address = self._state.ask("to_dlpack", number, True)[1]
        return np.from_dlpack(_Offer(_capsules.new(address, _capsules.VERSIONED, None)))

    def _strings(self) -> Any:
        return _object_array(super()._strings())

    def _ragged(self) -> Any:
        levels, rows = self.read(), self.read()
        for _ in range(levels):
            rows = _object_array(
                [rows[start:stop] for start, stop in pairwise(self.read().tolist())]
            )
        return rows

    def _csr(self) -> Any:
        from scipy.sparse import csr_array

        shape, values, (crows, cols) = self.read(), self.read(), self.read()
        return csr_array((values, cols, crows), shape=tuple(shape))

    def _coo(self) -> Any:
        from scipy.sparse import coo_array

        shape, values, indices = self.read(), self.read(), self.read()
        return coo_array((values, tuple(indices)), shape=tuple(shape))


class _TorchResults(Results):
    def __init__(self, state: State, streams: Streams, reply: tuple[Any, ...]) -> None:
        import torch

        super().__init__(state, streams, reply)
        self._torch = torch

    def _tensor(self) -> Any:
        number, device = self._next(), self._next()
        if device != _CPU:
            self._torch.cuda.init()
            self._streams.gpus.add(device)
        # PyTorch has no read-only tensors, and the legacy form copies what must not be written.
        address = self._state.ask("to_dlpack", number, False)[1]
        return self._torch.from_dlpack(_capsules.new(address, _capsules.LEGACY, None))

    def _parts(self, count: int) -> list[Any]:
        """Reads results on which PyTorch will work before the call has finished."""
        parts = [self.read() for _ in range(count)]
        self._streams.precede_torch()
        return parts

    def _ragged(self) -> Any:
        longest, values, offsets = self._parts(3)
        # Unless it is told the longest, PyTorch pads each sequence to the length of them all.
        return self._torch.nested.nested_tensor_from_jagged(
            values, offsets.long(), max_seqlen=longest
        )

    def _csr(self) -> Any:
        shape, values, (crows, cols) = self._parts(3)
        if len(shape) == 3:
            by_batch = (shape[0], len(values) // max(shape[0], 1))
            cols, values = cols.view(by_batch), values.view(by_batch)
        return self._torch.sparse_csr_tensor(
            crows, cols, values, shape, device=values.device, check_invariants=False
        )

    def _coo(self) -> Any:
        shape, values, indices = self._parts(3)
        return self._torch.sparse_coo_tensor(
            indices.long(),
            values,
            shape,
            device=values.device,
            check_invariants=False,
            is_coalesced=True,
        )


class _ArrowColumn:
    """Room for an ArrowSchema and an ArrowArray, which pyarrow moves out."""

    def __init__(self) -> None:
        self._room = (ctypes.c_int64 * 9)(), (ctypes.c_int64 * 10)()
        self.schema, self.array = map(ctypes.addressof, self._room)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return (
            _capsules.new(self.schema, b"arrow_schema", None),
            _capsules.new(self.array, b"arrow_array", None),
        )


class _ArrowResults(Results):
    def __init__(self, state: State, streams: Streams, reply: tuple[Any, ...]) -> None:
        import pyarrow

        super().__init__(state, streams, reply)
        self._pa = pyarrow

    def _column(self) -> Any:
        column = _ArrowColumn()
        self._state.ask("to_arrow", self._next(), column.schema, column.array)
        return self._pa.array(column)

    def _dict(self) -> Any:
        fields = super()._dict()
        if not all(isinstance(k, str) and isinstance(v, self._pa.Array) for k, v in fields.items()):
            return fields
        if len(set(map(len, fields.values()))) > 1:
            rows = ", ".join(f"{name!r} has {len(column)}" for name, column in fields.items())
            raise LuaError(f"the columns of a table must have equally many rows, but {rows}")
        return self._pa.Table.from_arrays(list(fields.values()), list(fields))


BY_OUTPUT: dict[str, Callable[[State, Streams, tuple[Any, ...]], Results]] = {
    "numpy": _NumpyResults,
    "torch": _TorchResults,
    "arrow": _ArrowResults,
}
