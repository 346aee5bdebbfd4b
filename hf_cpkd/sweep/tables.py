"""The mean and spread of each row of a sweep, as CSV, Markdown and LaTeX, and a plot of a grid of two flags."""

import csv
import json
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from hf_cpkd import markdown
from hf_cpkd.evaluation.scoring import MEASURES, Gold
from hf_cpkd.presets import LabelSet
from hf_cpkd.sweep.plan import Row
from hf_cpkd.sweep.runner import DONE

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}


class Summary(NamedTuple):
    """A score over seeds, in percent. One seed has no spread."""

    mean: float
    spread: float | None
    seeds: int


def summarise(row: Row, folder: Path) -> dict[str, Summary]:
    """Each score of a row, over the seeds whose folds have all finished."""
    by_score = defaultdict(list)
    for cells in row.seeds:
        runs = [folder / cell.name for cell in cells]
        if all((run / DONE).exists() for run in runs):
            for name, value in _pooled_scores(runs).items():
                by_score[name].append(100 * value)
    return {
        name: Summary(statistics.mean(values), statistics.stdev(values) if values[1:] else None, len(values))
        for name, values in by_score.items()
    }


def _pooled_scores(runs: Sequence[Path]) -> dict[str, float]:
    """Folds are scored as one set of predictions, as Kishimoto et al. score them."""
    scores: dict[str, float] = {}
    for split in ("validation", "test", "blind", "gentle"):
        if all((run / f"{split}_results.json").exists() for run in runs):
            protocol = json.loads((runs[0] / f"{split}_results.json").read_bytes())["protocol"]
            rows = [
                json.loads(line)
                for run in runs
                for line in (run / f"{split}_predictions.jsonl").read_bytes().splitlines()
            ]
            label_set = LabelSet(protocol["label_set"], protocol["labels"])
            found = Gold([row["senses"] for row in rows], label_set, protocol["gold_rule"]).score(
                [row["label"] for row in rows]
            )
            scores |= {f"{split}_{name}": found[name] for name in MEASURES}
    return scores


def write_tables(rows: Sequence[Row], folder: Path) -> str:
    """Write `results.csv`, `.md` and `.tex`, and for a grid of two flags `results.png`. Returns the Markdown."""
    summaries = [summarise(row, folder) for row in rows]
    with (folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["row", "score", "mean", "spread", "seeds", "paper"])
        for row, summary in zip(rows, summaries, strict=True):
            name = re.sub(r"^(?=[=+\-@\t\r])", "'", row.name)  # Or a spreadsheet takes it for a formula.
            writer.writerows([name, score, *values, row.paper.get(score)] for score, values in summary.items())

    scores = list(dict.fromkeys(score for summary in summaries for score in summary))
    header = ["Row", "Seeds", *scores]
    body = [
        [
            row.name,
            f"{max((values.seeds for values in summary.values()), default=0)} of {len(row.seeds)}",
            *(_cell_text(summary.get(score), row.paper.get(score)) for score in scores),
        ]
        for row, summary in zip(rows, summaries, strict=True)
    ]
    lines = [" & ".join(map(_latex, line)) + r" \\" for line in (header, *body)]
    latex = [rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", lines[0], r"\hline", *lines[1:], r"\end{tabular}"]
    (folder / "results.tex").write_text("\n".join(latex) + "\n", encoding="utf-8")
    text = markdown.table(header, body)
    (folder / "results.md").write_text(text + "\n", encoding="utf-8")
    if scores and len(rows[0].point) == 2:
        _plot(
            rows, summaries, [score for score in scores if score.startswith("test_")] or scores, folder / "results.png"
        )
    return text


def _cell_text(summary: Summary | None, paper: float | None) -> str:
    ours = (
        ""
        if summary is None
        else f"{summary.mean:.2f}" + ("" if summary.spread is None else f" ± {summary.spread:.2f}")
    )
    return ours if paper is None else f"{ours} (paper: {paper:.2f})"


def _latex(text: str) -> str:
    escaped = re.sub(r"[\\~^<>&%$#_{}]", lambda found: _LATEX.get(found[0], rf"\{found[0]}"), " ".join(text.split()))
    return escaped.replace("±", r"$\pm$")


def _plot(rows: Sequence[Row], summaries: Sequence[dict[str, Summary]], scores: Sequence[str], path: Path) -> None:
    """A panel for each score, with the grid's second flag across and a line for each value of its first."""
    first, second = rows[0].point
    figure = Figure(figsize=(5 * len(scores), 4), layout="constrained")
    for axes, score in zip(figure.subplots(1, len(scores), squeeze=False)[0], scores, strict=True):
        lines = defaultdict(list)
        for row, summary in zip(rows, summaries, strict=True):
            if score in summary:
                lines[f"{row.system}, {first}={row.point[first]}"].append((row.point[second], summary[score].mean))
        for label, points in lines.items():
            across, means = zip(*points, strict=True)
            axes.plot(
                [value.replace("$", r"\$") for value in across], means, marker="o", label=label.replace("$", r"\$")
            )
        axes.set(xlabel=second, ylabel=f"{score} (%)")
    axes.legend(fontsize=8)
    figure.savefig(path, dpi=110)
