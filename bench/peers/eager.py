"""The peers whose routes each family writes itself."""

from importlib import import_module

import torch

from bench.arrays import ArrayLibrary
from bench.peers.peer import Peer
from bench.workload import Case, Routes


class Eager(Peer):
    name = "PyTorch"
    version = torch.__version__

    def routes(self, case: Case) -> Routes:
        return {f"{self.name} {name}": route for name, route in case.torch_routes.items()}


class Arrays(Peer):
    def __init__(self, device: str) -> None:
        super().__init__(device)
        self._library = ArrayLibrary(device)
        self.name, self.version = self._library.dense_name, self._library.dense.__version__
        if device == "cpu":
            self.version += f" with SciPy {import_module('scipy').__version__}"

    def routes(self, case: Case) -> Routes:
        return case.array_routes(self._library)

    def release(self) -> None:
        self._library.give_back_memory()
