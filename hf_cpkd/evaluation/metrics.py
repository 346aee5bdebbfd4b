"""The scores as `evaluate` metrics."""

import reprlib
from collections.abc import Iterable
from typing import Any

import datasets
import evaluate

from hf_cpkd.corpora.record import spell_type
from hf_cpkd.evaluation.conll16 import score_conll16
from hf_cpkd.evaluation.scoring import Gold, second_level_labels
from hf_cpkd.presets import LabelSetSource, load_label_set
from hf_cpkd.presets.files import FOLDER

_TEXT = datasets.Value("string")


def _rows(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | dict) or not isinstance(values, Iterable):
        raise ValueError(f"{name} must be a list with an item for each row, but got {reprlib.repr(values)}.")
    return list(values)


def _sense(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(
            f"{name} must hold sense names such as 'Contingency.Cause', but one is {reprlib.repr(value)}. "
            "Turn ids into names with config.id2label, and take the `label` of a pipeline's result."
        )
    return str(value)


class _SenseLists(evaluate.Metric):
    """Checks the inputs first, since evaluate would silently turn a number into text, and text into letters."""

    def _describe(self, description: str, **more_features: Any) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=description,
            citation=(FOLDER / "citations.bib").read_text(encoding="utf-8"),
            inputs_description="predictions: a sense for each row. references: its gold sense, or a list of them.",
            features=datasets.Features(predictions=_TEXT, references=datasets.Sequence(_TEXT), **more_features),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **columns: Any) -> None:
        """Add the predictions and references of several rows."""
        predictions = [_sense("predictions", value) for value in _rows("predictions", predictions)]
        references = [
            [
                _sense("references", sense)
                for sense in (gold if isinstance(gold, Iterable) and not isinstance(gold, str) else [gold])
            ]
            for gold in _rows("references", references)
        ]
        columns = {name: _rows(name, values) for name, values in columns.items()}
        if not predictions or any(len(column) != len(predictions) for column in (references, *columns.values())):
            raise ValueError(
                f"Got {len(predictions)} predictions and {len(references)} references. "
                "Every input needs one item for each row, and there must be a row."
            )
        super().add_batch(predictions=predictions, references=references, **columns)

    def add(self, *, prediction: Any = None, reference: Any = None, **columns: Any) -> None:
        """Add the prediction and reference of one row."""
        self.add_batch(predictions=[prediction], references=[reference], **{k: [v] for k, v in columns.items()})


class SenseMetric(_SenseLists):
    """`accuracy`, `macro_f1`, `level1_accuracy` and `level1_macro_f1`. `compute` takes `label_set` and `gold_rule`."""

    def _info(self) -> evaluate.MetricInfo:
        return self._describe("Accuracy and macro-F1 of discourse senses, at the label set's level and the top level.")

    def _compute(
        self,
        predictions: list[str],
        references: list[list[str]],
        label_set: LabelSetSource | None = None,
        gold_rule: str = "first",
        types: Any = None,  # Unused, but evaluate.combine hands every option to every metric.
    ) -> dict[str, float]:
        labels = second_level_labels(references) if label_set is None else load_label_set(label_set)
        gold = Gold(references, labels, gold_rule)
        gold.require_rows("the references")
        return {**gold.score(predictions), "rows_left_out": gold.left_out.total()}


class Conll16Metric(_SenseLists):
    """The scores of the CoNLL-2016 task. It also takes `types`, the gold relation types."""

    def _info(self) -> evaluate.MetricInfo:
        return self._describe("Precision, recall and F1 of the CoNLL-2016 sense classification task.", types=_TEXT)

    def _compute(
        self, predictions: list[str], references: list[list[str]], types: list[str], **other_metrics_options: Any
    ) -> dict[str, float]:
        scores = score_conll16(predictions, references, [spell_type(name) for name in types])
        return {f"{group}_{name}": value for group, values in scores.items() for name, value in values.items()}
