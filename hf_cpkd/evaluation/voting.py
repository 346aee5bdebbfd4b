"""The multi-prompt vote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any


def vote(predictions: Sequence[Mapping[str, Any]]) -> str:
    """The `label` that most systems give a row. A tie goes to the best mean probability."""
    votes = Counter(prediction["label"] for prediction in predictions)

    def standing(label: str) -> tuple[int, float]:
        return votes[label], sum(prediction["probabilities"].get(label, 0.0) for prediction in predictions)

    return max(votes, key=standing)
