"""What a row of the file benchmark is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Route:
    """Code in Lua or in Python. `path` is the input file, and `out` a name to save to."""

    call: str  # an expression, which is timed
    setup: str = ""  # statements, which are not
    check: str = ""  # an expression over `result`, giving a number that all routes must share


@dataclass(frozen=True)
class Case:
    name: str
    file: str  # rows that name the same file share it
    write: Callable[[Path], None]
    ours: Route
    peers: dict[str, Route]
    target: float = 1  # the least ratio of the best peer's time to ours
