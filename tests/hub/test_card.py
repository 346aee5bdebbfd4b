import pytest
from huggingface_hub import ModelCard

from tests.support import tiny
from tests.support.checks import read_json, read_jsonl


def test_the_card_is_filled_from_the_run(trained, toy_corpus):
    card = ModelCard.load(trained / "README.md")
    results = {(result.dataset_split, result.metric_type): result for result in card.data.eval_results}
    assert len(results) == 8
    result = results["test", "macro_f1"]
    assert result.metric_value == pytest.approx(read_json(trained / "test_results.json")["test_macro_f1"], abs=1e-4)
    assert result.dataset_args == {"split_scheme": "given", "label_set": "pdtb3-17", "gold_rule": "first", "rows": 37}
    for fact in ("because, so", "Trained on 150 rows", "| alpha", "wu2023cpkd", "## Limits", "trust_remote_code=True"):
        assert fact in card.text
    for unwanted in (
        "More information",
        " None",
        "LDC",
        trained.parent.name,
        read_jsonl(toy_corpus / "train.jsonl")[0]["arg2"],
    ):
        assert unwanted not in card.content


def test_wall_street_journal_rows_bring_the_ldc_reminder(make_trainer, tmp_path):
    trainer = make_trainer(train_dataset=[row | {"doc_id": "wsj_0201"} for row in tiny.toy_records(4)])
    trainer.train()
    trainer.save_model()
    assert "LDC licence" in (tmp_path / "out/README.md").read_text()


def test_a_card_claims_no_training_and_no_scores_that_it_did_not_see(make_trainer, tmp_path):
    trainer = make_trainer(eval_dataset=tiny.toy_records(8))
    trainer.evaluate(tiny.toy_records(3, seed=1))
    trainer.save_model()
    card = ModelCard.load(tmp_path / "out/README.md")
    assert card.data.eval_results is None
    assert "Trained on" not in card.text


def test_a_users_names_stay_text(make_trainer, backbone, tmp_path):
    sense = "<img src=x> | [a](b) *c*"
    model, _ = tiny.load(backbone, answer_set={sense: ["so"], "B": ["but"]})
    make_trainer(model, train_dataset=[{"arg1": "a", "arg2": "b", "sense": sense}]).save_model()
    assert r"| \<img src=x\> \| \[a\](b) \*c\* | so " in (tmp_path / "out/README.md").read_text()
