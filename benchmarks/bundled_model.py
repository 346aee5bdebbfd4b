"""A model on GDTB and on natural text. By default the bundled one.

python -m benchmarks.bundled_model [--model M] [--data_dir GUM] [--split test] [--discogem FILE] [--disrpt FILE]
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import pipeline

import hf_cpkd
from benchmarks.systems import is_between_sentences
from hf_cpkd.evaluation.scoring import Gold, outcomes
from hf_cpkd.evaluation.statistics import intervals
from hf_cpkd.markdown import table
from hf_cpkd.presets import load_label_set

BINS = 10


def calibration_error(scores: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between score and accuracy, over bins of equal width."""
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - is_right)).sum() / len(scores))


def scored(name: str, rows: Sequence[dict[str, Any]], gold_rule: str = "first") -> list[Any]:
    """A line of the table, for rows that have their results."""
    gold = Gold([row["senses"] for row in rows], load_label_set("pdtb3-17"), gold_rule)
    labels = [row["label"] for row in rows]
    scores, predicted = gold.score(labels), gold.select(labels)
    is_right = np.array([ours == theirs for ours, theirs in outcomes(predicted, gold.labels)])
    error = calibration_error(np.array([rows[index]["score"] for index in gold.rows]), is_right)
    accuracy = "{:.3f} ({:.3f} to {:.3f})".format(scores["accuracy"], *intervals(predicted, gold.labels)["accuracy"])
    others = (scores["macro_f1"], scores["level1_accuracy"], error)
    return [name, len(gold.rows), accuracy, *(f"{value:.3f}" for value in others)]


def same_in_both_spellings(pipe: Any, path: Path) -> str:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [row for row in rows if row["rel_type"] == "implicit" and "_reddit_" not in row["doc"]]
    tokenised, natural = (
        np.array([result["label"] for result in pipe([{"arg1": row[first], "arg2": row[second]} for row in rows])])
        for first, second in (("unit1_txt", "unit2_txt"), ("u1_raw", "u2_raw"))
    )
    return f"{(tokenised == natural).mean():.3f} of {len(rows)} pairs get the same label in both spellings."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    parser.add_argument("--split", default="test")
    parser.add_argument("--discogem", help="DiscoGeM's pairs, as a table of arg1, arg2 and senses.")
    parser.add_argument("--disrpt", type=Path, help="A DISRPT file of GDTB, which spells each pair in two ways.")
    flags = parser.parse_args()
    pipe, gdtb = pipeline("implicit-discourse", model=flags.model), hf_cpkd.load_corpus("gdtb", flags.data_dir)

    def labelled(dataset: Any) -> list[dict[str, Any]]:
        return [row | result for row, result in zip(dataset, pipe(dataset), strict=True)]

    rows = labelled(gdtb[flags.split])
    body = [
        scored(f"GDTB {flags.split}", rows),
        scored("Its rows between sentences", list(filter(is_between_sentences, rows))),
        scored("Its rows whose Arg2 opens with a capital", [row for row in rows if row["arg2"][0].isupper()]),
    ]
    if flags.split == "test":
        body.append(scored("GDTB gentle (out of domain)", labelled(gdtb["gentle"])))
    if flags.discogem:
        discogem = hf_cpkd.load_corpus("table", data_files={"test": flags.discogem})["test"]
        body.append(scored("DiscoGeM Wikipedia, any gold sense", labelled(discogem), "any"))
    print(table(["Data", "Rows", "Accuracy", "Macro-F1", "Top-level accuracy", "Calibration error"], body))
    if flags.disrpt:
        print(f"\n{same_in_both_spellings(pipe, flags.disrpt)}")


if __name__ == "__main__":
    main()
