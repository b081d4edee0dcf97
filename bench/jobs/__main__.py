"""Times each script against the same job in Python, from process start to exit, on the real data
and on a larger input. Prints a Markdown table."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.commands import (
    ROOT,
    judged,
    lua_environment,
    matching,
    new_parser,
    print_headings,
    print_row,
)
from bench.jobs.compare import Output, alike, same_files, same_text
from bench.jobs.enlarge import more_trees, more_users, more_vertices

REAL_TARGET, LARGE_TARGET = 5, 2
REAL_RUNS, LARGE_RUNS = 5, 2
RATINGS, TREES = "sequences/ml-latest-small_ratings.csv", "trees/sst_train.txt"


@dataclass(frozen=True)
class Job:
    file: str
    enlarge: Callable[[Path, Path, int], None]
    compare: Callable[[Output, Output], None]
    arguments: Sequence[str] = ()
    """After the file. {out} is the program's folder, {ours} the script's, and {data} the data's."""
    python_arguments: Sequence[str] = ()
    """After those."""


LIKE_RECALLS = partial(alike, figures={r"beam \d+ +(\S+)": 0.1})
LIKE_TRAINING = partial(alike, figures={r"loss (\S+),": 0.05, r"accuracy (\S+)%": 5})
JOBS = {
    "histories": Job(RATINGS, more_users, same_files, ["{out}"]),
    "pagerank": Job("sparse/p2p-Gnutella25.txt", more_vertices, same_text),
    "treebank": Job(TREES, more_trees, same_files, ["{out}"], ["{ours}/embeddings.npy"]),
    "retrieve": Job(RATINGS, more_users, LIKE_RECALLS),
    "sentiment": Job(TREES, more_trees, LIKE_TRAINING, ["{data}/trees/sst_dev.txt"]),
}


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    environment: dict[str, str]

    def run(self, words: Sequence[str], side: str) -> tuple[float, Output]:
        folder = self.scratch / side
        shutil.rmtree(folder, ignore_errors=True)
        paths = {"{out}": folder, "{ours}": self.scratch / "ours", "{data}": self.data}
        for mark, path in paths.items():
            words = [word.replace(mark, str(path)) for word in words]
        start = time.perf_counter()
        printed = subprocess.check_output(words, env=self.environment, cwd=ROOT, text=True)
        return time.perf_counter() - start, Output(printed, folder)

    def race(self, name: str, file: Path, runs: int) -> tuple[float, float]:
        """The two take turns, and the fastest run of each counts."""
        job = JOBS[name]
        script = ["bin/tensorops", f"scripts/{name}.lua", str(file), *job.arguments]
        python = [sys.executable, "-m", f"bench.jobs.python.{name}", *script[2:]]
        python += job.python_arguments
        turns = [(self.run(script, "ours"), self.run(python, "python")) for _ in range(runs)]
        ours, theirs = zip(*turns, strict=True)
        job.compare(ours[-1][1], theirs[-1][1])
        return min(seconds for seconds, _ in ours), min(seconds for seconds, _ in theirs)

    def report(self, name: str, label: str, file: Path, runs: int, target: float) -> bool:
        labels = [name, f"{label}, {file.stat().st_size / 1e6:.1f} MB"]
        try:
            ours, theirs = self.race(name, file, runs)
        except (AssertionError, subprocess.CalledProcessError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            print_row([*labels, "failed"])
            return False
        ratio = judged(f"{theirs / ours:.1f}×", theirs / ours >= target)
        print_row([*labels, f"{ours:.3f}", f"{theirs:.3f}", ratio, f"{target}×"])
        return True


def main() -> int:
    parser = new_parser("jobs", __doc__)
    parser.add_argument(
        "--times", type=int, default=100, help="the large inputs' size over the real ones'"
    )
    options = parser.parse_args()
    names = matching(parser, options.patterns, list(JOBS))
    data = Path(os.environ.get("TENSOROPS_DATA", "")).resolve()
    for name in names:
        if not (data / JOBS[name].file).is_file():
            parser.error(f"TENSOROPS_DATA must name a folder that holds {JOBS[name].file}")

    print_headings(["script", "input"], ["ours, s", "Python, s", "ratio", "target"])
    agreed = True
    with tempfile.TemporaryDirectory(prefix="tensorops-bench-") as folder:
        bench = Bench(data, Path(folder), lua_environment(options.library))
        for name in names:
            job = JOBS[name]
            real, times = data / job.file, options.times
            large = bench.scratch / real.name
            agreed &= bench.report(name, "real", real, REAL_RUNS, REAL_TARGET)
            job.enlarge(real, large, times)
            agreed &= bench.report(name, f"{times} times", large, LARGE_RUNS, LARGE_TARGET)
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main())
