"""How far a score can be trusted: bootstrap intervals, and a paired test between two systems.

Rows with the same outcome are interchangeable, so resampling draws a count for each kind of outcome, and its cost does
not grow with the number of rows.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from hf_cpkd.evaluation.scoring import LEVELS, MEASURES, measure, outcomes

RESAMPLES = 10_000
_SEED = 0


def _bootstrap(counts: np.ndarray) -> np.ndarray:
    return np.random.default_rng(_SEED).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)


def _interval(values: np.ndarray) -> list[float]:
    return np.percentile(values, [2.5, 97.5]).tolist()


def intervals(predictions: Sequence[str], golds: Sequence[Sequence[str]]) -> dict[str, list[float]]:
    """The 95% percentile bootstrap interval of each score, resampling rows."""
    found: dict[str, list[float]] = {}
    for prefix, level in LEVELS.items():
        kinds, counts = zip(*sorted(Counter(outcomes(predictions, golds, level)).items()), strict=True)
        resampled = measure(kinds, _bootstrap(np.array(counts)))
        found |= {prefix + name: _interval(values) for name, values in resampled.items()}
    return found


def compare(first: Sequence[str], second: Sequence[str], golds: Sequence[Sequence[str]]) -> dict[str, dict[str, Any]]:
    """For each score, second minus first, with a paired bootstrap interval and a two-sided permutation test."""
    found = {}
    for prefix, level in LEVELS.items():
        tally = Counter(zip(outcomes(first, golds, level), outcomes(second, golds, level), strict=True))
        kinds, counts = sorted(tally), np.array([tally[kind] for kind in sorted(tally)])
        observed = _difference(kinds, counts, np.zeros_like(counts))
        resampled = _difference(kinds, draws := _bootstrap(counts), np.zeros_like(draws))
        # If the systems are equally good, a row's two predictions could as well have been the other way round.
        swapped = np.random.default_rng(_SEED).binomial(counts, 0.5, (RESAMPLES, len(counts)))
        by_chance = _difference(kinds, counts - swapped, swapped)
        for name in MEASURES:
            as_large = np.abs(by_chance[name]) >= abs(observed[name]) - 1e-12
            found[prefix + name] = {
                "difference": float(observed[name]),
                "interval": _interval(resampled[name]),
                "p_value": float((as_large.sum() + 1) / (RESAMPLES + 1)),
            }
    return found


def _difference(kinds: Sequence[Any], kept: np.ndarray, swapped: np.ndarray) -> dict[str, np.ndarray]:
    """Second minus first, where `swapped` rows of each kind have their two outcomes exchanged."""
    both = [first for first, _ in kinds] + [second for _, second in kinds]
    first, second = (measure(both, np.concatenate(halves, -1)) for halves in ((kept, swapped), (swapped, kept)))
    return {name: second[name] - first[name] for name in MEASURES}
