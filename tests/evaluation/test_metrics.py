import evaluate
import pytest

import hf_cpkd
from tests.support.checks import ROOT

PREDICTIONS = ["Comparison.Contrast", "Comparison.Contrast", "EntRel"]
REFERENCES = ["Comparison.Contrast.Opposition", ["Comparison.Concession", "Comparison.Contrast"], "EntRel"]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)


def test_the_metric_loads_from_its_folder():
    metric = evaluate.load(str(ROOT / "metrics/discourse_senses"))
    expected = {"accuracy": 2 / 3, "macro_f1": 5 / 9, "level1_accuracy": 1, "level1_macro_f1": 1, "rows_left_out": 0}
    assert metric.compute(predictions=PREDICTIONS, references=REFERENCES) == pytest.approx(expected)
    for prediction, reference in zip(PREDICTIONS, REFERENCES, strict=True):
        metric.add(prediction=prediction, reference=reference)
    scores = metric.compute(label_set="pdtb2-11", gold_rule="any")
    assert (scores["accuracy"], scores["rows_left_out"]) == (1, 1)


def test_the_metrics_combine():
    both = evaluate.combine([str(ROOT / "metrics" / name) for name in ("discourse_senses", "conll16_senses")])
    scores = both.compute(predictions=PREDICTIONS, references=REFERENCES, types=["Implicit", "Explicit", "EntRel"])
    assert (scores["accuracy"], scores["explicit_f1"], scores["all_rows"]) == (2 / 3, 1, 2)


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ("ab", ["a", "b"], "must be a list"),
        (["a", 1], ["a", "b"], "but one is 1"),
        ([{"label": "a"}], ["a"], "take the `label`"),
        (["a"], [None], "references must hold sense names"),
        (["a"], ["a", "b"], "1 predictions and 2 references"),
        ([], [], "there must be a row"),
    ],
)
def test_nothing_is_coerced(predictions, references, message):
    with pytest.raises(ValueError, match=message):
        hf_cpkd.SenseMetric().compute(predictions=predictions, references=references)
