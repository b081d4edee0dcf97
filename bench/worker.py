"""A LuaJIT process that runs cases on one build of the library."""

import json
import select
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bench.check import Sample
from bench.commands import ROOT, lua_environment
from bench.inputs import to_lua
from bench.timing import LEAST_MILLISECONDS
from bench.workload import Case

PATIENCE_SECONDS = 60


class Worker:
    """Starts at once, so that the device starts while the inputs are made, and again after a
    failure, so that one workload cannot spoil the next."""

    def __init__(self, library: Path, device: str, folder: Path) -> None:
        self.library = library
        self._device = device
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = self._start()

    def first_call(self, case: Case, strides: Sequence[int]) -> tuple[float, list[Sample]]:
        lines = [f"local {name} = {to_lua(value)}" for name, value in case.variables.items()]
        lines += [case.setup, f"return function() return {case.call} end"]
        (self._folder / "job.lua").write_text(
            "\n".join(["return function(T, input)", *lines, "end"])
        )
        answer = self._ask("first", *strides)
        samples = [
            Sample(tuple(shape), torch.from_numpy(np.load(self._folder / f"output-{n}.npy")))
            for n, shape in enumerate(answer["shapes"], 1)
        ]
        return answer["seconds"], samples

    def time(self, runs: int, calls: int) -> list[float]:
        return list(self._ask("time", runs, calls, LEAST_MILLISECONDS))

    def set_threads(self, count: int) -> None:
        self._ask("threads", count)

    def forget(self) -> None:
        self._ask("forget")

    def stop(self) -> None:
        if self._process is not None:
            with self._process:
                self._process.kill()
            self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["luajit", ROOT / "bench/worker.lua", self._folder, self._device],
            env=lua_environment(self.library),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def _ask(self, *words: object) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write((" ".join(map(str, words)) + "\n").encode())
            if not select.select([process.stdout], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError(f"LuaJIT gave no answer in {PATIENCE_SECONDS} s")
            answer = process.stdout.readline()
            if not answer:
                raise ChildProcessError(f"LuaJIT ended with status {process.wait()}")
            return json.loads(answer)
        except BaseException:
            self.stop()
            raise
