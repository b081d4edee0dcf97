"""Times loading and saving files beside the peers, and prints a Markdown table."""

import argparse
import fnmatch
import importlib
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.commands import ROOT, lua_environment
from bench.files.case import Case, Route

HERE = Path(__file__).resolve().parent
COLUMNS = ["row", "ours (CPU), s", "peer", "its time (CPU), s", "ratio", "target", "peak / result"]


@dataclass(frozen=True, order=True)
class Run:
    wall: float
    cpu: float
    peak: float
    result: float
    check: float

    def times(self) -> str:
        return f"{self.wall:.3f} ({self.cpu:.3f})"


def all_cases() -> list[Case]:
    modules = sorted(file.stem for file in HERE.glob("rows_*.py"))
    return [c for name in modules for c in importlib.import_module(f"bench.files.{name}").CASES]


def run_once(route: Route, path: Path, library: Path | None) -> Run:
    """In a process of its own, for its peak memory. Without a library it is a peer's."""
    runner = ["luajit", HERE / "once.lua"] if library else [sys.executable, "-I", HERE / "once.py"]
    out = path.with_name(f"saved-{path.name}")
    command = [*map(str, [*runner, path, out]), route.setup, route.call, route.check]
    environment = lua_environment(library) if library else None
    printed = subprocess.check_output(command, env=environment, text=True)
    out.unlink(missing_ok=True)
    return Run(*map(float, printed.splitlines()[-1].split()))


def measure(case: Case, folder: Path, library: Path, runs: int) -> list[str]:
    path = folder / case.file
    if not path.exists():
        case.write(path)
    own_runs, peer_runs = [], []
    for _ in range(runs):
        own_runs.append(run_once(case.ours, path, library))
        peer_runs += [(run_once(route, path, None), name) for name, route in case.peers.items()]
    ours, (best, best_name) = min(own_runs), min(peer_runs)
    for run, name in peer_runs:
        if not math.isclose(run.check, ours.check, rel_tol=1e-9):
            sys.exit(f"{case.name}: our check gives {ours.check}, but {name}'s {run.check}")
    ratio = best.wall / ours.wall
    target = f"{case.target:g}" + ("" if ratio >= case.target else ", missed")
    memory = f"{ours.peak / ours.result:.2f}" if ours.result > 0 else f"{ours.peak / 2**20:.0f} MiB"
    return [case.name, ours.times(), best_name, best.times(), f"{ratio:.2f}", target, memory]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.files", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="rows to run, such as 'csv-*'")
    parser.add_argument("--library", type=Path, default=ROOT / "build", help="the build's folder")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs")
    parser.add_argument("--runs", type=int, default=3, help="of each route; the fastest counts")
    options = parser.parse_args()
    cases = [c for c in all_cases() if any(fnmatch.fnmatch(c.name, p) for p in options.patterns)]
    if not cases:
        parser.error(f"no row matches; the rows are {', '.join(c.name for c in all_cases())}")

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.inputs or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
        for case in cases:
            cells = measure(case, folder, options.library.resolve(), options.runs)
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
