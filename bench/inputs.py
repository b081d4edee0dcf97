"""Seeded inputs that PyTorch holds and that Lua can make again, bit for bit."""

import json
import math
import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

Made = TypeVar("Made")

# A prime, so that the repeats of a block never line up with rows.
BLOCK_LENGTH = 1_048_573


@dataclass(frozen=True)
class Input:
    tensor: torch.Tensor
    lua: str
    """An expression over the functions of input.lua."""


def to_lua(value: object) -> str:
    if isinstance(value, Input):
        return value.lua
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {to_lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(to_lua, value)) + "}"
    return json.dumps(value)


class Inputs:
    """The inputs of one family. Ids and lengths go to Lua through a file. Values, which run to
    gigabytes and do not steer the work, repeat a random block, so that only the block does."""

    def __init__(self, device: str, scale: float, folder: Path) -> None:
        self.device = device
        self._scale = scale
        self._folder = folder
        self._files = 0
        self._made: dict[Hashable, Any] = {}

    def scaled(self, size: int) -> int:
        return max(2, round(size * self._scale))

    def unscaled(self) -> "Inputs":
        """For a case that has its sizes worked out, and shares nothing with the next."""
        return Inputs(self.device, 1, self._folder)

    def once(self, make: Callable[..., Made], *arguments: Hashable) -> Made:
        """Gives make(self, *arguments), the same whichever workloads ran before."""
        key = (make, arguments)
        if key not in self._made:
            with torch.random.fork_rng(devices=[] if self.device == "cpu" else [0]):
                torch.manual_seed(zlib.crc32(f"{make.__name__}{arguments}".encode()))
                self._made[key] = make(self, *arguments)
        made: Made = self._made[key]
        return made

    def share(self, tensor: torch.Tensor) -> Input:
        self._files += 1
        path = self._folder / f"input-{self._files}.npy"
        np.save(path, tensor.cpu().numpy())
        return Input(tensor, f"input.load({to_lua(path.name)})")

    def repeat(self, block: Input, shape: Sequence[int], start: int = 0) -> Input:
        """Fills a new tensor by going round the block from `start`."""
        period = len(block.tensor)
        pieces, position, left = [], start % period, math.prod(shape)
        while left > 0:
            pieces.append(block.tensor[position : position + left])
            position, left = 0, left - len(pieces[-1])
        lua = f"input.cycle({block.lua}, {to_lua(tuple(shape))}, {start % period})"
        return Input(torch.cat(pieces).view(tuple(shape)), lua)

    def values(
        self, shape: Sequence[int], dtype: torch.dtype, start: int = 0, skip: int = 0
    ) -> Input:
        """With `skip`, a view that starts so many elements into its memory."""
        block = self.once(_random_block, dtype)
        if not skip:
            return self.repeat(block, shape, start)
        whole = self.repeat(block, (skip + math.prod(shape),), start)
        lua = f"{whole.lua}:rows({skip}):reshape({to_lua(tuple(shape))})"
        return Input(whole.tensor[skip:].view(tuple(shape)), lua)


def _random_block(inputs: Inputs, dtype: torch.dtype) -> Input:
    if dtype.is_floating_point or dtype.is_complex:
        return inputs.share(torch.randn(BLOCK_LENGTH, dtype=dtype, device=inputs.device))
    top = torch.iinfo(dtype).max
    return inputs.share(torch.randint(top, (BLOCK_LENGTH,), dtype=dtype, device=inputs.device))
