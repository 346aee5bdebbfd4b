"""Draws the confusion matrix."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hf_cpkd.evaluation.scoring import Outcome

# With more, no picture is legible.
MAX_SENSES = 60


def draw_confusion(pairs: Sequence[Outcome], title: str, path: Path) -> None:
    """Gold senses down, predicted across. A cell shows its count, and is shaded by its share of the gold sense."""
    tally, frequency = Counter(pairs), Counter(sense for pair in pairs for sense in pair)
    senses = sorted(sense for sense, _ in frequency.most_common(MAX_SENSES))
    if len(frequency) > MAX_SENSES:
        title += f" (the {MAX_SENSES} commonest senses)"
    counts = np.array([[tally[gold, predicted] for predicted in senses] for gold in senses])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [textwrap.shorten(sense, 60, placeholder="...") for sense in senses]

    side = 2 + 0.45 * len(senses)
    figure = Figure(figsize=(side * 1.2, side))
    axes = figure.subplots()
    figure.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=1), label="Share of the gold sense", shrink=0.6)
    axes.set_xticks(range(len(senses)), names, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(range(len(senses)), names, parse_math=False)
    axes.set(xlabel="Predicted", ylabel="Gold")
    axes.set_title(title, parse_math=False)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=9)
    figure.savefig(path, dpi=110, bbox_inches="tight")
