"""Sends a call's arguments to Lua, in the form that lua/tensorops/bridge/arguments.lua reads."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tensorops._borrower import Borrower, RefusalError, UnsupportedError
from tensorops._state import LuaError

_DEEPEST = 100
_LARGEST_EXACT = 2**53


class Arguments:
    """Writes a tag for each container and scalar, and has the borrower send the rest."""

    def __init__(self, borrower: Borrower) -> None:
        self.tags = bytearray()
        self._borrower = borrower
        self._scalars = borrower.scalars
        self._path: list[Any] = []

    def add_all(self, arguments: Sequence[object]) -> None:
        try:
            self._list(arguments)
        except (LuaError, RefusalError, UnicodeEncodeError) as error:
            position, *keys = self._path[:10]
            place = f"argument {position + 1}" + "".join(f"[{key!r}]" for key in keys)
            kind = TypeError if isinstance(error, UnsupportedError) else ValueError
            raise kind(f"{place}: {error}") from None

    def _add(self, tag: bytes, *scalars: object) -> None:
        self.tags += tag
        self._scalars += scalars

    def _enter(self, tag: bytes, count: int) -> None:
        if len(self._path) >= _DEEPEST:
            raise RefusalError(f"it holds itself, or containers over {_DEEPEST} deep")
        self._path.append(None)
        self.tags += tag
        self._scalars.append(count)

    def _list(self, items: Sequence[Any]) -> None:
        self._enter(b"l", len(items))
        for position, item in enumerate(items):
            self._path[-1] = position
            if item is None and len(self._path) > 1:
                raise RefusalError("a Lua list cannot hold None; fill or drop it")
            _adder(item.__class__)(self, item)
        self._path.pop()

    def _dict(self, fields: Mapping[object, Any]) -> None:
        self._enter(b"d", len(fields))
        for key, item in fields.items():
            self._path[-1] = key
            if isinstance(key, str):
                self._scalars.append(key.encode())
            elif isinstance(key, int | np.integer) and abs(int(key)) <= _LARGEST_EXACT:
                self._scalars.append(int(key))
            else:
                raise UnsupportedError("a key must be a str, or an int up to 2**53")
            _adder(item.__class__)(self, item)
        self._path.pop()

    def _mapping(self, fields: Mapping[object, Any]) -> None:
        computed = dict(fields)  # a lazy mapping may do that on a GPU
        self._borrower.streams.note_torch_work()
        self._dict(computed)

    def _integer(self, given: Any) -> None:
        number = int(given)
        if abs(number) <= _LARGEST_EXACT:
            self._add(b"s", number)
        elif -(2**63) <= number < 2**63:
            self._add(b"i", *divmod(number, 2**32))
        else:
            raise RefusalError("the integer does not fit int64")

    def _time(self, time: Any) -> None:
        if np.isnat(time):
            raise RefusalError("it is NaT; fill or drop the nulls")
        self._integer(time.astype(np.int64))


_Adder = Callable[[Arguments, Any], None]

_PLAIN: list[tuple[Any, _Adder]] = [
    (type(None), lambda self, _: self._add(b"n")),
    (bool | np.bool_, lambda self, flag: self._add(b"s", bool(flag))),
    (np.datetime64 | np.timedelta64, Arguments._time),
    (int | np.integer, Arguments._integer),
    (float | np.floating, lambda self, number: self._add(b"s", float(number))),
    (complex | np.complexfloating, lambda self, z: self._add(b"c", float(z.real), float(z.imag))),
    (str, lambda self, text: self._add(b"s", text.encode())),
    (bytes, lambda self, text: self._add(b"s", bytes(text))),
    (os.PathLike, lambda self, path: self._add(b"s", os.fsencode(path))),
    (list | tuple, Arguments._list),
    (dict, Arguments._dict),
    (Mapping, Arguments._mapping),
]


def _borrowing_method(kind: type) -> Callable[[Borrower, Any], None]:
    # A library that has not been imported cannot have made the value.
    torch, sparse = sys.modules.get("torch"), sys.modules.get("scipy.sparse")
    if issubclass(kind, np.ndarray):
        return Borrower.numpy
    if torch and issubclass(kind, torch.Tensor):
        return Borrower.torch
    if sparse and issubclass(kind, (sparse.sparray, sparse.spmatrix)):
        return Borrower.scipy
    if hasattr(kind, "__arrow_c_array__") or hasattr(kind, "__arrow_c_stream__"):
        return Borrower.arrow
    if hasattr(kind, "__dlpack__"):
        return Borrower.dlpack
    raise UnsupportedError(f"a script cannot take a value of type {kind.__name__}")


@lru_cache(maxsize=256)
def _adder(kind: type) -> _Adder:
    # SciPy's dok_array is a dict too.
    if not kind.__module__.startswith("scipy.sparse"):
        for kinds, adder in _PLAIN:
            if issubclass(kind, kinds):
                return adder
    borrow = _borrowing_method(kind)

    def add(self: Arguments, value: object) -> None:
        borrow(self._borrower, value)
        self.tags += b"v"

    return add
