"""Times CPU rows of the benchmark on 1, 2, 4, ... threads, and prints a Markdown table."""

import os
import statistics
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from bench.commands import matching, new_parser, print_headings, print_row
from bench.families import FAMILIES
from bench.inputs import Inputs
from bench.measure import expect
from bench.report import hardware
from bench.worker import Worker
from bench.workload import Case

REPRESENTATIVE = (
    *("concat-wide", "concat-odd", "tiny-concat", "pad-tokens", "unpad-tokens", "segsum-skewed"),
    *("softmax-ragged", "lookup", "group-by", "dense-to-csr", "edges-to-csr", "spmv", "spmm-64"),
    *("tdm-search", "tree2col", "map-exp"),
)
MOST_THREADS, WARM_UPS, RUNS = 16, 1, 3


def median_times(case: Case, worker: Worker, counts: Sequence[int]) -> list[float]:
    expected = expect(case, check_whole=False)
    expected.check_samples(worker.first_call(case, expected.strides)[1])
    medians = []
    for count in counts:
        worker.set_threads(count)
        medians.append(statistics.median(worker.time(WARM_UPS + RUNS, case.calls)[WARM_UPS:]))
    worker.forget()
    return medians


def main() -> None:
    parser = new_parser("threads", __doc__)
    parser.add_argument("--scale", type=float, default=0.125, help="of the inputs")
    options = parser.parse_args()
    rows = [row for family in FAMILIES for row in family.WORKLOADS + family.NEIGHBOURS]
    workloads = {row.name: row for row in rows if "cpu" in row.devices}
    names = matching(parser, options.patterns or REPRESENTATIVE, list(workloads))
    most = min(MOST_THREADS, len(os.sched_getaffinity(0)))
    counts = sorted({min(1 << bit, most) for bit in range(most.bit_length() + 1)})

    print(f"{hardware('cpu')}; scale {options.scale:g}. Speed-ups are over one thread.\n")
    print_headings(["row"], ["1 thread, ms", *map(str, counts[1:])])
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tensorops-bench-")))
        worker = Worker(options.library, "cpu", folder)
        stack.callback(worker.stop)
        inputs = Inputs("cpu", options.scale, folder)
        for name in names:
            alone, *rest = median_times(workloads[name].build(inputs), worker, counts)
            print_row([name, f"{alone * 1e3:.3g}", *(f"{alone / time:.1f}×" for time in rest)])


if __name__ == "__main__":
    main()
