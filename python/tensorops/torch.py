"""PyTorch modules over the core's ops."""

import math
import re
from typing import Any

import torch

from tensorops import LuaError, Transform

__all__ = ["TreeConv"]

_script = Transform(
    source="""
    local T = require("tensorops")
    return function(parents, method, ...)
      local forest = T.tree.from_parents(parents)
      return forest[method](forest, ...)
    end
    """,
    output="torch",
)


def _on_forest(*arguments: object) -> Any:
    try:
        return _script(*arguments)
    except LuaError as error:
        # The line is one of our script's, which would tell the caller nothing.
        raise ValueError(re.sub(r"^source:\d+: \w+", "TreeConv", str(error))) from None


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: torch.Tensor,
        weight: torch.Tensor,
        parents: torch.Tensor,
        options: dict[str, Any],
    ) -> Any:
        ctx.save_for_backward(x, weight, parents)
        ctx.options = options
        return _on_forest(parents, "conv", x, weight, options)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None, None]:
        x, weight, parents = ctx.saved_tensors
        for_x, for_weight = _on_forest(parents, "conv_backward", x, weight, grad, ctx.options)
        return for_x, for_weight, None, None


class TreeConv(torch.nn.Module):
    """A convolution over each node of a forest and its descendants fewer than `depth` edges below.

    `weight` is [in_features, 3, out_features], with a plane each for left, right and top. `weights`
    says how a descendant is shared among them: "paddle" or "tbcnn".
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        *,
        depth: int = 2,
        weights: str = "paddle",
        bias: bool = True,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.depth, self.weights = depth, weights

        def parameter(*shape: int) -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))

        self.weight = parameter(in_features, 3, out_features)
        self.register_parameter("bias", parameter(out_features) if bias else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws the parameters as torch.nn.Linear would for the three planes' inputs."""
        bound = 1 / math.sqrt(max(3 * self.in_features, 1))
        for parameter in self.parameters():
            torch.nn.init.uniform_(parameter, -bound, bound)

    def forward(self, x: torch.Tensor, parents: torch.Tensor) -> torch.Tensor:
        """Maps [nodes, in_features] to [nodes, out_features]. A root's parent is −1."""
        options = {"depth": self.depth, "weights": self.weights}
        result = _Convolve.apply(x, self.weight, parents, options)
        return result if self.bias is None else result + self.bias

    def extra_repr(self) -> str:
        return (
            f"{self.in_features}, {self.out_features}, depth={self.depth}, "
            f"weights={self.weights!r}, bias={self.bias is not None}"
        )
