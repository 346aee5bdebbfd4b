"""int8 for an export.

onnxruntime gives a layer's whole input one scale. A few values in RoBERTa are so large that the rest would then round
to nothing, so the encoder is first rewritten into the same function with tamer inputs.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional


class _ByChannel(nn.Module):
    """For inputs that are large in the same channels of every token. The weights take over part of their size."""

    def __init__(self, linear: nn.Linear, factors: nn.Parameter) -> None:
        super().__init__()
        linear.weight.data /= factors
        self.linear, self.factors = linear, factors

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.linear(states * self.factors)


class _ByToken(nn.Module):
    """For GELU's output, which is huge in a few tokens and never far below 0. Each token gets its own scale."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        scales = states.amax(-1, keepdim=True).clamp(min=1.0)
        return functional.linear(states / scales, self.linear.weight) * scales + self.linear.bias


def tame_inputs(pipe: Any, pairs: Sequence[dict[str, Any]]) -> None:
    """Rewrite the pipeline's encoder in place. `pairs` show which channels are large."""
    layers = pipe.model.base_model.encoder.layer
    # The layers of a group read the same input, and so share its factors.
    groups = [
        group
        for index in range(len(layers))
        for group in (
            [f"{index}.attention.self.{name}" for name in ("query", "key", "value")],
            [f"{index}.intermediate.dense"],
        )
    ]
    ranges = _input_ranges(pipe, pairs, [layers.get_submodule(group[0]) for group in groups])
    for group, inputs in zip(groups, ranges, strict=True):
        weights = torch.cat([layers.get_submodule(name).weight.detach() for name in group]).abs().amax(0)
        # The even split of SmoothQuant (Xiao et al., 2023).
        factors = nn.Parameter((weights.clamp(min=1e-5) / inputs.clamp(min=1e-2)).sqrt(), requires_grad=False)
        for name in group:
            layers.set_submodule(name, _ByChannel(layers.get_submodule(name), factors))
    for layer in layers:
        layer.output.dense = _ByToken(layer.output.dense)


def _input_ranges(pipe: Any, pairs: Sequence[dict[str, Any]], linears: Sequence[nn.Linear]) -> list[torch.Tensor]:
    """For each layer, the largest size of each channel of its input."""
    ranges: dict[nn.Module, torch.Tensor] = {linear: torch.zeros(linear.in_features) for linear in linears}

    def watch(linear: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        ranges[linear] = ranges[linear].maximum(inputs[0].abs().amax((0, 1)))

    hooks = [linear.register_forward_pre_hook(watch) for linear in linears]
    pipe(pairs)
    for hook in hooks:
        hook.remove()
    return list(ranges.values())


def quantize_graph(path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    # The heads are Gemm nodes, and stay in float. Without reduce_range, sums overflow on CPUs that lack VNNI.
    quantize_dynamic(path, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
