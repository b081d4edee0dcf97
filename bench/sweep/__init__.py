"""Seeded random shapes for each family of ops, to find the cliffs that chosen shapes would miss."""

import statistics
from collections.abc import Sequence

from bench.report import Row
from bench.sweep.draw import Draw
from bench.sweep.shapes import COMPUTING, MOVING
from bench.workload import Target, Workload

SMALLEST, LARGE, LARGEST = 1e3, 256e6, 2e9
# A case may be a tenth behind its peer, and a large move must reach half of the copy's speed.
LEAST_RATIO, LEAST_SHARE = 1 / 1.1, 0.5


def _workload(family: str, number: int, seed: int, scale: float) -> Workload:
    """The odd ones are large. A case is the same, whichever others are drawn."""
    sizes = (LARGE * scale, LARGEST * scale) if number % 2 else (SMALLEST, LARGE * scale)
    draw = Draw(f"{seed} {family} {number}", sizes)
    build = (MOVING | COMPUTING)[family](draw)
    name = f"{family}/{number}: {draw.size / 1e6:.4g} MB, {', '.join(draw.notes)}"
    target = Target(ratio=LEAST_RATIO)
    return Workload(name, lambda inputs: build(inputs.unscaled()), target, target)


def draw_workloads(count: int, seed: int, scale: float) -> list[Workload]:
    families = MOVING | COMPUTING
    return [_workload(name, number, seed, scale) for name in families for number in range(count)]


def summary(rows: Sequence[Row], bandwidth: float, scale: float) -> str:
    """Each family's median and worst case. Shares are those of the large cases."""
    lines = [
        "| family | cases | median ratio | worst | 10% behind | median share | worst | under 50% |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for family in MOVING | COMPUTING:
        own = [row for row in rows if row.name.startswith(f"{family}/")]
        ratios = [row.ratio for row in own if row.ratio]
        large = [row for row in own if row.floor and row.floor * bandwidth > LARGE * scale]
        shares = [row.share for row in large if row.share]
        cells = [family, str(len(own)), *_spread(ratios, "{:.2f}×", LEAST_RATIO)]
        cells += _spread(shares, "{:.0%}", LEAST_SHARE if family in MOVING else None)
        if own:
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _spread(figures: Sequence[float], form: str, least: float | None) -> list[str]:
    if not figures:
        return ["", "", ""]
    misses = "" if least is None else str(sum(figure < least for figure in figures))
    return [form.format(statistics.median(figures)), form.format(min(figures)), misses]
