"""The bundled model's base would need the network, so a tiny adapter takes its place where one has to run."""

import json
import runpy
import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoTokenizer, pipeline

from hf_cpkd import RobertaForConnectivePrompt
from hf_cpkd.presets import BUNDLED_MODEL
from tests.support import tiny
from tests.support.checks import ROOT, assert_same_predictions, read_json, use_as_bundled


def test_the_bundled_files_fit_together():
    assert sum(path.stat().st_size for path in BUNDLED_MODEL.iterdir()) <= 10_000_000
    config = AutoConfig.from_pretrained(BUNDLED_MODEL)
    config.prompt_encoder(AutoTokenizer.from_pretrained(BUNDLED_MODEL))
    assert read_json(BUNDLED_MODEL / "adapter_config.json")["base_model_name_or_path"] == "FacebookAI/roberta-base"
    with torch.device("meta"):
        model = RobertaForConnectivePrompt(config)
    adapted = {name for name, module in model.roberta.named_modules() if isinstance(module, torch.nn.Linear)}
    saved = load_file(BUNDLED_MODEL / "adapter_model.safetensors")
    assert {name.partition("roberta.")[2].partition(".lora_A")[0] for name in saved if "lora_A" in name} == adapted
    assert "license: cc-by-sa-4.0" in (BUNDLED_MODEL / "README.md").read_text(encoding="utf-8")


def test_without_its_base_the_message_says_what_to_download(cli, hub, tmp_path):
    with pytest.raises((OSError, ValueError), match="hf download FacebookAI/roberta-base"):
        pipeline("implicit-discourse")
    (tmp_path / "essay.txt").write_text("It rained. We left.")
    cli("predict", tmp_path / "essay.txt", error="hf download FacebookAI/roberta-base")


def test_the_recipes_make_a_default_model_and_its_small_student(cli, backbone, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        row | {"doc_id": "GUM_news_x" if index % 2 else "GUM_vlog_x"} for index, row in enumerate(tiny.toy_records(16))
    ]
    tiny.write_jsonl(tmp_path / "rows.jsonl", rows)
    (tmp_path / "essay.txt").write_text("The road was icy. Traffic crawled.\n\nWe left the hill because it was cold.")
    short = f"--model {backbone} --text_dir essay.txt --max_steps 2 --use_cpu --bf16 false"
    corpus = "--dataset_name table --train_file rows.jsonl --validation_file rows.jsonl --test_file rows.jsonl"
    cli(*f"distill bundled {short} {corpus} --train_documents GUM_news_* --output_dir run".split())
    training = read_json("run/train_results.json")
    assert (training["rows"], training["left_out"]) == (8, {"outside the chosen documents": 8})
    runpy.run_path(str(ROOT / "scripts/bundle_model.py"))["bundle"](tmp_path / "run", tmp_path / "model")
    assert {path.name for path in (tmp_path / "model").iterdir()} == {path.name for path in BUNDLED_MODEL.iterdir()}
    expected = pipeline("implicit-discourse", model="run")(tiny.PAIRS)
    shutil.rmtree("run")

    use_as_bundled(tmp_path / "model", monkeypatch)
    assert_same_predictions(pipeline("implicit-discourse")(tiny.PAIRS), expected)
    relation = json.loads(cli("predict", "essay.txt").out.splitlines()[0])
    assert relation["score"] == pytest.approx(expected[0]["score"], abs=1e-5)
    cli(*f"distill small {short} --output_dir small --do_predict false".split())
    assert read_json("small/train_results.json")["settings"]["unlabelled_pairs"] == 1

    further = "distill --model bundled --dataset_name table --train_file rows.jsonl --alpha 1 --max_steps 1 --use_cpu"
    own_settings = "--normalization natural --sense_pooling sum --answer_set pdtb3-wide"
    assert f"To keep its own, pass {own_settings}." in cli(*f"{further} --output_dir changed".split()).err
    assert "To keep its own" not in cli(*f"{further} {own_settings} --output_dir further".split()).err
    [credit] = AutoConfig.from_pretrained(BUNDLED_MODEL).credits
    credited = {card.parent.name for card in tmp_path.glob("*/README.md") if credit in card.read_text(encoding="utf-8")}
    assert credited == {"small", "changed", "further"}
