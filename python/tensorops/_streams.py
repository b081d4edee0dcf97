"""Orders a call's work on a GPU, as if it had been queued on the caller's own stream."""

import sys
from typing import Any, cast

from tensorops._state import State


class Streams:
    """The streams of one call.

    `gpus` are those on which the script has met PyTorch in any call, since it may have kept a
    tensor that PyTorch also holds.
    """

    def __init__(self, state: State, gpus: set[int]) -> None:
        self.gpus = gpus
        self._state = state
        self._must_wait = False
        self._current: dict[int, int] = {}
        self._followed: set[int] = set()
        self._torch = cast(Any, sys.modules.get("torch"))
        has_cuda = self._torch and self._torch.cuda.is_initialized()
        self._callers_gpu = self._torch.cuda.current_device() if has_cuda else None

    def _torch_stream(self, gpu: int) -> int:
        if gpu not in self._current:
            self._current[gpu] = sys.modules["torch"].cuda.current_stream(gpu).cuda_stream
            self.gpus.add(gpu)
        return self._current[gpu]

    def start(self) -> None:
        for gpu in self.gpus:
            self.follow_torch(gpu)

    def follow_torch(self, gpu: int) -> None:
        if gpu not in self._followed:
            self._state.ask("follow", gpu, self._torch_stream(gpu))
            self._followed.add(gpu)

    def note_torch_work(self) -> None:
        """PyTorch may have queued more since we last followed it."""
        self._followed.clear()

    def precede_torch(self) -> None:
        for gpu in self.gpus:
            self._state.ask("precede", gpu, self._torch_stream(gpu))

    def for_producer(self, gpu: int) -> int:
        """Our stream, for a `__dlpack__`. The producer's stays unknown, so the call will wait."""
        self._must_wait = True
        return int(self._state.ask("stream", gpu)[1])

    def finish(self) -> None:
        self.precede_torch()
        if self._must_wait:
            self._state.ask("synchronize")

    def restore_device(self) -> None:
        """Work on a GPU makes it the thread's current one, for PyTorch too."""
        if self._callers_gpu is not None and self._callers_gpu != self._torch.cuda.current_device():
            self._torch.cuda.set_device(self._callers_gpu)
