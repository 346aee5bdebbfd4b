"""Stores the baseline of KD-EDRR: each explicit connective gets the top-level sense that it has most often in train.

python -m benchmarks.commonest_sense [--data_dir GUM]
"""

import argparse
import json
from collections import Counter

import hf_cpkd
from benchmarks.stored_predictions import folder_of
from hf_cpkd.evaluation.scoring import Gold
from hf_cpkd.presets import load_label_set
from hf_cpkd.training.targets import annotated_connectives


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    data = hf_cpkd.load_corpus("gdtb", parser.parse_args().data_dir, types="Explicit")
    label_set, folder = load_label_set("pdtb-top"), folder_of("Commonest sense")
    senses = annotated_connectives(data["train"].to_list(), label_set.labels)
    fallback = Counter(labels[0] for labels in Gold(data["train"]["senses"], label_set).labels).most_common(1)[0][0]
    rows = ({"id": row["id"], "label": senses.get(row["connectives"][0].casefold(), fallback)} for row in data["test"])
    folder.mkdir(exist_ok=True)
    (folder / "seed-1-test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    print('To score it: python -m benchmarks.systems "Commonest sense" --explicit')


if __name__ == "__main__":
    main()
