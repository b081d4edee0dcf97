"""What a family of workloads declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Concatenate, ParamSpec

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Inputs

if TYPE_CHECKING:
    from bench.peers.peer import Peer

Routes = Mapping[str, Callable[[], object]]
Parameters = ParamSpec("Parameters")


@dataclass(frozen=True)
class Case:
    """One op on given inputs, as Lua and as each peer would write it."""

    variables: Mapping[str, object]
    """The Lua locals that `setup` and `call` see beside T: inputs, numbers, strings and tables."""
    call: str
    """The Lua expression that is timed."""
    floor_bytes: int | None
    """Each input read once and each output written once; None where the call is all overhead."""
    torch_routes: Routes
    """The first that works gives the expected result."""
    array_routes: Callable[[ArrayLibrary], Routes]
    peer_routes: Callable[["Peer"], Routes] = lambda _: {}
    """Asks any other peer for the op."""
    setup: str = ""
    """Lua statements that run once, untimed."""
    calls: int = 1
    """How many calls make a run. A run waits for the device once."""
    tolerance: float = 0.0
    near_ties: float = 0.0
    """The share of the elements that may differ, where a tie or rounding settles a choice."""
    arrange: Callable[[torch.Tensor], torch.Tensor] = lambda result: result
    """Gives a peer's result our layout, untimed."""
    bandwidth: float | None = None
    """The bytes a second that set the floor, where the device's memory is not the limit."""


@dataclass(frozen=True)
class Target:
    """The least share of the copy bandwidth, or else the least ratio to the best peer."""

    share: float | None = None
    ratio: float = 1.0


@dataclass(frozen=True)
class Workload:
    name: str
    build: Callable[[Inputs], Case]
    gpu: Target = Target()
    cpu: Target = Target()
    devices: tuple[str, ...] = ("cpu", "cuda")


def case(
    build: Callable[Concatenate[Inputs, Parameters], Case],
    *arguments: Parameters.args,
    **options: Parameters.kwargs,
) -> Callable[[Inputs], Case]:
    """Binds all of a builder's arguments but the first."""
    return lambda inputs: build(inputs, *arguments, **options)
