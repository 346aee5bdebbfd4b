import json

import numpy as np
import pytest

from benchmarks import stored_predictions, systems
from hf_cpkd.evaluation.scoring import Gold
from hf_cpkd.presets import load_label_set

ROWS = [
    {"id": "a", "arg1": "It rained.", "arg2": "We left.", "senses": ["Temporal"]},
    {"id": "b", "arg1": "We left", "arg2": "to eat.", "senses": ["Contingency"]},
    {"id": "c", "arg1": "It rained.", "arg2": "So what?", "senses": ["NoRel"]},
    {"id": "d", "arg1": 'She said, "Go."', "arg2": "He stayed.", "senses": ["Comparison"]},
]
GOLD = Gold([row["senses"] for row in ROWS], load_label_set("pdtb-top"))


def test_stored_runs_are_lined_up_by_id_and_averaged(tmp_path, monkeypatch):
    monkeypatch.setattr(stored_predictions, "PREDICTIONS", tmp_path / "stored")
    for seed, labels in {1: {"d": "Comparison", "a": "Temporal"}, 2: {"a": "Temporal"}}.items():
        (run := tmp_path / f"seed-{seed}").mkdir()
        rows = [row | {"label": labels.get(row["id"], "Expansion"), "score": 0.5} for row in reversed(ROWS)]
        (run / "test_predictions.jsonl").write_text("\n".join(map(json.dumps, rows)))
        stored_predictions.keep(run, stored_predictions.folder_of("w/o KD"))
    assert "senses" not in (tmp_path / "stored/without-kd/seed-1-test.jsonl").read_text()
    assert systems.share_right(stored_predictions.read_runs("w/o KD", "test", ["*"], "abcd"), GOLD).tolist() == [
        1,
        0,
        0.5,
    ]
    assert systems.share_right(stored_predictions.read_runs("w/o KD", "test", ["2"], "abcd"), GOLD).tolist() == [
        1,
        0,
        0,
    ]


def test_scores_of_subsets():
    run = ["Temporal", "Contingency", "Temporal", "Temporal"]
    scores = systems.other_scores(run, ROWS, GOLD, common={"Temporal", "Contingency", "Expansion"})
    assert scores["Between sentences"] == 0.5
    assert scores["Macro-F1, common senses"] == pytest.approx((2 / 3 + 1) / 2)


def test_an_interval_is_two_standard_errors_wide_on_each_side():
    assert systems.with_interval(np.array([0, 1] * 50)) == "50.0 (40.0 to 60.0)"
