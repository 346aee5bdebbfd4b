"""Systems on GDTB, over their seeds, from the predictions in benchmarks/predictions. The first is the baseline.

python -m benchmarks.systems "w/o KD" CP-KD [--data_dir GUM] [--split test] [--seeds 1] [--explicit]
"""

import argparse
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

import hf_cpkd
from benchmarks.stored_predictions import read_runs
from hf_cpkd.evaluation.scoring import Gold, outcomes, per_sense, score
from hf_cpkd.evaluation.statistics import RESAMPLES
from hf_cpkd.markdown import table
from hf_cpkd.presets import load_label_set

# A sense with this many training rows is common.
COMMON = 20
_ENDS_A_SENTENCE = re.compile(r"[.?!][\s\"'\u201d\u2019)\]]*$")

Row = Mapping[str, Any]


def is_between_sentences(row: Row) -> bool:
    """Rows within a sentence often give their sense away."""
    return all(_ENDS_A_SENTENCE.search(row[arg]) for arg in ("arg1", "arg2"))


def share_right(runs: Sequence[Sequence[str]], gold: Gold) -> np.ndarray:
    """For each scored row, the share of the seeds that get it right."""
    return np.mean([[ours == theirs for ours, theirs in outcomes(gold.select(run), gold.labels)] for run in runs], 0)


def with_interval(by_row: np.ndarray, sign: str = "") -> str:
    """The mean in percent, with its 95% bootstrap interval over rows."""
    means = np.random.default_rng(0).choice(by_row, (RESAMPLES, len(by_row))).mean(-1)
    mean, low, high = (f"{100 * value:{sign}.1f}" for value in (by_row.mean(), *np.percentile(means, [2.5, 97.5])))
    return f"{mean} ({low} to {high})"


def other_scores(run: Sequence[str], rows: Sequence[Row], gold: Gold, common: Collection[str]) -> dict[str, float]:
    predicted = gold.select(run)
    scores, pairs = score(predicted, gold.labels), outcomes(predicted, gold.labels)
    between = [pair for pair, index in zip(pairs, gold.rows, strict=True) if is_between_sentences(rows[index])]
    of_common = [found["f1"] for sense, found in per_sense(pairs).items() if sense in common and found["gold"]]
    return {
        "Between sentences": float(np.mean([ours == theirs for ours, theirs in between])),
        "Macro-F1": scores["macro_f1"],
        "Macro-F1, common senses": float(np.mean(of_common)),
        "Top-level accuracy": scores["level1_accuracy"],
    }


def with_spread(by_seed: Sequence[float]) -> str:
    spread = f" ± {100 * np.std(by_seed, ddof=1):.1f}" if len(by_seed) > 1 else ""
    return f"{100 * np.mean(by_seed):.1f}{spread}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="+")
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    parser.add_argument("--split", default="test")
    parser.add_argument("--seeds", nargs="+", default=["*"], help="By default, all that are stored.")
    parser.add_argument("--explicit", action="store_true", help="Score Explicit rows, at the top level.")
    flags = parser.parse_args()
    kind, labels = ("Explicit", "pdtb-top") if flags.explicit else ("Implicit", "pdtb3-17")
    data, label_set = hf_cpkd.load_corpus("gdtb", flags.data_dir, types=kind), load_label_set(labels)
    rows, gold = data[flags.split].to_list(), Gold(data[flags.split]["senses"], label_set)
    counts = Counter(label for [label] in Gold(data["train"]["senses"], label_set).labels)
    common = {label for label, count in counts.items() if count >= COMMON}
    systems = {
        system: read_runs(system, flags.split, flags.seeds, [row["id"] for row in rows]) for system in flags.systems
    }
    baseline, lines = share_right(systems[flags.systems[0]], gold), list[dict[str, str]]()
    for system, runs in systems.items():
        right, others = share_right(runs, gold), [other_scores(run, rows, gold, common) for run in runs]
        line = {
            "System": system,
            "Accuracy by seed": ", ".join(f"{100 * gold.score(run)['accuracy']:.1f}" for run in runs),
            "Mean accuracy": with_interval(right),
            "Gain": with_interval(right - baseline, "+") if lines else "",
        }
        lines.append(line | {name: with_spread([found[name] for found in others]) for name in others[0]})
    print(table(list(lines[0]), [list(line.values()) for line in lines]))
    print(f"\n{len(gold.rows)} rows; {len(common)} common senses.")


if __name__ == "__main__":
    main()
