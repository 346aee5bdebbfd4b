"""The mean and spread of each row of a sweep, as CSV, Markdown and LaTeX, and a plot of a grid of two flags."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from hf_cpkd import markdown
from hf_cpkd.prediction.writers import spreadsheet_cell
from hf_cpkd.sweep.plan import SENSE_MEASURES, Row
from hf_cpkd.sweep.scores import Summary, summarise

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}


def write_tables(rows: Sequence[Row], folder: Path) -> str:
    """Write the scores, the scores per sense and, for a grid of two flags, a plot. Returns the first as Markdown."""
    summaries = [summarise(row, rows, folder) for row in rows]
    with (folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["row", "score", "mean", "spread", "seeds", "paper"])
        for row, summary in zip(rows, summaries, strict=True):
            for score, values in summary.items():
                writer.writerow([spreadsheet_cell(row.name), spreadsheet_cell(score), *values, row.paper.get(score)])

    scores = list(dict.fromkeys(score for summary in summaries for score in summary if " " not in score))
    overall, by_sense = [], []
    for row, summary in zip(rows, summaries, strict=True):
        seeds = f"{max((values.seeds for values in summary.values()), default=0)} of {len(row.seeds)}"
        overall.append([row.name, seeds, *(_cell_text(summary.get(score), row.paper.get(score)) for score in scores)])
        for sense in (score.removesuffix(" f1") for score in summary if score.endswith(" f1")):
            names = [f"{sense} {measure}" for measure in SENSE_MEASURES]
            by_sense.append([row.name, sense, *(_cell_text(summary[name], row.paper.get(name)) for name in names)])
    _write_table(["Row", "Sense", "Precision", "Recall", "F1"], by_sense, folder / "senses")
    if scores and len(rows[0].point) == 2:
        plotted = [score for score in scores if score.startswith("test_")] or scores
        _plot(rows, summaries, plotted, folder / "results.png")
    return _write_table(["Row", "Seeds", *scores], overall, folder / "results")


def _write_table(header: list[str], body: list[list[str]], stem: Path) -> str:
    lines = [" & ".join(map(_latex, line)) + r" \\" for line in (header, *body)]
    latex = [rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", lines[0], r"\hline", *lines[1:], r"\end{tabular}"]
    stem.with_suffix(".tex").write_text("\n".join(latex) + "\n", encoding="utf-8")
    text = markdown.table(header, body)
    stem.with_suffix(".md").write_text(text + "\n", encoding="utf-8")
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
