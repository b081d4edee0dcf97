"""The results, as a Markdown table that grows a row at a time, and as JSON."""

import os
import platform
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch

from bench.peers.peer import Peer
from bench.workload import Target

HEADINGS = (
    *("floor ms", " ours ms", "first ms", "share"),
    *("peer ms", " ratio", "target", "met", "peer's route"),
)


@dataclass
class Row:
    """Times are in seconds, and None where there is none."""

    name: str
    library: str
    target: Target
    call: str = ""
    floor: float | None = None
    ours: float | None = None
    first: float | None = None
    peers: dict[str, float] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    @property
    def best_route(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def share(self) -> float | None:
        return self.floor / self.ours if self.floor and self.ours else None

    @property
    def ratio(self) -> float | None:
        return min(self.peers.values()) / self.ours if self.peers and self.ours else None

    @property
    def met(self) -> bool | None:
        """None where the target is a ratio and no peer was timed."""
        if self.ours is None or (self.ratio is not None and self.ratio < self.target.ratio):
            return False
        if self.target.share is not None and self.share is not None:
            return self.share >= self.target.share
        return None if self.ratio is None else True

    def to_json(self) -> dict[str, object]:
        return asdict(self) | {"share": self.share, "ratio": self.ratio, "met": self.met}


def hardware(device: str) -> str:
    if device != "cpu":
        return str(torch.cuda.get_device_name())
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


def roll_call(peers: Sequence[Peer], missing: Mapping[str, str]) -> str:
    """Who took part, and for how much of the run."""
    present = ", ".join(f"{peer.name} {peer.version} ({peer.seconds:.0f} s)" for peer in peers)
    absent = [f"- {name} is missing: {reason}" for name, reason in missing.items()]
    return "\n".join([f"Peers: {present or 'none'}.", *absent])


class Table:
    def __init__(self, libraries: Sequence[Path]) -> None:
        self.rows: list[Row] = []
        self._libraries = [str(library) for library in libraries]
        self._compares = len(libraries) > 1
        self._print_line("workload", "build", HEADINGS)
        self._print_line("---", "---", ["--:"] * (len(HEADINGS) - 2) + ["---"] * 2)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        target, route = row.target, row.best_route
        cells = [
            _milliseconds(row.floor),
            _milliseconds(row.ours) or "FAILED",
            _milliseconds(row.first),
            f"{row.share:.0%}" if row.share else "",
            _milliseconds(row.peers[route] if route else None),
            f"{row.ratio:.2f}×" if row.ratio else "",
            f"{target.share:.0%}" if target.share else f"{target.ratio:.2g}×",
            {True: "yes", False: "no", None: ""}[row.met],
            route or "",
        ]
        self._print_line(row.name, row.library, cells)

    def finish(self) -> None:
        print()
        for library in self._libraries:
            rows = [row for row in self.rows if row.library == library]
            judged = [row.met for row in rows if row.met is not None]
            ratios = [row.ratio for row in rows if row.ratio]
            summary = f"{sum(judged)} of {len(judged)} targets met."
            if ratios:
                mean, behind = statistics.geometric_mean(ratios), sum(r < 1 for r in ratios)
                summary += f" Geometric mean of {len(ratios)} ratios: {mean:.2f}×;"
                summary += f" {behind} behind the best peer."
            print(f"{library}: {summary}" if self._compares else summary)
        failures = [f"- {row.name}, {failure}" for row in self.rows for failure in row.failures]
        if failures:
            print("\nFailures:\n", *dict.fromkeys(failures), sep="\n")

    def _print_line(self, name: str, library: str, cells: Sequence[str]) -> None:
        labels = [name.ljust(22), library] if self._compares else [name.ljust(22)]
        padded = [cell.rjust(len(heading)) for cell, heading in zip(cells, HEADINGS, strict=True)]
        print("|", " | ".join([*labels, *padded[:-1], cells[-1]]), "|", flush=True)


def _milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return ""
    milliseconds = seconds * 1e3
    decimals = 4 if milliseconds < 0.1 else 3 if milliseconds < 10 else 1
    return f"{milliseconds:.{decimals}f}"
