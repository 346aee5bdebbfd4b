"""The scores of the CoNLL-2016 sense classification task."""

from collections.abc import Iterator, Sequence
from typing import Any

from hf_cpkd.evaluation.scoring import precision_recall_f1
from hf_cpkd.evaluation.statistics import compare
from hf_cpkd.presets import LABEL_SETS
from hf_cpkd.presets.spelling import spell_sense

SENSES = LABEL_SETS["conll16-15"]
_CPKD_MEASURE = "implicit_14"


def _groups(golds: Sequence[Sequence[str]], types: Sequence[str]) -> Iterator[tuple[str, dict[int, list[str]]]]:
    """Each group of relations that is scored, as row indexes with the senses that count as right."""
    spelt = {index: [spell_sense(sense) for sense in senses] for index, senses in enumerate(golds)}
    rows = {index: senses for index, senses in spelt.items() if senses and senses[0] in SENSES}
    yield "all", rows
    yield "explicit", {index: senses for index, senses in rows.items() if types[index] == "Explicit"}
    yield "non_explicit", {index: senses for index, senses in rows.items() if types[index] != "Explicit"}
    implicit = [index for index in rows if types[index] == "Implicit" and rows[index][0] in LABEL_SETS["conll16-14"]]
    yield _CPKD_MEASURE, {index: rows[index][:1] for index in implicit}


def score_conll16(
    predictions: Sequence[str], golds: Sequence[Sequence[str]], types: Sequence[str]
) -> dict[str, dict[str, float]]:
    """The official scorer's `all`, `explicit` and `non_explicit`, and the accuracy of CP-KD, `implicit_14`."""
    scores = {}
    for group, rows in _groups(golds, types):
        pairs = [(spell_sense(predictions[index]), senses) for index, senses in rows.items()]
        first_golds = {senses[0] for senses in rows.values()}
        right = sum(sense in senses for sense, senses in pairs)
        # The official scorer takes a wrong sense that is no row's first gold for no prediction at all.
        predicted = sum(sense in senses or sense in first_golds for sense, senses in pairs)
        official = precision_recall_f1(right, predicted, len(rows))
        scores[group] = ({"accuracy": official["recall"]} if group == _CPKD_MEASURE else official) | {"rows": len(rows)}
    return scores


def compare_conll16(
    first: Sequence[str], second: Sequence[str], golds: Sequence[Sequence[str]], types: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """For each group, the paired test of the share of rows that are right, which the official scorer calls recall."""
    found = {}
    for group, rows in _groups(golds, types):
        if rows:
            one, other = ([spell_sense(system[index]) for index in rows] for system in (first, second))
            name = "accuracy" if group == _CPKD_MEASURE else "recall"
            found[group] = {name: compare(one, other, list(rows.values()))["accuracy"]}
    return found
