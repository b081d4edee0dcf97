"""The libraries that tensorops is timed against, a module each."""

import os
from collections.abc import Iterable
from importlib import import_module
from unittest.mock import patch

from bench.peers.peer import Peer, describe

# By device, each peer's module and class. The quickest to try come first, so that the slow routes
# of the rest are known to be hopeless.
_FIRST = {"pytorch": ("eager", "Eager")}
_COMPILERS = {"jax": ("jax_jit", "Jax"), "torch.compile": ("torch_compile", "TorchCompile")}
PEERS = {
    "cpu": {
        **_FIRST,
        "numpy": ("eager", "Arrays"),
        "fbgemm": ("fbgemm", "Fbgemm"),
        "awkward": ("awkward_array", "Awkward"),
        "paddle": ("paddle_paddle", "Paddle"),
        **_COMPILERS,
    },
    "cuda": {**_FIRST, "cupy": ("eager", "Arrays"), **_COMPILERS},
}


def load_peers(names: Iterable[str], device: str) -> tuple[list[Peer], dict[str, str]]:
    """Gives the peers that start, and for each of the others the reason."""
    peers, missing = [], {}
    for name in names:
        module, peer = PEERS[device][name]
        try:
            # PaddlePaddle sets OMP_NUM_THREADS to 1, which our own process would inherit.
            with patch.dict(os.environ):
                peers.append(getattr(import_module(f"{__name__}.{module}"), peer)(device))
        except Exception as error:  # noqa: BLE001 - peers raise errors of every class
            missing[name] = describe(error)
    return peers, missing
