import importlib
import json
import sys

import pytest
from peft import LoraConfig, get_peft_model
from transformers import pipeline

import hf_cpkd
from tests.support import tiny
from tests.support.checks import BARE, assert_same_predictions, python

# Its file is called models.py, like one of ours.
MODEL = """
import torch
from hf_cpkd import RobertaForConnectivePrompt


class Mixed(RobertaForConnectivePrompt):
    def __init__(self, config):
        super().__init__(config)
        self.mix = torch.nn.Linear(len(config.answers), config.num_labels)
        self.post_init()

    def sense_logits(self, connective_logits):
        return super().sense_logits(connective_logits) + self.mix(connective_logits)
"""
REMOTE = """
import json, sys
from transformers import pipeline
print(json.dumps(pipeline("implicit-discourse", model="me/mixed", trust_remote_code=True)(json.loads(sys.argv[1]))))
"""
REFUSED_WITHOUT_TRUST = """
import hf_cpkd, pytest
with pytest.raises(ValueError, match="saved by the class Mixed.*trust_remote_code"):
    hf_cpkd.RobertaForConnectivePrompt.from_pretrained("me/mixed")
"""


class SenseTrainer(hf_cpkd.DistillationTrainer):
    def loss_terms(self, outputs, batch):
        terms = super().loss_terms(outputs, batch)
        sense_loss = -outputs.logits.log_softmax(-1).gather(1, batch["labels"][:, None]).mean()
        return terms | {"loss": terms["loss"] + sense_loss, "sense_loss": sense_loss}


@pytest.fixture(scope="module")
def mixed_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("researcher")
    (folder / "models.py").write_text(MODEL)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("models").Mixed
    del sys.modules["models"]


@pytest.mark.parametrize("saved_whole", [["mix"], None])
def test_a_subclasss_adapter_never_loads_with_a_random_layer(
    mixed_class, make_trainer, backbone, tmp_path, saved_whole
):
    model = mixed_class.from_pretrained(backbone, config=hf_cpkd.prompt_config(backbone))
    make_trainer(get_peft_model(model, LoraConfig(target_modules=["query"], modules_to_save=saved_whole))).save_model()
    if saved_whole:
        adapter, merged = (mixed_class.from_pretrained(tmp_path / name) for name in ("out/adapter", "out"))
        assert adapter.mix.weight.equal(merged.mix.weight)
    else:
        with pytest.raises(ValueError, match="lacks weights.*mix"):
            mixed_class.from_pretrained(tmp_path / "out/adapter")


def test_a_researchers_subclasses_train_save_and_load_remotely(
    mixed_class, make_trainer, backbone, trained, hub, tmp_path
):
    model = mixed_class.from_pretrained(backbone, config=hf_cpkd.prompt_config(backbone))
    before = model.mix.weight.detach().clone()
    trainer = make_trainer(
        model, SenseTrainer, teacher_model=trained / "teacher", hub_model_id="me/mixed", logging_steps=1
    )
    trainer.train()
    trainer.push_to_hub()
    assert "sense_loss" in trainer.state.log_history[0]
    assert not model.mix.weight.equal(before)

    expected = pipeline("implicit-discourse", model=model, tokenizer=trainer.processing_class)(tiny.PAIRS)
    assert_same_predictions(pipeline("implicit-discourse", model=str(tmp_path / "out"))(tiny.PAIRS), expected)
    for name, start in {"bare": BARE, "installed": REFUSED_WITHOUT_TRUST}.items():
        printed = python("-c", start + REMOTE, json.dumps(tiny.PAIRS), HF_HOME=str(tmp_path / name))
        assert_same_predictions(json.loads(printed), expected)
