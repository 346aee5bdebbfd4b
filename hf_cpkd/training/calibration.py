"""Fits a model's calibration to validation rows, so that a score of 0.8 is right about 80% of the time."""

import numpy as np
import torch
from torch.nn import functional

CALIBRATIONS = ("none", "temperature", "bias")
# The spread of a normal prior on the log temperature and on each bias. It keeps them finite, and small for rare senses.
_PRIOR_SPREAD = 0.5


def fit_calibration(logits: np.ndarray, labels: np.ndarray, with_bias: bool) -> tuple[float, list[float]]:
    """The `temperature` and each sense's `bias` under which `(logits + bias) / temperature` best explains `labels`."""
    scores, gold = torch.from_numpy(logits).double(), torch.from_numpy(labels)
    log_temperature = torch.zeros((), dtype=torch.float64, requires_grad=True)
    bias = torch.zeros(scores.shape[1], dtype=torch.float64, requires_grad=with_bias)
    is_reachable = scores.isfinite()  # A sense without an answer word has no logit.
    optimizer = torch.optim.LBFGS([log_temperature, *[bias] * with_bias], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        calibrated = (scores.where(is_reachable, -1e4) + bias) / log_temperature.exp()
        prior = (log_temperature**2 + bias.square().sum()) / (2 * _PRIOR_SPREAD**2)
        total = functional.cross_entropy(calibrated, gold, reduction="sum") + prior
        total.backward()
        return total

    optimizer.step(loss)
    return round(log_temperature.exp().item(), 4), [round(value, 4) for value in bias.tolist()] if with_bias else []
