import json

import pytest

from tests.support import corpora


@pytest.fixture
def score(cli, tmp_path):
    def run(*contents, error=None):
        paths = [tmp_path / f"{index}.csv" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content)
        return cli("score", *paths, error=error)

    return run


GOLD = "id,sense\na,Contingency.Cause.Reason\nb,Comparison.Contrast\nc,Comparison.Concession\n"
SYSTEM = "ID;Label\nc;comparison.contrast\na;Contingency.Cause\nb;Comparison.Contrast\n"


def test_rows_are_matched_by_id_or_else_by_position(score):
    by_id = json.loads(score(GOLD, SYSTEM).out)
    assert (by_id["accuracy"], by_id["level1_accuracy"]) == (2 / 3, 1)
    assert json.loads(score(GOLD, "label\nContingency.Cause\nComparison.Contrast\nComparison.Contrast").out) == by_id


def test_two_systems_are_compared(score):
    finished = score(GOLD, SYSTEM, SYSTEM.replace("Contingency.Cause", "Cause"))
    found = json.loads(finished.out)
    assert (found["first"]["accuracy"], found["second"]["accuracy"]) == (2 / 3, 1 / 3)
    assert found["second_minus_first"]["accuracy"]["difference"] == pytest.approx(-1 / 3)
    assert found["second_minus_first"]["accuracy"]["p_value"] == 1
    assert "outside the label set: Cause (1)" in finished.err


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (SYSTEM.replace("c;", "d;"), "1 are missing and 1 are not in the gold, such as the id 'c'"),
        (SYSTEM.replace("c;", "a;"), "line 3: each row needs an id of its own"),
        (SYSTEM.replace("Contingency.Cause", ""), "line 3: a prediction is exactly one sense"),
        ("label\nEntRel", "has 3 rows and"),
        ("id,sense,guess\na,EntRel,NoRel", "no column 'label', only 'id', 'sense', 'guess'"),
        ("id,label,prediction\na,EntRel,NoRel", "both the columns 'label' and 'prediction'"),
    ],
)
def test_predictions_that_do_not_fit(score, system, message):
    score(GOLD, system, error=message)


def test_gold_and_predictions_in_one_file(cli, tmp_path):
    (path := tmp_path / "a.csv").write_text("sense,guess\nEntRel,NoRel\nNoRel,NoRel")
    assert json.loads(cli("score", path, path, "--prediction_column", "Guess").out)["accuracy"] == 0.5


def test_two_conll_systems_are_compared(cli, tmp_path):
    gold = corpora.write_conll(tmp_path / "gold.json", corpora.RELATIONS[:2])
    (tmp_path / "worse.json").write_text(gold.read_text().replace("Comparison.Contrast", "EntRel"))
    found = json.loads(cli("score", "--format", "conll16", gold, tmp_path / "worse.json", gold).out)
    assert found["second_minus_first"]["non_explicit"]["recall"]["difference"] == 0.5


def test_conll_scores_equal_the_official_scorers(cli, real_data):
    folder = real_data / "conll16-scoring"
    found = json.loads(cli("score", "--format", "conll16", folder / "relations.json", folder / "output.json").out)
    official = {
        "all": [0.6364, 0.5727, 0.6029],
        "explicit": [0.6, 0.375, 0.4615],
        "non_explicit": [0.6706, 0.6064, 0.6369],
    }
    assert {
        group: [round(found[group][name], 4) for name in ("precision", "recall", "f1")] for group in official
    } == official
