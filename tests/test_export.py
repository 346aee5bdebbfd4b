import json
import shutil
import sys

import onnx
import pytest
import torch
from transformers import AutoTokenizer, pipeline

import hf_cpkd
from hf_cpkd import export
from hf_cpkd.cli import main
from hf_cpkd.quantization import tame_inputs
from tests.support import tiny
from tests.support.checks import assert_same_predictions, read_json

TEXT = "The road was icy. Traffic crawled. But we were on time."


@pytest.fixture(scope="module")
def exported(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    assert main(["export", "--model", str(trained), "--output_dir", str(folder)]) == 0
    return folder


def test_an_export_gives_the_models_outputs(cli, exported, trained, pipe, toy_corpus, tmp_path):
    assert_same_predictions(pipeline("implicit-discourse", model=str(exported))(tiny.PAIRS), pipe(tiny.PAIRS))
    (tmp_path / "essay.txt").write_text(TEXT)
    cli("predict", "--model", exported, tmp_path / "essay.txt", "--output", tmp_path / "out.jsonl")
    expected = cli("predict", "--model", trained, tmp_path / "essay.txt").out
    found = (tmp_path / "out.jsonl").read_text()
    assert_same_predictions(*([*map(json.loads, lines.splitlines())] for lines in (found, expected)))
    cli("evaluate", "--model", exported, "--dataset_name", "table", "--data_dir", toy_corpus, "--output_dir", tmp_path)
    assert read_json(tmp_path / "test_results.json") == read_json(trained / "test_results.json")


def test_int8_keeps_the_labels(cli, trained, pipe, tmp_path):
    report = json.loads(cli("export", "--model", trained, "--output_dir", tmp_path, "--quantize").out)
    assert report == read_json(tmp_path / "export.json")
    assert report["largest_score_difference"] > 0
    assert "MatMulInteger" in {node.op_type for node in onnx.load(tmp_path / "model.onnx").graph.node}
    rows = tiny.toy_records(20, 9)
    found = pipeline("implicit-discourse", model=str(tmp_path))(rows)
    assert [row["label"] for row in found] == [row["label"] for row in pipe(rows)]


def test_threads_change_no_result(exported):
    pipe, rows = pipeline("implicit-discourse", model=str(exported)), tiny.toy_records(200)
    expected = pipe(rows)
    pipe.model.threads = 3
    assert pipe(rows) == expected


def test_an_export_teaches_as_its_model_does(make_trainer, trained, exported):
    batches = (next(iter(make_trainer(teacher_model=path).get_train_dataloader())) for path in (trained, exported))
    torch.testing.assert_close(*(batch["teacher_logits"] for batch in batches), atol=1e-4, rtol=0)


def test_taming_the_inputs_changes_no_score(trained, pipe):
    tamed = pipeline("implicit-discourse", model=str(trained))
    tame_inputs(tamed, tiny.PAIRS)
    assert tamed.model.num_parameters() > pipe.model.num_parameters()
    assert_same_predictions(tamed(tiny.PAIRS), pipe(tiny.PAIRS))


@pytest.mark.parametrize("system", ["classifier", "KD-EDRR"])
def test_other_systems_export(backbone, bert_backbone, tmp_path, system):
    if system == "classifier":
        config, tokenizer = hf_cpkd.classifier_config(bert_backbone), AutoTokenizer.from_pretrained(bert_backbone)
        model = hf_cpkd.BertForPairClassification.from_pretrained(bert_backbone, config=config)
    else:
        model, tokenizer = tiny.load(backbone, template="edrr", sense_head=True)
    pipe, pairs = pipeline("implicit-discourse", model, tokenizer=tokenizer), tiny.toy_records(5)
    (tmp_path / "original_card.md").write_text("The licence of the export that this one replaces.")
    export.export(pipe, tmp_path, quantize=False)
    assert not (tmp_path / "original_card.md").exists()
    assert_same_predictions(pipeline("implicit-discourse", model=str(tmp_path))(pairs), pipe(pairs))


def test_an_export_that_disagrees_is_not_kept(cli, trained, exported, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_write_graph", lambda _, path: shutil.copy(exported / "model.onnx", path))
    cli("export", "--model", trained / "teacher", "--output_dir", tmp_path, error="other scores than the model")
    assert list(tmp_path.iterdir()) == []


def test_mistakes(cli, trained, exported, toy_flags, tmp_path, monkeypatch):
    cli("export", "--model", trained, "--output_dir", exported, error="Pass --overwrite")
    cli("export", "--model", trained, "--output_dir", trained, "--overwrite", error="other files than an export")
    cli("export", "--model", exported, "--output_dir", tmp_path / "a", error="is an export already")
    cli(*toy_flags, "--model", exported, "--output_dir", tmp_path / "b", error="cannot be trained")
    damaged = shutil.copytree(exported, tmp_path / "damaged")
    (damaged / "model.onnx").write_bytes((exported / "model.onnx").read_bytes()[:-100])
    (tmp_path / "essay.txt").write_text(TEXT)
    cli("predict", "--model", damaged, tmp_path / "essay.txt", error="truncated or damaged")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    cli("predict", "--model", exported, tmp_path / "essay.txt", error="Install the extra `onnx`")
    cli("export", "--model", trained, "--output_dir", tmp_path / "c", error="Install the extra `onnx`")
