"""Accuracy on GDTB's test rows whose arguments both end a sentence. Rows within a sentence often give their sense away.

python -m benchmarks.between_sentences PREDICTIONS... [--data_dir GUM]
"""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import hf_cpkd
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.evaluation.scoring import Gold
from hf_cpkd.markdown import table
from hf_cpkd.presets import load_label_set

_ENDS_A_SENTENCE = re.compile(r"[.?!][\s\"'\u201d\u2019)\]]*$")


def is_between_sentences(row: Mapping[str, Any]) -> bool:
    return all(_ENDS_A_SENTENCE.search(row[arg]) for arg in ("arg1", "arg2"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", nargs="+", type=Path, help="JSON lines with `id` and `label`.")
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    flags = parser.parse_args()
    test = hf_cpkd.load_corpus("gdtb", flags.data_dir)["test"].to_list()
    rows = list(filter(is_between_sentences, test))
    gold, body = Gold([row["senses"] for row in rows], load_label_set("pdtb3-17")), []
    for path in flags.predictions:
        labels = {row["id"]: row["label"] for _, row in ReadOptions().json_objects(path)}
        scores = gold.score([labels[row["id"]] for row in rows])
        body.append([path, len(gold.rows), f"{scores['accuracy']:.3f}", f"{scores['level1_accuracy']:.3f}"])
    print(table(["Predictions", "Rows", "Accuracy", "Top-level accuracy"], body))


if __name__ == "__main__":
    main()
