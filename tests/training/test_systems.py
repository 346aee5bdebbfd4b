"""The systems of the two papers besides plain CP-KD."""

import json

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import hf_cpkd
from hf_cpkd.evaluation.scoring import Gold
from hf_cpkd.presets import load_label_set
from hf_cpkd.training import losses
from tests.support import corpora, tiny
from tests.support.checks import BARE, assert_same_predictions, python, read_json

EXPLICIT_PAIRS = [pair | {"connective": "but"} for pair in tiny.PAIRS]
EDRR = {"template": "edrr", "sense_head": True}
REMOTE = f"""{BARE}
import json
from transformers import pipeline
for folder in sys.argv[2:]:
    print(json.dumps(pipeline("implicit-discourse", model=folder, trust_remote_code=True)(json.loads(sys.argv[1]))))
"""


def load_pipe(folder):
    return pipeline("implicit-discourse", model=str(folder))


@pytest.fixture
def classifier_flags(toy_flags, bert_backbone):
    return [*toy_flags, "--architecture", "classifier", "--model", bert_backbone]


@pytest.mark.parametrize(
    ("recipe", "flags"),
    [
        ("cpkd-pdtb2-top", "--teacher_head first_token"),
        ("cpkd-pdtb2-second", "--hint_ratio 0 --template connprompt3"),
        ("cpkd-pdtb3-second", "--alpha 1 --template pcp"),
        ("cpkd-conll16", ""),
        ("kishimoto", "--dataset_name pdtb2 --label_set comparison-vs-all --balance_train"),
        ("kishimoto", "--dataset_name pdtb2 --split_scheme lin --icp"),
    ],
)
def test_recipes_train_on_their_corpus_format(cli, backbone, bert_backbone, tmp_path, recipe, flags):
    data = tmp_path / "data"
    if "conll16" in recipe:
        for split in ("train", "dev", "test"):
            corpora.write_conll(data / f"en.{split}/relations.json")
    else:
        (corpora.write_standoff if "pdtb3" in recipe else corpora.write_pipe)(data)
    model = bert_backbone if recipe == "kishimoto" else backbone
    common = ["--data_dir", data, "--model", model, "--max_steps", 2, "--output_dir", tmp_path / "out"]
    assert "test_accuracy" in json.loads(cli("distill", recipe, *flags.split(), *common).out)


def test_a_teacher_without_mlm_has_its_own_head_and_its_student_does_not(cli, toy_flags, tmp_path):
    cli(*toy_flags, "--teacher_head", "first_token", "--output_dir", tmp_path)
    heads = [
        {key.split(".")[0] for key in load_file(f / "model.safetensors")} for f in (tmp_path / "teacher", tmp_path)
    ]
    assert heads == [{"roberta", "connective_classifier"}, {"roberta", "lm_head"}]


def test_edrr_learns_from_the_connective_alone(cli, backbone, tmp_path):
    labels = list(tiny.CUES.values())
    rows = [
        corpora.Relation(f"wsj_{section}00", "Explicit", "old hill", f"new {filler}", ((connective, sense),))
        for section in ("00", "02", "03", "21")
        for filler in tiny.FILLERS
        for sense, connective in labels
    ]
    corpora.write_pipe(tmp_path / "data", rows)
    flags = ["--model", backbone, "--learning_rate", 1e-2, "--gradient_accumulation_steps", 1, "--bf16", "false"]
    finished = cli("distill", "kd-edrr", "--data_dir", tmp_path / "data", *flags, "--output_dir", tmp_path / "out")
    assert json.loads(finished.out)["test_accuracy"] == 1
    assert "gives the sense away" not in finished.err
    pipe = load_pipe(tmp_path / "out")
    pair = {"arg1": "old hill", "arg2": "new lake"}
    assert [pipe(pair | {"connective": word})["label"] for word in ("so", "but")] == ["Contingency", "Comparison"]
    with pytest.raises(ValueError, match="Input 1 has no `connective`"):
        pipe([pair | {"connective": "so"}, pair])
    assert '"connective": "so"' in (tmp_path / "out/README.md").read_text()

    # The saved tokenizer knows the markers, and a user's own stay text.
    assert [pipe.tokenizer.encode("<start> so <end> old <mask> new")] == pipe.encoder.encode([("old", "new", "so")])
    [typed] = pipe.encoder.encode([("a <start>", "<end> b", "<end>")])
    assert [typed.count(marker) for marker in pipe.model.config.marker_token_ids] == [1, 1]
    corpora.write_pipe(tmp_path / "implicit")
    command = ["evaluate", "--model", tmp_path / "out", "--dataset_name", "pdtb2", "--output_dir", tmp_path / "report"]
    assert "gives the sense away" in cli(*command, "--data_dir", tmp_path / "implicit").err


def test_other_models_ignore_a_connective(pipe):
    assert pipe(EXPLICIT_PAIRS) == pipe(tiny.PAIRS)


def test_a_row_without_an_answer_word_trains_the_sense_head_alone(make_trainer, backbone_without_dropout):
    model, teacher = (tiny.load(backbone_without_dropout, **EDRR)[0] for _ in range(2))
    row = {"arg1": "old", "arg2": "new", "senses": ["Expansion.Disjunction"], "connectives": ["or"]}
    trainer = make_trainer(model, teacher_model=teacher, train_dataset=[row], label_smoothing_factor=0.0)
    batch = next(iter(trainer.get_train_dataloader()))
    batch["teacher_logits"] = torch.randn_like(batch["teacher_logits"])
    outputs, terms = trainer.run_batch(model, batch)
    terms["loss"].backward()
    assert terms["loss"].item() == pytest.approx(losses.cross_entropy(outputs.logits, batch["labels"]).item())
    assert model.lm_head.dense.weight.grad.abs().max() < 1e-7 < model.sense_classifier.weight.grad.abs().max()
    senses = pipeline("implicit-discourse", model, tokenizer=trainer.processing_class)(row, top_k=None)
    assert {sense["label"]: sense["connective"] for sense in senses}["Expansion.Disjunction"] is None


def test_the_classifier_reads_a_pair_as_bert_does(bert_backbone):
    config, tokenizer = hf_cpkd.classifier_config(bert_backbone), AutoTokenizer.from_pretrained(bert_backbone)
    model = hf_cpkd.BertForPairClassification.from_pretrained(bert_backbone, config=config)
    pipe = pipeline("implicit-discourse", model, tokenizer=tokenizer)
    stock = [model(**tokenizer(*pair.values(), return_tensors="pt")).logits.softmax(-1).max() for pair in tiny.PAIRS]
    assert [result["score"] for result in pipe(tiny.PAIRS)] == pytest.approx([score.item() for score in stock])
    pretrained = load_file(f"{bert_backbone}/model.safetensors")
    assert torch.equal(model.bert.pooler.dense.weight, pretrained["bert.pooler.dense.weight"])
    [long] = pipe.encoder.encode([("old " * 500 + "rain", "snow [SEP]" + " new" * 500)])
    assert "old rain [SEP] snow [" in tokenizer.decode(long)
    assert (len(long), long.count(tokenizer.sep_token_id)) == (128, 2)


@pytest.mark.parametrize(("flags", "connective"), [([], None), (["--icp"], "but")])
def test_the_classifier_learns(cli, classifier_flags, tmp_path, flags, connective):
    scores = json.loads(cli(*classifier_flags, *flags, "--num_train_epochs", 12, "--output_dir", tmp_path).out)
    assert scores["test_accuracy"] > 0.9
    assert not (tmp_path / "teacher").exists()
    result = load_pipe(tmp_path)(tiny.PAIRS[1])
    assert (result["label"], result["connective"]) == ("Comparison.Contrast", connective)
    assert type(AutoModelForSequenceClassification.from_pretrained(tmp_path)) is hf_cpkd.BertForPairClassification
    assert "sequence-pair classifier" in (tmp_path / "README.md").read_text()
    with pytest.raises(ValueError, match="is a bert-pair-classifier model"):
        hf_cpkd.RobertaForConnectivePrompt.from_pretrained(tmp_path)


def test_the_new_heads_survive_lora_the_hub_and_a_bare_environment(cli, toy_flags, classifier_flags, hub, tmp_path):
    runs = {"me/icp": [*classifier_flags, "--icp"], "me/edrr": [*toy_flags, "--template", "edrr", "--sense_head"]}
    for name, flags in runs.items():
        cli(*flags, "--use_peft", "--output_dir", tmp_path / name, "--push_to_hub", "--hub_model_id", name)
    lines = python("-c", REMOTE, json.dumps(EXPLICIT_PAIRS), *runs, cwd=tmp_path / "me").splitlines()
    for name, line in zip(runs, lines, strict=True):
        expected = load_pipe(tmp_path / name)(EXPLICIT_PAIRS)
        assert_same_predictions(json.loads(line), expected)
        assert_same_predictions(load_pipe(tmp_path / name / "adapter")(EXPLICIT_PAIRS), expected)


def test_one_versus_all_scores_natural_and_balanced_rows():
    senses = [["Temporal.Asynchronous"]] * 2 + [["Expansion.List"]] * 3 + [["Comparison"]] * 3 + [["EntRel"]]
    gold = Gold(senses, load_label_set("temporal-vs-all"))
    always = gold.score(["Temporal.Synchrony"] * 9)
    assert (always["f1"], always["balanced_f1"]) == pytest.approx((2 * 2 / (8 + 2), 2 * 2 / (4 + 2)))
    for negative in ("All but Temporal", "Contingency.Cause"):
        scores = gold.score(["Temporal", *[negative] * 8])
        assert (scores["accuracy"], scores["f1"], scores["balanced_f1"]) == pytest.approx((7 / 8, 2 / 3, 2 / 3))
    assert gold.left_out == {"EntRel is outside the label set": 1}


def test_a_one_versus_all_run_records_what_was_balanced(cli, classifier_flags, tmp_path):
    cli(*classifier_flags, "--label_set", "comparison-vs-all", "--balance_train", "--output_dir", tmp_path)
    protocol = read_json(tmp_path / "test_results.json")["protocol"]
    assert protocol["balanced_splits"] == {"f1": ["train"], "balanced_f1": ["train", "test"]}
    assert (protocol["rows"], protocol["balanced_rows"]) == (37, 2 * 9)
    assert read_json(tmp_path / "train_results.json")["rows"] == 2 * 38


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--architecture classifier", "needs a BERT model"),
        ("--architecture classifier --template cpkd", "A template for this model needs {arg1}, {arg2} once"),
        ("--architecture classifier --teacher_head first_token", "trains without a teacher"),
        ("--architecture classifier --alpha 0.7", "Leave out --alpha"),
        ("--architecture classifier --hint_ratio 0.2", "Leave out --alpha and --hint_ratio"),
        ("--icp", "needs --architecture classifier"),
        ("--template pair", "needs {arg1}, <mask>, {arg2}"),
        ("--template edrr --connective_column=", "has no `connective`"),
    ],
)
def test_mismatched_settings_are_refused_before_training(cli, toy_flags, tmp_path, flags, message):
    cli(*toy_flags, *flags.split(), "--output_dir", tmp_path / "out", error=message)
    assert not (tmp_path / "out").exists()


def test_the_larger_teacher_recipe_gives_the_same_student_in_one_command_as_in_two(
    cli, backbone, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "essay.txt").write_text("The road was icy. Traffic crawled.")
    recipe = f"distill larger-teacher --model {backbone} --dataset_name sample --text_dir essay.txt --max_steps 2"
    recipe += " --do_predict false --use_cpu --bf16 false"
    cli(*f"{recipe} --teacher_backbone {backbone} --output_dir one".split())
    cli(*f"{recipe} --alpha 1 --unlabelled_pairs 0 --output_dir teacher".split())
    cli(*f"{recipe} --teacher_model_name_or_path teacher --output_dir two".split())
    assert read_json("one/train_results.json")["settings"]["unlabelled_pairs"] == 1
    torch.testing.assert_close(load_file("one/model.safetensors"), load_file("two/model.safetensors"), rtol=0, atol=0)
