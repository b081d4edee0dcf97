"""Compares a result with the expected one: whole if it is small, and otherwise on a sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from bench.workload import Case

SAMPLE_LENGTH = 1 << 22


@dataclass(frozen=True)
class Sample:
    shape: tuple[int, ...]
    elements: torch.Tensor


def outputs(result: Any) -> list[torch.Tensor]:
    """A peer's result as dense tensors. A tuple is several results, and a list is one in parts."""
    if isinstance(result, tuple):
        return [tensor for item in result for tensor in outputs(item)]
    if isinstance(result, list):
        return [torch.cat([outputs(part)[0].flatten() for part in result])]
    if isinstance(result, torch.Tensor):
        if result.layout == torch.sparse_coo:
            return [result.indices(), result.values()]
        if result.layout == torch.sparse_csr:
            return [result.crow_indices(), result.col_indices(), result.values()]
        return [result]
    if hasattr(result, "indptr"):
        return outputs((result.indptr, result.indices, result.data))
    if hasattr(result, "row"):
        return [torch.stack(outputs((result.row, result.col))), *outputs(result.data)]
    return [torch.from_dlpack(result)]


class Expected:
    def __init__(self, case: Case, result: object, whole: bool) -> None:
        self._case = case
        tensors = self._arranged(result)
        self.strides = [1 if whole else _stride(tensor.numel()) for tensor in tensors]
        self._samples = list(map(_sample, tensors, self.strides))

    def check_result(self, result: object) -> None:
        self.check_samples(list(map(_sample, self._arranged(result), self.strides)))

    def check_samples(self, samples: Sequence[Sample]) -> None:
        tolerance = self._case.tolerance
        for n, (found, wanted) in enumerate(zip(samples, self._samples, strict=True), 1):
            if found.shape != wanted.shape:
                raise ValueError(f"output {n} has the shape {found.shape}, not {wanted.shape}")
            elements = found.elements.to(wanted.elements.device)
            if self._case.near_ties and self._mostly_agree(elements, wanted.elements):
                continue
            # PyTorch's sparse ids are int64, whatever they were made from.
            torch.testing.assert_close(
                elements,
                wanted.elements,
                rtol=tolerance,
                atol=tolerance,
                check_dtype=elements.is_floating_point(),
                msg=f"output {n} is wrong at a stride of {self.strides[n - 1]}: {{}}".format,
            )

    def _mostly_agree(self, found: torch.Tensor, wanted: torch.Tensor) -> bool:
        tolerance = self._case.tolerance if wanted.is_floating_point() else 0.0
        differing = ~torch.isclose(found.to(wanted.dtype), wanted, rtol=tolerance, atol=tolerance)
        return bool(differing.sum() <= self._case.near_ties * wanted.numel())

    def _arranged(self, result: object) -> list[torch.Tensor]:
        return [self._case.arrange(tensor) for tensor in outputs(result)]


def _stride(count: int) -> int:
    """With no factor in common with the count, a stride reaches every place along a row."""
    stride = max(1, math.ceil(count / SAMPLE_LENGTH))
    while count and math.gcd(stride, count) > 1:
        stride += 1
    return stride


def _sample(tensor: torch.Tensor, stride: int) -> Sample:
    elements = tensor.reshape(-1)[(tensor.numel() - 1) % stride :: stride]
    return Sample(tuple(tensor.shape), elements.clone())
