import pytest

import hf_cpkd
from hf_cpkd.training.hints import Hints
from hf_cpkd.training.targets import Targets


def row(sense, connective=""):
    return {"senses": [sense, "Expansion.Conjunction"], "connectives": [connective, "and"]}


TRAIN = [
    *[row("Comparison.Concession.Arg2-as-denier", "but")] * 3,
    row("Comparison.Concession.Arg2-as-denier", "Nevertheless"),
    *[row("Expansion.Level-of-detail.Arg2-as-detail", "specifically")] * 2,
    row("Expansion.Conjunction", "and"),
]


@pytest.mark.parametrize(
    ("record", "options", "rule", "word"),
    [
        (row("Comparison.Contrast", "However"), {}, "sense", "however"),
        (row("Comparison.Concession.Arg2-as-denier", "but"), {}, "paper", "but"),
        (row("Comparison.Concession.Arg2-as-denier", "but"), {}, "sense", "nevertheless"),
        (row("Comparison.Concession.Arg2-as-denier", "still"), {}, "paper", "nevertheless"),
        (row("Contingency.Cause.Reason"), {}, "sense", "because"),
        (row("Contingency.Cause.Result", "as a result"), {}, "sense", "so"),
        (row("Temporal.Asynchronous.Precedence"), {}, "sense", "then"),
        (row("Expansion.Manner.Arg1-as-manner"), {}, "sense", "thereby"),
        (row("Expansion.Instantiation", "for example"), {"answer_set": "conll16"}, "sense", "example"),
        (row("Expansion.Disjunction", "and"), {}, "paper", None),
        (row("Expansion.Disjunction", "or"), {"label_set": "pdtb-top"}, "paper", "specifically"),
        (row("Expansion.Substitution.Arg2-as-subst"), {"label_set": "pdtb-top"}, "paper", "instead"),
    ],
)
def test_gold_connective(backbone, record, options, rule, word):
    config = hf_cpkd.prompt_config(backbone, **options)
    answer = Targets(config, TRAIN, rule).answer(record)
    assert (None if answer is None else config.answers[answer]["text"]) == word


def test_rows_without_a_target_are_counted(backbone):
    records = [*TRAIN, row("Expansion.Disjunction"), row("NoRel"), {"senses": [], "connectives": []}]
    kept, left_out = Targets(hf_cpkd.prompt_config(backbone), records, "sense").trainable(records)
    assert kept == TRAIN
    assert left_out == {
        "Expansion.Disjunction has no answer word": 1,
        "NoRel is outside the label set": 1,
        "no gold sense": 1,
    }


def test_hints_fall_on_a_seeded_share_of_rows():
    def hinted(ratio, seed):
        return {index for index in range(5000) if Hints(ratio, seed).text(str(index), "A")}

    assert 450 < len(hinted(0.1, 1)) < 550
    assert len(hinted(0.1, 1) & hinted(0.1, 2)) < 100
    assert (len(hinted(0, 1)), len(hinted(1, 1))) == (0, 5000)
    assert Hints(1).text("x", "Contingency.Cause") == " Answer: contingency"
    assert Hints(1, style="full").text("x", "Contingency.Cause") == " Answer: contingency.cause"
