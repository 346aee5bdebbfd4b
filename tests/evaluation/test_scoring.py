import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from hf_cpkd.evaluation import statistics
from hf_cpkd.evaluation.conll16 import score_conll16
from hf_cpkd.evaluation.scoring import Gold, per_sense, score
from hf_cpkd.presets import LABEL_SETS, load_label_set

SENSES = st.sampled_from(LABEL_SETS["pdtb3-17"][:10])
ROWS = st.lists(st.tuples(SENSES, SENSES), min_size=1, max_size=60)


@given(ROWS)
def test_scores_equal_scikit_learns(rows):
    found = score([predicted for _, predicted in rows], [[gold] for gold, _ in rows])
    for prefix, depth in (("", 2), ("level1_", 1)):
        gold, predicted = ([".".join(sense.split(".")[:depth]) for sense in side] for side in zip(*rows, strict=True))
        assert found[f"{prefix}accuracy"] == pytest.approx(accuracy_score(gold, predicted))
        assert found[f"{prefix}macro_f1"] == pytest.approx(
            f1_score(gold, predicted, labels=sorted(set(gold)), average="macro")
        )


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(ROWS)
def test_the_table_per_sense_equals_scikit_learns(rows):
    table = per_sense(rows)
    expected = precision_recall_fscore_support(*zip(*rows, strict=True), labels=list(table), zero_division=0)
    for name, values in zip(("precision", "recall", "f1", "gold"), expected, strict=True):
        assert [row[name] for row in table.values()] == pytest.approx(values)


def test_gold_rules_and_rows_left_out():
    senses = [
        ["Contingency.Cause.Reason", "Expansion.Conjunction"],
        ["NoRel", "Comparison.Contrast"],
        ["Contingency.Cause+Belief"],
        [],
    ]
    predictions = ["expansion.conjunction", "Comparison.Contrast", "Contingency.Cause", "EntRel"]
    first, either = (Gold(senses, load_label_set("pdtb3-17"), rule) for rule in ("first", "any"))
    assert first.left_out == {"NoRel is outside the label set": 1, "no gold sense": 1}
    assert (first.score(predictions)["accuracy"], first.score(predictions)["level1_accuracy"]) == (0, 1 / 2)
    assert (either.score(predictions)["accuracy"], either.score(predictions)["level1_accuracy"]) == (2 / 3, 1)


def test_the_accuracy_interval_matches_the_normal_approximation():
    low, high = statistics.intervals(["A"] * 600 + ["B"] * 400, [["A"]] * 1000)["accuracy"]
    margin = 1.96 * np.sqrt(0.6 * 0.4 / 1000)
    assert (low, high) == pytest.approx((0.6 - margin, 0.6 + margin), abs=0.002)


def test_the_paired_test_matches_mcnemars():
    first, second = "A" * 300 + "A" * 10 + "B" * 22 + "B" * 168, "A" * 300 + "B" * 10 + "A" * 22 + "B" * 168
    found = statistics.compare(first, second, [["A"]] * 500)["accuracy"]
    assert found["difference"] == pytest.approx(12 / 500)
    assert found["p_value"] == pytest.approx(binomtest(10, 32).pvalue, abs=0.006)
    assert found["interval"] == pytest.approx([0.024 - 0.022, 0.024 + 0.022], abs=0.003)
    assert statistics.compare(first, first, [["A"]] * 500)["macro_f1"] == {
        "difference": 0,
        "interval": [0, 0],
        "p_value": 1,
    }


def test_the_official_conll_rules():
    rows = [
        ("Implicit", ["Comparison.Contrast", "Temporal.Synchrony"], "Temporal.Synchrony"),  # Any gold sense is right.
        ("Implicit", ["Comparison"], "Comparison.Contrast"),  # Skipped: not one of the 15.
        ("Implicit", ["Comparison.Contrast"], "Expansion.Conjunction"),  # No non-explicit row has that as its gold.
        ("EntRel", ["EntRel"], "Comparison.Contrast"),
        ("Explicit", ["Expansion.Conjunction"], "Expansion.Conjunction"),
    ]
    types, golds, predictions = zip(*rows, strict=True)
    assert score_conll16(predictions, golds, types) == {
        "all": {"precision": 2 / 4, "recall": 2 / 4, "f1": 0.5, "rows": 4},
        "explicit": {"precision": 1, "recall": 1, "f1": 1, "rows": 1},
        "non_explicit": {"precision": 1 / 2, "recall": 1 / 3, "f1": 0.4, "rows": 3},
        "implicit_14": {"accuracy": 0, "rows": 2},
    }
