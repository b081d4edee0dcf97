"""A Lua script as a Python function."""

import functools
import itertools
import os
import sys
import uuid
import weakref
from pathlib import Path
from typing import Any, Literal

from tensorops import _results
from tensorops._arguments import Arguments
from tensorops._borrower import Borrower
from tensorops._state import State, process
from tensorops._streams import Streams

_ids = itertools.count()
# The ids of scripts that are gone. A finalizer can run anywhere, so it must not enter Lua.
_dropped: list[int] = []


class _Script:
    """A script's text, and the id under which this process loads it. `origin` marks its copies."""

    def __init__(self, name: str, source: bytes, origin: uuid.UUID) -> None:
        self.name, self.source, self.origin = name, source, origin
        self.id = next(_ids)
        weakref.finalize(self, _dropped.append, self.id)

    def __reduce__(self) -> tuple[object, ...]:
        return _shared_copy, (self.name, self.source, self.origin)


@functools.lru_cache(maxsize=16)
def _shared_copy(name: str, source: bytes, origin: uuid.UUID) -> _Script:
    """Ray unpickles a Transform for each task and then drops it, yet its script must run once."""
    return _Script(name, source, origin)


class Transform:
    """Wraps a script that returns a function, and converts that function's arguments and results.

    The script is read now, and run at the first call in each process. `output` names the library
    whose arrays come back.
    """

    __module__ = "tensorops"

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        source: str | None = None,
        output: Literal["numpy", "torch", "arrow"] = "numpy",
    ) -> None:
        if output not in _results.BY_OUTPUT:
            raise ValueError(f'output must be "numpy", "torch" or "arrow", got {output!r}')
        if path is not None and source is None:
            name, text = os.fsdecode(path), Path(path).read_bytes()
        elif path is None and isinstance(source, str):
            name, text = "source", source.encode()
        else:
            raise TypeError("give either the path of a script, or its text as source=")
        self._script, self._output = _Script(name, text, uuid.uuid4()), output
        self.__name__ = Path(name).stem  # Ray's map_groups wants what a function has.

    def __repr__(self) -> str:
        return f"<tensorops.Transform of {self._script.name}, output={self._output!r}>"

    def __call__(self, *arguments: object) -> Any:
        """Calls the script's function. Several results come as a tuple, and none as None."""
        torch = sys.modules.get("torch")
        if torch and torch.compiler.is_compiling():  # it would trace our dealings in addresses
            return torch.compiler.disable(self._take_turn)(arguments)
        return self._take_turn(arguments)

    def _take_turn(self, arguments: tuple[object, ...]) -> Any:
        with process.lock:
            if process.is_in_call:
                raise RuntimeError("a Transform cannot be called while this thread is inside one")
            if process.state is None:
                process.state = State()
            try:
                process.is_in_call = True
                results = self._call(process.state, arguments)
            finally:
                process.is_in_call = False
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def _call(self, state: State, arguments: tuple[object, ...]) -> Any:
        script = self._script
        streams = Streams(state, state.scripts.get(script.id, set()))
        if state.is_unfinished:  # an interrupt fell within the last call's clean-up
            state.finish()
        try:
            state.is_unfinished = True
            _forget_dropped(state)
            if script.id not in state.scripts:
                state.seed_worker()
                state.ask("load", script.id, script.source, os.fsencode(script.name))
                state.scripts[script.id] = streams.gpus
            streams.start()
            borrower = Borrower(state, streams)
            sent = Arguments(borrower)
            sent.add_all(arguments)
            borrower.send_scalars(keep_few=True)
            output, tags = self._output.encode(), bytes(sent.tags)
            reply = state.ask("run", script.id, output, len(arguments), tags, *borrower.scalars)
            return _results.BY_OUTPUT[self._output](state, streams, reply).read()
        finally:
            try:
                streams.finish()
            finally:
                state.finish()
                streams.restore_device()


def _forget_dropped(state: State) -> None:
    while _dropped:
        script = _dropped.pop()
        if state.scripts.pop(script, None) is not None:
            state.ask("forget", script)
            state.loans.note_unknown()  # it may have kept its arguments
