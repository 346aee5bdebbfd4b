import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, pipeline

from hf_cpkd import RobertaForConnectivePrompt
from hf_cpkd.cli import main
from hf_cpkd.training.lora import add_lora
from tests.support import tiny
from tests.support.checks import assert_same_predictions, read_json


@pytest.fixture(scope="module")
def run(toy_flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lora")
    assert (
        main([*toy_flags, "--use_peft", "--lora_r", "4", "--num_train_epochs", "25", "--output_dir", str(folder)]) == 0
    )
    return folder


def test_the_merged_student_learnt_and_is_a_plain_model(run, backbone):
    assert read_json(run / "test_results.json")["test_accuracy"] > 0.9
    before, after = tiny.load(backbone)[0].state_dict(), load_file(run / "model.safetensors")
    assert before.keys() == after.keys()
    changed = {name for name in after if not torch.equal(before[name], after[name])}
    assert {"roberta.encoder.layer.0.intermediate.dense.weight", "lm_head.dense.weight"} <= changed
    assert not any("embeddings" in name for name in changed)
    assert not (run / "adapter_config.json").exists()


@pytest.mark.parametrize("stage", [".", "teacher"])
def test_the_adapter_loads_and_equals_the_merged_model(run, stage):
    adapter, merged = (pipeline("implicit-discourse", model=str(run / stage / name)) for name in ("adapter", "."))
    assert_same_predictions(adapter(tiny.PAIRS), merged(tiny.PAIRS))
    assert read_json(run / stage / "adapter/adapter_config.json")["r"] == 4
    assert (
        type(AutoModelForSequenceClassification.from_pretrained(run / stage / "adapter")) is RobertaForConnectivePrompt
    )


def test_saving_an_adapter_does_not_look_up_its_base(backbone, tmp_path, monkeypatch):
    model, looked_up = add_lora(tiny.load(backbone)[0], 2, 4, 0.0), []
    monkeypatch.setattr(type(model.config), "from_pretrained", lambda name: looked_up.append(name) or model.config)
    model.save_pretrained(tmp_path)
    assert not looked_up
    assert read_json(tmp_path / "adapter_config.json")["base_model_name_or_path"] == str(backbone)


@pytest.mark.parametrize("lost", ["lora_B", "lm_head.dense"])
def test_an_adapter_with_missing_weights_is_refused(run, tmp_path, lost):
    path = shutil.copytree(run / "adapter", tmp_path / "adapter") / "adapter_model.safetensors"
    save_file({name: value.clone() for name, value in load_file(path).items() if lost not in name}, path)
    with pytest.raises(ValueError, match="lacks weights"):
        RobertaForConnectivePrompt.from_pretrained(path.parent)


@pytest.mark.filterwarnings("ignore:`gradient_checkpointing` is deprecated")
def test_saving_leaves_the_trainers_model_as_it_was(make_trainer, backbone, tmp_path):
    model, tokenizer = tiny.load(backbone)
    trainer = make_trainer(add_lora(model, 2, 4, 0.0), gradient_checkpointing=True)
    trainer.train()
    trainer.save_model()
    assert any("lora_B" in name and weight.any() for name, weight in trainer.model.named_parameters())
    live = pipeline("implicit-discourse", model=trainer.model, tokenizer=tokenizer)
    assert_same_predictions(pipeline("implicit-discourse", model=str(tmp_path / "out"))(tiny.PAIRS), live(tiny.PAIRS))
