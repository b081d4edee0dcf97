"""Measures the memory that ops take beyond their inputs and outputs, and how their time grows with
ten times the input. Prints a Markdown table."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench.commands import judged, lua_environment, matching, new_parser, print_headings, print_row

ONCE = ["luajit", str(Path(__file__).with_name("once.lua"))]
MIB = 1 << 20
ELEMENTS = {"cpu": 160_000_000, "cuda": 320_000_000}
SLACK_BYTES, SORT_FACTOR, MOST_GROWTH = 16 * MIB, 3, 13
HEADINGS = [
    *("inputs, MiB", "outputs", "budget", "extra", "extra resident"),
    *("a tenth, ms", "whole, ms", "growth"),
]


@dataclass(frozen=True)
class Figures:
    """In bytes and seconds. `peak` and `resident` count from just before the call."""

    inputs: float
    outputs: float
    peak: float
    resident: float
    small: float
    large: float

    def cells(self, kind: str, elements: int, device: str) -> list[str]:
        budget = SORT_FACTOR * self.inputs if kind == "sorts" else elements / 8 + SLACK_BYTES

        def extra(peak: float) -> str:
            return judged(f"{max(0, peak - self.outputs) / MIB:.1f}", peak - self.outputs <= budget)

        growth = self.large / self.small
        return [
            *(f"{size / MIB:.1f}" for size in (self.inputs, self.outputs, budget)),
            extra(self.peak),
            extra(self.resident) if device == "cpu" else "",
            *(f"{seconds * 1e3:.4g}" for seconds in (self.small, self.large)),
            judged(f"{growth:.1f}×", growth <= MOST_GROWTH),
        ]


def main() -> int:
    parser = new_parser("memory", __doc__)
    parser.add_argument("--device", choices=list(ELEMENTS), default="cpu")
    parser.add_argument("--elements", type=int, help=f"of the whole input, by default {ELEMENTS}")
    options = parser.parse_args()
    device, environment = options.device, lua_environment(options.library)
    elements = options.elements or ELEMENTS[device]
    listed = subprocess.check_output([*ONCE, "list"], env=environment, text=True)
    kinds = dict(line.split() for line in listed.splitlines())
    names, status = matching(parser, options.patterns, list(kinds)), 0

    print(f"On {device}, with {elements:,} elements.\n")
    print_headings(["op"], HEADINGS)
    with ExitStack() as stack:
        # Inputs made in the process would leave blocks for reuse, which hide its resident peak.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tensorops-bench-"))
        file = [f"{folder}/inputs.safetensors"] if device == "cpu" else []

        def start(command: str, name: str) -> subprocess.Popen[str]:
            words, pipe = [*ONCE, command, name, device, str(elements), *file], subprocess.PIPE
            process = subprocess.Popen(words, env=environment, stdin=pipe, stdout=pipe, text=True)
            return stack.enter_context(process)

        # All start at once, since starting a GPU takes longer than measuring on it.
        processes = {name: start("measure", name) for name in names}
        for process in processes.values():
            assert process.stdout
            process.stdout.readline()
        for name, process in processes.items():
            if file:
                start("save", name).wait()
            answer = process.communicate("go\n")[0]
            if process.returncode:
                print_row([name, "failed"])
                status = 1
                continue
            figures = Figures(*map(float, answer.split()))
            print_row([name, *figures.cells(kinds[name], elements, device)])
    return status


if __name__ == "__main__":
    sys.exit(main())
