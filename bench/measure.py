"""Measures one workload. What fails is recorded in its row, and the run goes on."""

import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from bench.arrays import ArrayLibrary
from bench.check import Expected
from bench.inputs import Inputs
from bench.report import Row
from bench.timing import WARM_UPS, median_seconds
from bench.worker import Worker
from bench.workload import Case, Routes, Workload


@dataclass(frozen=True)
class Method:
    device: str
    bandwidth: float
    runs: int
    peers: bool
    check_whole: bool


@contextmanager
def _noting(failures: list[str], what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - peers raise errors of every class
        failures.append(f"{what}: {type(error).__name__}: {' '.join(str(error).split())[:400]}")


def measure(
    workload: Workload, inputs: Inputs, workers: Sequence[Worker], method: Method
) -> list[Row]:
    """Gives a row for each worker."""
    target = workload.cpu if method.device == "cpu" else workload.gpu
    rows = [Row(workload.name, str(worker.library), target) for worker in workers]
    peers: dict[str, float] = {}
    failures: list[str] = []
    with _noting(failures, "set-up"):
        case = workload.build(inputs)
        expected = _expect(case, method)
        torch.cuda.empty_cache()
        for row, worker in zip(rows, workers, strict=True):
            row.call = case.call
            row.floor = case.floor_bytes / method.bandwidth if case.floor_bytes else None
            with _noting(row.failures, "tensorops"):
                first, samples = worker.first_call(case, expected.strides)
                expected.check_samples(samples)
                times = worker.time(WARM_UPS + method.runs, case.calls)
                row.first, row.ours = first, statistics.median(times[WARM_UPS:])
        if method.peers:
            _time_peers(case, expected, method, peers, failures)
    for row in rows:
        row.peers = peers
        row.failures += failures
    return rows


def _expect(case: Case, method: Method) -> Expected:
    failures: list[str] = []
    for name, call in case.torch_routes.items():
        with _noting(failures, name):
            return Expected(case, call(), method.check_whole)
    raise RuntimeError(f"no route gave a result to check against: {'; '.join(failures)}")


def _time_peers(
    case: Case, expected: Expected, method: Method, peers: dict[str, float], failures: list[str]
) -> None:
    def time_each(routes: Routes) -> None:
        for name, call in routes.items():
            with _noting(failures, name):
                expected.check_result(call())
                best = min(peers.values(), default=math.inf)
                peers[name] = median_seconds(call, method.device, method.runs, case.calls, best)

    time_each({f"PyTorch {name}": call for name, call in case.torch_routes.items()})
    torch.cuda.empty_cache()
    with _noting(failures, "array library"):
        library = ArrayLibrary(method.device)
        time_each(case.array_routes(library))
        library.give_back_memory()
