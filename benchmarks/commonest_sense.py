"""The baseline of KD-EDRR: each explicit connective gets the top-level sense that it has most often in train.

python -m benchmarks.commonest_sense [--data_dir GUM]
"""

import argparse
import json
from collections import Counter

import hf_cpkd
from hf_cpkd.evaluation.scoring import Gold
from hf_cpkd.evaluation.statistics import intervals
from hf_cpkd.presets import load_label_set
from hf_cpkd.training.targets import annotated_connectives


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    data = hf_cpkd.load_corpus("gdtb", parser.parse_args().data_dir, types="Explicit")
    label_set = load_label_set("pdtb-top")
    senses = annotated_connectives(data["train"].to_list(), label_set.labels)
    fallback = Counter(labels[0] for labels in Gold(data["train"]["senses"], label_set).labels).most_common(1)[0][0]
    predictions = [senses.get(connectives[0].casefold(), fallback) for connectives in data["test"]["connectives"]]
    gold = Gold(data["test"]["senses"], label_set)
    scores = {**gold.score(predictions), "intervals": intervals(gold.select(predictions), gold.labels)}
    print(json.dumps(scores | {"rows": len(gold.rows)}, indent=2))


if __name__ == "__main__":
    main()
