"""Accuracy and macro-F1 at both sense levels. A row's gold is the list of labels that count as right for it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from hf_cpkd.modeling.senses import ALL_BUT, at_level, label_of
from hf_cpkd.presets import LabelSet
from hf_cpkd.presets.spelling import spell_sense

GOLD_RULES = ("first", "any")
# A score's prefix, with the depth to which labels are cut for it.
LEVELS = {"": None, "level1_": 1}
MEASURES = ("accuracy", "macro_f1")
SCORE_NAMES = tuple(prefix + measure for prefix in LEVELS for measure in MEASURES)

Outcome = tuple[str, str]


def second_level_labels(sense_lists: Iterable[Sequence[str]]) -> LabelSet:
    """The label set for gold that comes with none."""
    labels = {at_level(spell_sense(sense), 2) for senses in sense_lists for sense in senses}
    return LabelSet("second level of the gold", sorted(labels))


def gold_labels(senses: Sequence[str], labels: Sequence[str], gold_rule: str = "first") -> list[str]:
    """The labels that count as right for a row. Empty if the label set leaves the row out."""
    if gold_rule not in GOLD_RULES:
        raise ValueError(f"gold_rule must be {' or '.join(map(repr, GOLD_RULES))}, but got {gold_rule!r}.")
    found = (label_of(spell_sense(sense), labels) for sense in (senses[:1] if gold_rule == "first" else senses))
    return list(dict.fromkeys(filter(None, found)))


def why_left_out(senses: Sequence[str]) -> str:
    """The reason to give for a row that has no gold label."""
    return f"{senses[0]} is outside the label set" if senses else "no gold sense"


def predicted_label(prediction: str, labels: Sequence[str]) -> str:
    """The label that a prediction falls under. One outside the label set stays as it is, and is wrong."""
    return label_of(spell_sense(prediction), labels) or spell_sense(prediction)


def outcomes(predictions: Sequence[str], golds: Sequence[Sequence[str]], level: int | None = None) -> list[Outcome]:
    """Each row's (gold, predicted). Of several golds, the one that was predicted counts, or else the first."""
    pairs = []
    for prediction, gold in zip(predictions, golds, strict=True):
        predicted, accepted = at_level(prediction, level), [at_level(label, level) for label in gold]
        pairs.append((predicted if predicted in accepted else accepted[0], predicted))
    return pairs


def measure(kinds: Sequence[Outcome], counts: np.ndarray) -> dict[str, np.ndarray]:
    """Accuracy and macro-F1 for each row of `counts`, which says how often each outcome of `kinds` occurs."""
    senses = np.array(sorted({gold for gold, _ in kinds}))
    is_gold, is_predicted = (np.array(side)[:, None] == senses for side in zip(*kinds, strict=True))
    gold, predicted, right = (counts.astype(float) @ mask for mask in (is_gold, is_predicted, is_gold & is_predicted))
    f1 = 2 * right / np.maximum(gold + predicted, 1)
    # The mean is over the senses that occur in the gold.
    return {"accuracy": right.sum(-1) / gold.sum(-1), "macro_f1": f1.sum(-1) / (gold > 0).sum(-1)}


def score(predictions: Sequence[str], golds: Sequence[Sequence[str]]) -> dict[str, float]:
    """The four scores, as fractions."""
    scores: dict[str, float] = {}
    for prefix, level in LEVELS.items():
        tally = Counter(outcomes(predictions, golds, level))
        scores |= {
            prefix + name: float(value) for name, value in measure(list(tally), np.array([*tally.values()])).items()
        }
    return scores


def precision_recall_f1(right: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(predicted + gold, 1),
    }


def per_sense(pairs: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    """Precision, recall, F1 and counts for each sense that is gold or predicted."""
    gold, predicted = (Counter(side) for side in zip(*pairs, strict=True))
    right = Counter(sense for sense, prediction in pairs if sense == prediction)
    return {
        sense: {
            **precision_recall_f1(right[sense], predicted[sense], gold[sense]),
            "gold": gold[sense],
            "predicted": predicted[sense],
        }
        for sense in sorted(gold | predicted)
    }


def balanced_rows(labels: Sequence[str], seed: int) -> list[int]:
    """The indexes, in order, of as many rows of each label as the rarest has."""
    # A hash draws the same rows on every machine and library version.
    order = sorted(range(len(labels)), key=lambda index: hashlib.sha256(f"{seed}:{index}".encode()).digest())
    counts = Counter(labels)
    rarest = min(counts.values())
    return sorted(index for label in counts for index in [row for row in order if labels[row] == label][:rarest])


class Gold:
    """The gold senses of some rows, seen through a label set."""

    def __init__(self, sense_lists: Iterable[Sequence[str]], label_set: LabelSet, gold_rule: str = "first") -> None:
        self.label_set, self.gold_rule = label_set, gold_rule
        self.rows: list[int] = []
        self.labels: list[list[str]] = []
        self.left_out: Counter[str] = Counter()
        for index, senses in enumerate(sense_lists):
            if labels := gold_labels(senses, label_set.labels, gold_rule):
                self.rows.append(index)
                self.labels.append(labels)
            else:
                self.left_out[why_left_out(senses)] += 1

    def require_rows(self, name: str) -> None:
        if not self.rows:
            reasons = "; ".join(f"{reason} ({count})" for reason, count in self.left_out.most_common(3))
            raise ValueError(
                f"No row of {name} can be scored under the label set {self.label_set.name}: "
                f"{reasons or 'it is empty'}. Choose a label set that fits, and check that the senses are there "
                "(--sense_column for a table)."
            )

    def select(self, predictions: Sequence[str]) -> list[str]:
        """Of the predictions for all rows, those for the scored rows, as labels."""
        return [predicted_label(predictions[index], self.label_set.labels) for index in self.rows]

    def score(self, predictions: Sequence[str]) -> dict[str, float]:
        """The four scores of the predictions for all rows. One-versus-all adds `f1` and `balanced_f1`."""
        selected = self.select(predictions)
        scores = score(selected, self.labels)
        if self.positive:
            pairs = outcomes(selected, self.labels)
            subsets = {"f1": pairs, "balanced_f1": [pairs[index] for index in self._balanced_rows()]}
            scores |= {name: per_sense(rows).get(self.positive, {"f1": 0.0})["f1"] for name, rows in subsets.items()}
        return scores

    @property
    def positive(self) -> str | None:
        """The sense that stands against all others, if the label set is one-versus-all."""
        others = [label for label in self.label_set.labels if label not in ALL_BUT]
        return others[0] if len(others) == 1 and f"All but {others[0]}" in self.label_set.labels else None

    def _balanced_rows(self) -> list[int]:
        return balanced_rows([labels[0] for labels in self.labels], seed=0)

    def protocol(self) -> dict[str, object]:
        return {
            "label_set": self.label_set.name,
            "labels": self.label_set.labels,
            "gold_rule": self.gold_rule,
            "rows": len(self.rows),
            "left_out": dict(self.left_out),
            **({"balanced_rows": len(self._balanced_rows())} if self.positive else {}),
        }
