"""The pipeline on GDTB's raw documents, against the relations that GDTB has between the same two sentences.

python -m benchmarks.running_text [--model M] [--data_dir GUM] [--split test]
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sklearn.metrics import roc_auc_score
from transformers import pipeline

from benchmarks.gdtb_documents import documents
from hf_cpkd.markdown import table
from hf_cpkd.modeling.senses import at_level

_TYPE, _SENSE, _ARG1, _ARG2 = 0, 8, 14, 20  # Fields of the stand-off format.
_UNRELATED = ("EntRel", "NoRel")


class Gold(NamedTuple):
    type: str
    sense: str


def gold_between(relation: dict[str, Any], rows: list[list[str]]) -> Gold:
    """A row whose later argument starts in the second sentence, and whose earlier one ends in the first."""
    found = []
    for row in rows:
        first, second = sorted([int(offset) for offset in re.findall(r"\d+", row[arg])] for arg in (_ARG1, _ARG2))
        if (
            relation["arg1_start"] < max(first) <= relation["arg1_end"]
            and relation["arg2_start"] <= min(second) < relation["arg2_end"]
        ):
            found.append(Gold(row[_TYPE], row[_SENSE]))
    return next((gold for gold in found if gold.type == relation["type"]), found[0] if found else Gold("none", ""))


def labelled(flags: argparse.Namespace) -> Iterator[tuple[dict[str, Any], Gold]]:
    pipe = pipeline("implicit-discourse", model=flags.model)
    for text, rows in documents(flags.data_dir, flags.split):
        for relation in pipe(text):
            yield relation, gold_between(relation, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="By default the bundled one.")
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    parser.add_argument("--split", default="test")
    pairs = list(labelled(parser.parse_args()))
    counts = Counter((relation["type"], gold.type) for relation, gold in pairs)
    types, body = sorted({gold.type for _, gold in pairs}), []
    for kind in ("Implicit", "Explicit"):
        agreed = [(relation["label"], gold.sense) for relation, gold in pairs if relation["type"] == gold.type == kind]
        right = [sum(at_level(ours, level) == at_level(gold, level) for ours, gold in agreed) for level in (2, 1)]
        body.append([kind, *(counts[kind, name] for name in types), *(f"{count / len(agreed):.3f}" for count in right)])
    print(table(["Marked as", *types, "Second-level accuracy", "Top-level accuracy"], body))

    scored = sorted(
        (relation["score"], gold.type in _UNRELATED)
        for relation, gold in pairs
        if relation["type"] == "Implicit" and gold.type in ("Implicit", *_UNRELATED)
    )
    unrelated = [is_unrelated for _, is_unrelated in scored]
    quarter = unrelated[: len(unrelated) // 4]
    area = roc_auc_score(unrelated, [-score for score, _ in scored])
    print(
        f"\nEntRel and NoRel are {sum(unrelated)} of {len(scored)} pairs, and a low score has a ROC AUC of {area:.3f}."
    )
    print(f"They are {sum(quarter)} of the {len(quarter)} with the lowest scores.")


if __name__ == "__main__":
    main()
