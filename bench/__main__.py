"""Times tensorops and its peers on the same inputs, and prints a Markdown table."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path

import torch

from bench import sweep
from bench.commands import ROOT
from bench.families import FAMILIES
from bench.inputs import Inputs
from bench.measure import Method, measure
from bench.peers import PEERS, load_peers
from bench.report import Table, hardware, roll_call
from bench.timing import copy_bandwidth
from bench.worker import Worker
from bench.workload import Workload


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="PATTERN", help="workloads to run, such as 'pad-*'")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--neighbours", action="store_true", help="also run nearby shapes and options")
    add("--sweep", type=int, metavar="N", help="run N random shapes of each family instead")
    add("--seed", type=int, default=0, help="of the sweep's shapes (default: 0)")
    add(
        "--peers",
        metavar="A,B",
        help=f"time only these, of {', '.join(PEERS['cpu'] | PEERS['cuda'])}",
    )
    add("--no-peers", action="store_true", help="check our results, but time only ours")
    add("--check-whole", action="store_true", help="compare large results whole, not by a sample")
    add("--library", type=Path, action="append", metavar="DIR", help="a build; repeat to compare")
    add("--scale", type=float, help="of the inputs: by default 1 on the GPU and 0.125 on the CPU")
    add("--runs", type=int, default=9, help="the least number of timed runs (default: 9)")
    add("--json", type=Path, metavar="FILE", help="also write every measurement to FILE")
    add("--list", action="store_true", help="print the workloads' names and stop")
    return parser


def choose(
    patterns: Sequence[str], options: argparse.Namespace, scale: float
) -> list[list[Workload]]:
    """The workloads to run, by family. A neighbour that is named in full needs no flag."""

    def matches(workload: Workload) -> bool:
        name = workload.name.partition(":")[0]
        is_named = any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])
        return is_named and options.device in workload.devices

    if options.sweep:
        # Its cases share no inputs, so one process serves them all.
        chosen = [list(filter(matches, sweep.draw_workloads(options.sweep, options.seed, scale)))]
    else:
        near = options.neighbours
        chosen = [
            [w for w in family.WORKLOADS if matches(w)]
            + [w for w in family.NEIGHBOURS if w.name in patterns or (near and matches(w))]
            for family in FAMILIES
        ]
    return [workloads for workloads in chosen if workloads]


def choose_peers(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[str]:
    known = list(PEERS[options.device])
    wanted = options.peers.split(",") if options.peers else known
    for name in set(wanted).difference(known):
        parser.error(f"{name} is no peer on {options.device}; choose from {', '.join(known)}")
    return [] if options.no_peers else [name for name in known if name in wanted]


def run_family(
    workloads: Sequence[Workload],
    libraries: Sequence[Path],
    scale: float,
    method: Method,
    table: Table,
) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tensorops-bench-")))
        workers = [Worker(library, method.device, folder) for library in libraries]
        for worker in workers:
            stack.callback(worker.stop)
        inputs = Inputs(method.device, scale, folder)
        for workload in workloads:
            for row in measure(workload, inputs, workers, method):
                table.add(row)


def main() -> int:
    parser = new_parser()
    options = parser.parse_intermixed_args()
    device, libraries = options.device, options.library or [ROOT / "build"]
    scale = options.scale if options.scale is not None else 0.125 if device == "cpu" else 1
    if scale <= 0 or options.runs <= 0:
        parser.error("--scale and --runs must be positive")
    for pattern in options.patterns:
        if not choose([pattern], options, scale):
            parser.error(f"no workload matches {pattern}; see --list --neighbours")
    families = choose(options.patterns, options, scale)
    if options.list:
        print(*(workload.name for workloads in families for workload in workloads), sep="\n")
        return 0

    if device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device")
    for library in libraries:
        if not (library / "libtensorops.so").is_file():
            parser.error(f"{library} holds no libtensorops.so; build it, or name a --library")

    start = time.monotonic()
    peers, missing = load_peers(choose_peers(parser, options), device)
    bandwidth = copy_bandwidth(device, options.runs)
    method = Method(device, bandwidth, options.runs, peers, options.check_whole)
    print(f"{hardware(device)}; copy bandwidth {bandwidth / 1e9:,.1f} GB/s; scale {scale:g}.\n")
    table = Table(libraries)
    for workloads in families:
        run_family(workloads, libraries, scale, method, table)
    table.finish()
    if options.sweep:
        print("", sweep.summary(table.rows, bandwidth, scale), sep="\n")
    print(f"\n{roll_call(peers, missing)}\n\nThe run took {time.monotonic() - start:.0f} s.")

    if options.json:
        run = {"hardware": hardware(device), "bandwidth": bandwidth, "scale": scale}
        run |= {"versions": {peer.name: peer.version for peer in peers}, "missing": missing}
        run |= {"rows": [row.to_json() for row in table.rows]}
        options.json.write_text(json.dumps(run, indent=2) + "\n")
    return 1 if any(row.ours is None for row in table.rows) else 0


sys.exit(main())
