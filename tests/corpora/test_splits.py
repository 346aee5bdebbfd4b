from collections import Counter

import pytest

from hf_cpkd import load_corpus
from hf_cpkd.corpora.splits import wsj_splits
from tests.support.tiny import toy_records, write_jsonl


@pytest.mark.parametrize(
    ("scheme", "fold", "sections"),
    [
        ("ji", 0, "vv" + "r" * 19 + "ee" + "uu"),
        ("lin", 0, "uu" + "r" * 20 + "veu"),
        ("patterson", 0, "vv" + "r" * 21 + "ee"),
        ("kim", 0, "vv" + "r" * 21 + "ee"),
        ("kim", 1, "eevv" + "r" * 21),
        ("kim", 11, "r" * 20 + "eevvr"),
    ],
)
def test_sections(scheme, fold, sections):
    names = {"r": "train", "v": "validation", "e": "test", "u": "unused"}
    assert wsj_splits([f"wsj_{section:02}07" for section in range(25)], scheme, fold) == [
        names[key] for key in sections
    ]


def test_cv10_tests_every_row_once_and_is_stratified_and_seeded(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", toy_records(120))
    folds = [load_corpus("table", path, split_scheme="cv10", fold=fold) for fold in range(10)]
    assert sorted(name for data in folds for name in data["test"]["id"]) == sorted(
        row["id"] for row in toy_records(120)
    )
    for data in folds:
        assert data.num_rows == {"train": 96, "validation": 12, "test": 12}
        assert set(Counter(senses[0] for senses in data["test"]["senses"]).values()) == {3}
    assert load_corpus("table", path, split_scheme="cv10", fold=0, split_seed=1)["test"][:] != folds[0]["test"][:]
