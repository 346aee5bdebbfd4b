import json
import shutil

import pytest
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, RobertaModel, pipeline

from hf_cpkd import RobertaForConnectivePrompt
from tests.support import tiny
from tests.support.checks import BARE, ROOT, assert_same_predictions, python, read_json

FORMAT_1 = ROOT / "tests/checkpoints/format-1"
LOADERS = [
    RobertaForConnectivePrompt.from_pretrained,
    AutoModelForSequenceClassification.from_pretrained,
    lambda folder: pipeline("implicit-discourse", model=folder),
]
REMOTE = f"""{BARE}
import json
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline
pairs = json.loads(sys.argv[1])
for folder in sys.argv[2:]:
    print(json.dumps(pipeline("implicit-discourse", model=folder, trust_remote_code=True)(pairs)))
model = AutoModelForSequenceClassification.from_pretrained(folder, trust_remote_code=True)
model.save_pretrained("again")
AutoTokenizer.from_pretrained(folder, trust_remote_code=True).save_pretrained("again")
print(json.dumps(pipeline(model="again", trust_remote_code=True)(pairs)))
"""


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "copy")


def test_format_1_gives_its_recorded_predictions():
    expected = read_json(FORMAT_1.with_suffix(".json"))
    pipe = pipeline("implicit-discourse", model=str(FORMAT_1))
    assert_same_predictions(pipe(expected["pairs"]), expected["predictions"])
    assert type(pipe.model) is RobertaForConnectivePrompt


def test_a_format_1_adapter_with_every_option_gives_its_recorded_predictions(monkeypatch):
    """It has natural text, answers of several words, summed senses and a calibration."""
    monkeypatch.chdir(FORMAT_1.parent)  # It names its base by a relative path.
    expected = read_json("format-1-adapter.json")
    pipe = pipeline("implicit-discourse", model="format-1-adapter")
    assert_same_predictions(pipe(expected["pairs"]), expected["predictions"])


def test_saving_and_loading_changes_no_prediction(backbone, tmp_path):
    model, tokenizer = tiny.load(backbone, template="pcp", sense_pooling="sum", calibration_temperature=1.5)
    pipe = pipeline("implicit-discourse", model=model, tokenizer=tokenizer)
    pipe.save_pretrained(tmp_path)
    assert pipeline("implicit-discourse", model=str(tmp_path))(tiny.PAIRS, top_k=None) == pipe(tiny.PAIRS, top_k=None)


def test_checkpoints_run_with_only_torch_and_transformers(trained, pipe, tmp_path):
    lines = python("-c", REMOTE, json.dumps(tiny.PAIRS), FORMAT_1, trained, cwd=tmp_path).splitlines()
    old, new, saved_again = map(json.loads, lines)
    assert_same_predictions(old, pipeline("implicit-discourse", model=str(FORMAT_1))(tiny.PAIRS))
    assert_same_predictions(new, pipe(tiny.PAIRS))
    assert saved_again == new
    assert_same_predictions(pipeline("implicit-discourse", model=str(tmp_path / "again"))(tiny.PAIRS), new)


@pytest.mark.parametrize("load", LOADERS)
def test_a_newer_format_is_refused(copy, load):
    (copy / "config.json").write_text(json.dumps(read_json(copy / "config.json") | {"format_version": 2}))
    with pytest.raises(ValueError, match="has format 2.*Upgrade"):
        load(str(copy))


@pytest.mark.parametrize("load", LOADERS)
def test_truncated_weights_are_refused(copy, load):
    weights = copy / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises((OSError, ValueError), match="truncated or damaged"):
        load(str(copy))


@pytest.mark.parametrize("load", LOADERS)
@pytest.mark.parametrize("name", ["lm_head.bias", "lm_head.dense.weight", "roberta.embeddings.LayerNorm.bias"])
def test_a_missing_weight_is_refused(copy, load, name):
    weights = {key: value.clone() for key, value in load_file(copy / "model.safetensors").items() if key != name}
    save_file(weights, copy / "model.safetensors", {"format": "pt"})
    with pytest.raises(ValueError, match=f"lacks weights.*{name}"):
        load(str(copy))


@pytest.mark.parametrize("load", LOADERS)
def test_a_missing_weights_file_is_refused(copy, load):
    (copy / "model.safetensors").unlink()
    with pytest.raises((OSError, ValueError), match="model.safetensors"):
        load(str(copy))


def test_weights_of_another_shape_are_refused(copy):
    (copy / "config.json").write_text(json.dumps(read_json(copy / "config.json") | {"intermediate_size": 8}))
    with pytest.raises(ValueError, match="lacks weights of the right name and shape.*dense"):
        RobertaForConnectivePrompt.from_pretrained(copy)


def test_a_backbone_without_its_lm_head_is_refused(backbone, tmp_path):
    shutil.copytree(backbone, tmp_path, dirs_exist_ok=True)
    RobertaModel.from_pretrained(backbone).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="lacks weights.*lm_head"):
        tiny.load(str(tmp_path))


def test_a_backbone_needs_a_prompt_config(backbone):
    with pytest.raises(ValueError, match="not an hf_cpkd checkpoint.*'roberta'.*prompt_config"):
        RobertaForConnectivePrompt.from_pretrained(backbone)
