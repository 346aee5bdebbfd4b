"""How fast this machine multiplies matrices, and how much multiplying a pair needs."""

import timeit
from collections.abc import Sequence
from typing import Any

import torch

_SIZE = 2048


def operations_per_second(precision: str) -> float:
    """The best of several products of large square matrices, in `fp32` or `int8`."""
    dtype, multiply = (torch.int8, torch._int_mm) if precision == "int8" else (torch.float32, torch.mm)
    matrix = torch.randint(-100, 100, (_SIZE, _SIZE)).to(dtype)
    return 2 * _SIZE**3 / min(timeit.repeat(lambda: multiply(matrix, matrix), number=1, repeat=20))


def operations_per_pair(config: Any, lengths: Sequence[int]) -> float:
    """The encoder's linear layers over the real tokens. The last feed-forward is needed only at the mask."""
    attention, feed_forward = 4 * config.hidden_size**2, 2 * config.hidden_size * config.intermediate_size
    weights = config.num_hidden_layers * (attention + feed_forward) - feed_forward
    return 2 * weights * sum(lengths) / len(lengths)
