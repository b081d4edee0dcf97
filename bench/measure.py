"""Measures one workload. What fails is recorded in its row, and the run goes on."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from bench.check import Expected
from bench.inputs import Inputs
from bench.peers.peer import Peer, describe
from bench.report import Row
from bench.timing import WARM_UPS, median_seconds
from bench.worker import Worker
from bench.workload import Case, Workload

Times = dict[str, float]


@dataclass(frozen=True)
class Method:
    device: str
    bandwidth: float
    runs: int
    peers: Sequence[Peer]
    check_whole: bool


@contextmanager
def _noting(failures: list[str], what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - peers raise errors of every class
        failures.append(f"{what}: {describe(error)}")


def measure(
    workload: Workload, inputs: Inputs, workers: Sequence[Worker], method: Method
) -> list[Row]:
    """Gives a row for each worker."""
    target = workload.cpu if method.device == "cpu" else workload.gpu
    rows = [Row(workload.name, str(worker.library), target) for worker in workers]
    times: Times = {}
    failures: list[str] = []
    with _noting(failures, "set-up"):
        case = workload.build(inputs)
        expected = expect(case, method.check_whole)
        torch.cuda.empty_cache()
        for row, worker in zip(rows, workers, strict=True):
            row.call = case.call
            if case.floor_bytes:
                row.floor = case.floor_bytes / (case.bandwidth or method.bandwidth)
            with _noting(row.failures, "tensorops"):
                first, samples = worker.first_call(case, expected.strides)
                expected.check_samples(samples)
                runs = worker.time(WARM_UPS + method.runs, case.calls)
                worker.forget()
                row.first, row.ours = first, statistics.median(runs[WARM_UPS:])
        for peer in method.peers:
            start = time.monotonic()
            with _noting(failures, peer.name):
                _time_peer(peer, case, expected, method, times, failures)
            peer.release()
            torch.cuda.empty_cache()
            peer.seconds += time.monotonic() - start
    for row in rows:
        row.peers = times
        row.failures += failures
    return rows


def expect(case: Case, check_whole: bool) -> Expected:
    failures: list[str] = []
    for name, call in case.torch_routes.items():
        with _noting(failures, name):
            return Expected(case, call(), check_whole)
    raise RuntimeError(f"no route gave a result to check against: {'; '.join(failures)}")


def _time_peer(
    peer: Peer, case: Case, expected: Expected, method: Method, times: Times, failures: list[str]
) -> None:
    for name, call in peer.routes(case).items():
        with _noting(failures, name):
            _check_route(peer, call, expected)
            best = min(times.values(), default=math.inf)
            times[name] = median_seconds(
                call, method.device, method.runs, case.calls, best, peer.wait
            )


def _check_route(peer: Peer, call: Callable[[], object], expected: Expected) -> None:
    result = call()
    peer.wait(result)
    expected.check_result(result)
