"""Times a process that loads tensorops and runs one op, and prints a Markdown table."""

import statistics
import subprocess
import sys
import time

from bench.commands import (
    ROOT,
    judged,
    lua_environment,
    matching,
    new_parser,
    print_headings,
    print_row,
)

TARGET_SECONDS = 0.020
LEAST_RUNS, SECONDS_A_ROW = 5, 2
FIRST_OP = "T.concat({ T.ones({ 4, 8 }), T.ones({ 4, 8 }) })"
REQUIRE = f'local T = require("tensorops") {FIRST_OP}'
LIST_LIBRARIES = 'io.write(io.open("/proc/self/maps"):read("*a"))'

COMMANDS = {
    "luajit": ["luajit", "-e", ""],
    "require": ["luajit", "-e", REQUIRE],
    "tensorops": [str(ROOT / "bin/tensorops"), "-e", f"local _ = {FIRST_OP}"],
    "numpy": [sys.executable, "-c", "import numpy as n; n.concatenate([n.ones((4, 8))] * 2)"],
    "pytorch": [sys.executable, "-c", "import torch as t; t.cat([t.ones(4, 8)] * 2)"],
}


def run_times(command: list[str], environment: dict[str, str]) -> list[float]:
    """Empty if a first, untimed run fails."""
    if subprocess.run(command, env=environment).returncode:
        return []
    times: list[float] = []
    while len(times) < LEAST_RUNS or sum(times) < SECONDS_A_ROW:
        start = time.perf_counter()
        subprocess.run(command, env=environment, check=True)
        times.append(time.perf_counter() - start)
    return times


def main() -> int:
    parser = new_parser("startup", __doc__)
    options = parser.parse_args()
    names = matching(parser, options.patterns, list(COMMANDS))
    environment = lua_environment(options.library)
    maps = subprocess.check_output(["luajit", "-e", f"{REQUIRE} {LIST_LIBRARIES}"], env=environment)
    has_cuda = b"libcuda" in maps or b"libtensorops_cuda" in maps

    print_headings(["process"], ["median, ms", "least, ms", "runs", "target, ms"])
    for name in names:
        times = run_times(COMMANDS[name], environment)
        if not times:
            print_row([name, "failed", "", "", ""])
            continue
        median = statistics.median(times)
        target = judged(f"{TARGET_SECONDS * 1e3:g}", median <= TARGET_SECONDS)
        figures = [f"{median * 1e3:.1f}", f"{min(times) * 1e3:.1f}", str(len(times))]
        print_row([name, *figures, target if name == "require" else ""])
    print(f"\nAfter the first op, CUDA is {'loaded' if has_cuda else 'not loaded'}.")
    return int(has_cuda)


if __name__ == "__main__":
    sys.exit(main())
