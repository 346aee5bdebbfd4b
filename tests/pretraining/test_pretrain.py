import gzip
import json
from collections import Counter
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForPreTraining, AutoTokenizer, BertForPreTraining

from hf_cpkd.modeling.prompt import PromptEncoder
from hf_cpkd.pretraining.data import example_stream
from hf_cpkd.pretraining.models import BertForPairPretraining
from tests.support import tiny
from tests.support.checks import ROOT, assert_same_weights, python, read_json


@pytest.fixture
def flags(bert_backbone, mined_pairs):
    common = "--bf16 false --use_cpu --disable_tqdm true --learning_rate 1e-2"
    return ["pretrain", "--model", bert_backbone, "--train_file", mined_pairs, *common.split()]


def test_the_stream_swaps_half_and_labels_the_rest(bert_backbone, mined_pairs):
    tokenizer = AutoTokenizer.from_pretrained(bert_backbone)
    connectives = sorted(connective for _, connective in tiny.CUES.values())
    real = {f"[CLS] {r['arg1']} [SEP] {r['arg2']} [SEP]": r["connectives"][0] for r in tiny.toy_records(128, 7)}
    for swaps in (True, False):
        encoder = PromptEncoder(tokenizer, "{arg1}</s>{arg2}", 64)
        rows = list(example_stream([mined_pairs], encoder, connectives, swaps, 8, 0).take(256))
        for row in rows:
            connective = real.get(tokenizer.decode(row["input_ids"]))
            expected = (0, connectives.index(connective)) if connective else (1, -100)
            assert (row["next_sentence_label"], row["connective_labels"]) == expected
        swapped = Counter(row["next_sentence_label"] for row in rows)[1]
        assert 104 < swapped < 152 if swaps else swapped == 0
    first, second = ([tokenizer.decode(row["input_ids"]) for row in epoch] for epoch in (rows[:128], rows[128:]))
    assert set(first) == set(second) == set(real)
    assert first != second


def test_dt_is_berts_own_loss(bert_backbone):
    tokenizer = AutoTokenizer.from_pretrained(bert_backbone)
    inputs = tokenizer(["old hill", "red"], ["rain lake", "snow"], padding=True, return_tensors="pt")
    labels = torch.where(inputs["input_ids"] > 4, inputs["input_ids"], -100)
    targets = {"labels": labels, "next_sentence_label": torch.tensor([0, 1])}
    model = BertForPairPretraining.from_pretrained(bert_backbone)
    model.separator_token_id = tokenizer.sep_token_id
    model.add_connective_head(0)
    stock = BertForPreTraining.from_pretrained(bert_backbone)(**inputs, **targets).loss
    assert sum(model(**inputs, **targets).values()).item() == pytest.approx(stock.item())


@pytest.mark.parametrize(
    ("kind", "objective", "terms"),
    [
        ("bert", "ecp", {"mlm", "next_sentence", "connective"}),
        ("bert", "dt", {"mlm", "next_sentence"}),
        ("roberta", "ecp", {"mlm", "connective"}),
        ("xlm", "dt", {"mlm"}),
    ],
)
def test_distill_starts_from_the_model(cli, flags, toy_flags, request, tmp_path, kind, objective, terms):
    model = request.getfixturevalue({"bert": "bert_backbone", "roberta": "backbone", "xlm": "xlm_backbone"}[kind])
    more = ["--objective", objective, "--model", model, "--max_steps", 150, "--output_dir", tmp_path / "more"]
    assert json.loads(cli(*flags, *more).out)["pairs"] == 128
    first, _, last, _ = read_json(tmp_path / "more/trainer_state.json")["log_history"]
    assert {name.removesuffix("_loss") for name in last if name.endswith("_loss")} == terms
    assert all(last[f"{term}_loss"] < first[f"{term}_loss"] for term in terms - {"next_sentence"})
    _, info = AutoModelForPreTraining.from_pretrained(tmp_path / "more", output_loading_info=True)
    assert not [*info["missing_keys"], *info["unexpected_keys"], *tmp_path.glob("more/*.bin")]
    architecture = "classifier" if kind == "bert" else "prompt"
    tuned = ["--model", tmp_path / "more", "--architecture", architecture, "--output_dir", tmp_path / "tuned"]
    cli(*toy_flags, *tuned, "--alpha", 1, "--max_steps", 1)
    assert f"{objective.upper()}: 150 steps" in (tmp_path / "tuned/README.md").read_text()


def test_a_killed_run_resumes_to_the_same_weights(cli, flags, tmp_path):
    flags = [*flags, "--num_train_epochs", 2, "--save_steps", 7, "--output_dir"]
    cli(*flags, tmp_path / "whole")
    python(ROOT / "tests/support/killed_run.py", "student", 28, *flags, tmp_path / "broken", returncode=-9)
    cli(*flags, tmp_path / "broken", error="already holds a run")
    cli(*flags, tmp_path / "broken", "--resume_from_checkpoint", "--objective", "dt", error="objective was 'ecp'")
    cli(*flags, tmp_path / "broken", "--resume_from_checkpoint")
    assert_same_weights(tmp_path / "broken", tmp_path / "whole")


def test_several_files_compressed_or_with_a_byte_order_mark(cli, flags, mined_pairs, tmp_path):
    (tmp_path / "more.jsonl.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + mined_pairs.read_bytes() + b"\r\n\r\n"))
    facts = cli(*flags, "--train_file", mined_pairs, tmp_path / "more.jsonl.gz", "--output_dir", tmp_path / "out").out
    assert (json.loads(facts)["pairs"], json.loads(facts)["steps"]) == (256, 32)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has 0 pairs"),
        ("Some raw text.", "line 1: this is not a JSON object"),
        ('\n{"arg1": "a", "arg2": "b"}', "line 2: the row has no `connective`"),
        ('{"arg1": "a", "arg2": "", "connective": "so"}', "line 1: the row has arg2=''"),
    ],
)
def test_bad_pairs_are_refused_before_training(cli, flags, tmp_path, content, message):
    Path(tmp_path, "bad.jsonl").write_text(content)
    cli(*flags, "--train_file", tmp_path / "bad.jsonl", "--output_dir", tmp_path / "out", error=message)
    assert not (tmp_path / "out").exists()


def test_a_missing_package_is_named_before_the_folder_holds_a_run(cli, flags, tmp_path):
    cli(*flags, "--optim", "lomo", "--output_dir", tmp_path / "out", error="Cannot set up training")
    assert not (tmp_path / "out/run.json").exists()
