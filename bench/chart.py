"""Draws docs/images/benchmark.svg from the tables of docs/benchmarks.md: python3 -m bench.chart"""

import argparse
import itertools
import math
import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
DEVICES = ("GPU", "CPU")

MARGIN, TOP, PITCH = 20, 104, 13
NAME_WIDTH, PLOT_WIDTH, VALUE_WIDTH = 98, 150, 40
PANEL_WIDTH = NAME_WIDTH + PLOT_WIDTH + VALUE_WIDTH
AHEAD, BEHIND = "#3088f0", "#e8590c"
TITLE = "Speed against the fastest peer, on the main workloads"
NOTE = "The peer's time over ours, on a log scale. Orange rows are behind."

# The same paper and ink as the library's own pictures.
STYLE = (
    "<style>@media (prefers-color-scheme: dark) { svg { color: #e6edf3 } "
    ".paper { fill: #161b22; stroke: #3d444d } }</style>"
)


@dataclass(frozen=True)
class Scale:
    """Places ratios from `low` to `high` across a plot, by their logarithms."""

    low: float
    high: float

    def place(self, ratio: float) -> float:
        return NAME_WIDTH + PLOT_WIDTH * math.log(ratio / self.low, self.high / self.low)


def read_ratios(page: str, device: str) -> dict[str, float]:
    """The rows of the first table under the device's heading, the best first."""
    section = page.partition(f"\n## {device}\n")[2].partition("\n## ")[0]
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), section.splitlines())
    table = [
        [cell.strip(" *`") for cell in line.strip().split("|")[1:-1]]
        for line in itertools.takewhile(lambda line: line.startswith("|"), lines)
    ]
    if len(table) < 3 or table[0][0] not in ("row", "workload") or "ratio" not in table[0]:
        raise ValueError(f'"## {device}" needs a table with the columns "row" and "ratio"')
    ratios = {}
    for cells in table[2:]:
        text = dict(zip(table[0], cells, strict=False)).get("ratio", "")
        if not re.fullmatch(r"\d+(\.\d+)?×", text) or float(text[:-1]) == 0:
            raise ValueError(
                f'the {device} row {cells[0]} needs a ratio such as 1.5×, got "{text}"'
            )
        ratios[cells[0]] = float(text[:-1])
    return dict(sorted(ratios.items(), key=lambda item: -item[1]))


def _text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {attributes}>{escape(content, quote=False)}</text>'


def _panel(device: str, ratios: dict[str, float], scale: Scale) -> Iterator[str]:
    mean = statistics.geometric_mean(ratios.values())
    yield _text(0, -24, f"{device}: {mean:.2f}× in the geometric mean", 'font-size="13"')
    for tick in (0.1, 0.3, 1, 3, 10, 30, 100):
        if scale.low <= tick <= scale.high:
            x, opacity = scale.place(tick), 0.6 if tick == 1 else 0.12
            line = f'd="M{x:.1f} -2v{len(ratios) * PITCH + 4}"'
            yield f'<path {line} stroke="currentColor" stroke-opacity="{opacity}"/>'
            yield _text(x, -7, f"{tick:g}×", 'text-anchor="middle" opacity=".72"')
    for i, (name, ratio) in enumerate(ratios.items()):
        left, right = sorted((scale.place(1), scale.place(ratio)))
        width, y = max(right - left, 1.5), i * PITCH
        start, colour = (right - width, BEHIND) if ratio < 1 else (left, AHEAD)
        ink = f'fill="{BEHIND}" font-weight="600"' if ratio < 1 else ""
        yield _text(NAME_WIDTH - 6, y + 10, name, f'text-anchor="end" {ink}')
        yield f'<rect x="{start:.1f}" y="{y + 2}" width="{width:.1f}" height="9" fill="{colour}"/>'
        yield _text(right + 5, y + 10, f"{ratio:.{2 if ratio < 10 else 1}f}×", ink)


def draw(page: str) -> str:
    """Every row of both devices, on one scale."""
    panels = {device: read_ratios(page, device) for device in DEVICES}
    every = [ratio for ratios in panels.values() for ratio in ratios.values()]
    scale = Scale(min(*every, 0.8), max(*every, 2))
    width = 2 * MARGIN + len(panels) * PANEL_WIDTH
    height = TOP + PITCH * max(map(len, panels.values())) + MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="system-ui, sans-serif" '
        'font-size="11" color="#1f2328" fill="currentColor">',
        f"<title>{TITLE}</title>",
        STYLE,
        f'<rect class="paper" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="8" '
        'fill="#fff" stroke="#d1d9e0"/>',
        _text(MARGIN, 32, TITLE, 'font-size="14" font-weight="600"'),
        _text(MARGIN, 50, NOTE, 'font-size="12" opacity=".72"'),
    ]
    for i, (device, ratios) in enumerate(panels.items()):
        group = f'<g transform="translate({MARGIN + i * PANEL_WIDTH} {TOP})">'
        lines += [group, *_panel(device, ratios, scale), "</g>"]
    return "\n".join([*lines, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.chart", description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default=DOCS / "benchmarks.md")
    parser.add_argument("--output", type=Path, default=DOCS / "images" / "benchmark.svg")
    arguments = parser.parse_args()
    try:
        arguments.output.write_text(draw(arguments.page.read_text("utf-8")), "utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"bench.chart: {error}")


if __name__ == "__main__":
    main()
