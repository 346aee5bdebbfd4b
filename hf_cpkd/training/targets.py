"""Chooses the answer word that a row is trained on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from hf_cpkd.corpora.record import Record
from hf_cpkd.evaluation.scoring import gold_labels, why_left_out
from hf_cpkd.modeling.configuration import PairClassifierConfig
from hf_cpkd.modeling.senses import falls_under

CONNECTIVE_RULES = ("sense", "paper", "any")
# The paper's answer words for connectives of two words.
SHORT_FORMS = {"for instance": "instance", "for example": "example"}
# Settles the word of a third-level sense where training has no connectives to count.
_BY_MEANING = {
    "Reason": "because",
    "Result": "so",
    "Precedence": "then",
    "Succession": "previously",
    "Arg2-as-manner": "by",
    "Arg1-as-manner": "thereby",
}


class Targets:
    """A row's target is its annotated connective if that is an answer, and else the commonest answer of its sense."""

    def __init__(self, config: Any, train_records: Iterable[Record], rule: str) -> None:
        self._labels, self._predicted, self._rule = config.label_set, config.label2id, rule
        self._is_classifier = config.model_type == PairClassifierConfig.model_type
        self._words = [answer["text"].casefold() for answer in config.answers]
        self._senses = [answer["sense"] for answer in config.answers]
        self._answers_of: dict[str, list[int]] = defaultdict(list)
        for answer, label_id in enumerate(config.answer_label_ids):
            self._answers_of[config.id2label[label_id]].append(answer)
        self._counts: Counter[tuple[str | None, int | None]] = Counter()
        for record in train_records:
            if label := self.label(record):
                self._counts.update([(record["senses"][0], self._annotated(record)), (label, self._annotated(record))])

    def label(self, record: Record) -> str | None:
        """The label of the row's first sense, if the label set has one."""
        return next(iter(gold_labels(record["senses"], self._labels)), None)

    def answer(self, record: Record) -> int | None:
        """The index of the row's target among the answers, if its label has any."""
        if self._is_classifier:  # Its answers are the annotated connectives themselves.
            return self._annotated(record)
        label = self.label(record)
        if label not in self._answers_of:
            return None
        sense, annotated, candidates = record["senses"][0], self._annotated(record), self._answers_of[label]
        if annotated is not None and (self._rule == "paper" or annotated in candidates):
            return annotated
        # Under a top-level label, only some of the words are the sense's own, and maybe none.
        own = [answer for answer in candidates if falls_under(sense, self._senses[answer])]
        counted, by_meaning = sense if own else label, _BY_MEANING.get(sense.rpartition(".")[2])
        return max(
            own or candidates, key=lambda answer: (self._counts[counted, answer], self._words[answer] == by_meaning)
        )

    def credited(self, record: Record) -> list[bool]:
        """For each answer, whether it is a word of any gold sense."""
        labels = gold_labels(record["senses"], self._labels, "any")
        right = {answer for label in labels for answer in self._answers_of.get(label, ())}
        return [answer in right for answer in range(len(self._words))]

    def trainable(self, records: Iterable[Record]) -> tuple[list[Record], Counter[str]]:
        """The rows whose label the model can predict, and why the others are left out."""
        kept, left_out = [], Counter[str]()
        for record in records:
            if (label := self.label(record)) in self._predicted:
                kept.append(record)
            else:
                left_out[f"{label} has no answer word" if label else why_left_out(record["senses"])] += 1
        if not kept:
            reasons = "; ".join(f"{reason} ({count})" for reason, count in left_out.most_common(3))
            raise ValueError(
                f"No training row can be used: {reasons or 'there are none'}. Pass an answer set for your senses "
                "(--answer_set; for the classifier --label_set), and check that the senses are there "
                "(--sense_column for a table)."
            )
        return kept, left_out

    def _annotated(self, record: Record) -> int | None:
        connective = "".join(record["connectives"][:1]).casefold()
        spellings = (connective, SHORT_FORMS.get(connective, connective))
        return next((self._words.index(word) for word in spellings if word in self._words), None)


def annotated_connectives(records: Iterable[Record], labels: Sequence[str]) -> dict[str, str]:
    """Each connective of the rows under `labels`, with its commonest label: what ICP learns to predict."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        if connective := "".join(record["connectives"][:1]).casefold():
            counts[connective].update(gold_labels(record["senses"], labels))
    return {connective: found.most_common(1)[0][0] for connective, found in sorted(counts.items()) if found}
