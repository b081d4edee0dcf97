"""What the benchmarks' commands share. It needs no peer."""

import argparse
import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def lua_environment(library: Path) -> dict[str, str]:
    """For a process that loads this checkout's Lua over that build."""
    return os.environ | {
        "LUA_PATH": f"{ROOT}/lua/?.lua;{ROOT}/lua/?/init.lua;{ROOT}/?.lua;;",
        "LUA_CPATH": f"{library.resolve()}/?.so",
    }


def new_parser(module: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python3 -m bench.{module}", description=description)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="the rows to run")
    parser.add_argument("--library", type=Path, default=ROOT / "build", help="the build's folder")
    return parser


def matching(
    parser: argparse.ArgumentParser, patterns: Sequence[str], names: Sequence[str]
) -> list[str]:
    """All the names, if there is no pattern."""
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            parser.error(f"no row matches {pattern}; the rows are {', '.join(names)}")
    return [name for name in names if any(fnmatchcase(name, p) for p in patterns or ["*"])]


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_headings(labels: Sequence[str], figures: Sequence[str]) -> None:
    print_row([*labels, *figures])
    print("|" + "---|" * len(labels) + "--:|" * len(figures))


def judged(figure: str, met: bool) -> str:
    return figure if met else f"{figure}, **missed**"
