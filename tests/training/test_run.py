import json
import shutil

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import pipeline

from hf_cpkd.cli.distill import parse
from hf_cpkd.presets.files import bundled_names
from hf_cpkd.training.trainer import DistillationTrainer
from tests.support import tiny
from tests.support.checks import ROOT, assert_same_weights, python, read_json, read_jsonl

SCORES = ("accuracy", "macro_f1", "level1_accuracy", "level1_macro_f1")


def test_a_tiny_model_learns_the_toy_task(trained, pipe, toy_corpus):
    results = read_json(trained / "test_results.json")
    assert all(results[f"test_{name}"] > 0.95 for name in SCORES)
    assert read_json(trained / "validation_results.json")["validation_accuracy"] > 0.95
    written, rows = read_jsonl(trained / "test_predictions.jsonl"), read_jsonl(toy_corpus / "test.jsonl")
    assert [(row["id"], row["label"]) for row in written] == [(row["id"], pipe(row)["label"]) for row in rows]
    assert read_json(trained / "teacher/config.json")["hints"] == {"ratio": 0.1, "seed": 42, "style": "top"}
    assert read_json(trained / "config.json")["hints"]["ratio"] == 0
    assert not list(trained.glob("*.bin"))


def test_the_script_runs_the_demo_recipe_and_prints_only_scores(backbone, tmp_path):
    flags = ["--model", backbone, "--num_train_epochs", 1, "--max_train_samples", 32, "--do_predict", "false"]
    scores = json.loads(python(ROOT / "run_distill.py", "demo", *flags, cwd=tmp_path))
    assert list(scores) == [f"validation_{name}" for name in SCORES]
    assert not list(tmp_path.glob("runs/sample/test_*"))
    assert read_json(tmp_path / "runs/sample/train_results.json")["rows"] == 32
    assert "measure nothing" in (tmp_path / "runs/sample/README.md").read_text()


def test_the_same_seed_and_teacher_give_the_same_student(cli, toy_flags, tmp_path):
    assert "Training on cpu in fp32" in cli(*toy_flags, "--output_dir", tmp_path / "a").err
    cli(*toy_flags, "--output_dir", tmp_path / "b", "--teacher_model_name_or_path", tmp_path / "a/teacher")
    assert_same_weights(tmp_path / "a", tmp_path / "b")
    assert not (tmp_path / "b/teacher").exists()
    cli(*toy_flags, "--output_dir", tmp_path / "c", "--seed", 1)
    with pytest.raises(AssertionError):
        assert_same_weights(tmp_path / "a", tmp_path / "c")


def test_alpha_1_needs_no_teacher(cli, toy_flags, tmp_path):
    cli(*toy_flags, "--output_dir", tmp_path, "--alpha", 1, "--do_eval", "false")
    assert read_json(tmp_path / "train_results.json")["role"] == "baseline"
    assert not [*tmp_path.glob("teacher"), *tmp_path.glob("validation_*")]


def test_a_larger_teacher_with_another_tokenizer(cli, toy_flags, xlm_backbone, tmp_path):
    cli(*toy_flags, "--output_dir", tmp_path, "--teacher_backbone", xlm_backbone)
    assert [read_json(path / "config.json")["hidden_size"] for path in (tmp_path / "teacher", tmp_path)] == [48, 32]


def test_own_senses_in_another_language(cli, toy_flags, xlm_backbone, tmp_path):
    senses = {"rain": "grund", "snow": "GEGENSATZ", "wind": "EntRel", "mist": "norel"}
    lines = [f"{row['arg1']} größer;{row['arg2']};{senses[row['arg2'][:4]]}" for row in tiny.toy_records(160)]
    (tmp_path / "paare.csv").write_text("\n".join(["Erster;Zweiter;Sinn", *lines]), encoding="utf-8")
    (tmp_path / "de.yaml").write_text(
        "Grund: [weil]\nGegensatz: [aber, jedoch]\nEntRel: [übrigens]\nNoRel: [nun]", encoding="utf-8"
    )
    flags = ["--arg1_column", "erster", "--arg2_column", "zweiter", "--sense_column", "sinn", "--num_train_epochs", 15]
    files = ["--data_dir", tmp_path, "--train_file", "paare.csv", "--answer_set", tmp_path / "de.yaml"]
    finished = cli(*toy_flags, "--model", xlm_backbone, *flags, *files, "--output_dir", tmp_path / "out")
    assert json.loads(finished.out)["validation_accuracy"] > 0.9
    result = pipeline("implicit-discourse", model=str(tmp_path / "out"))(
        {"arg1": "old hill größer", "arg2": "rain tree"}
    )
    assert (result["label"], result["connective"]) == ("Grund", "weil")


def test_tensorboard_gets_both_terms(cli, toy_flags, tmp_path):
    cli(*toy_flags, "--output_dir", tmp_path, "--report_to", "tensorboard", "--logging_steps", 5)
    [folder] = tmp_path.glob("runs/*")
    tags = EventAccumulator(str(folder)).Reload().Tags()["scalars"]
    assert {"train/loss", "train/ce_loss", "train/kd_loss", "eval/accuracy"} <= set(tags)


def test_overwrite_replaces_the_run_and_keeps_the_users_files_and_the_teacher_in_use(cli, toy_flags, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "run")
    (folder / "notes.txt").write_text("mine")
    cli(*toy_flags, "--output_dir", folder, error="Pass --overwrite")
    cli(*toy_flags, "--output_dir", folder, "--overwrite", "--template", "nope", error="Unknown template")
    cli(*toy_flags, "--output_dir", folder, "--overwrite", "--model", folder, error="would delete")
    assert_same_weights(folder, trained)
    flags = ["--overwrite", "--do_predict", "false", "--teacher_model_name_or_path", folder / "teacher"]
    cli(*toy_flags, "--output_dir", folder, *flags)
    assert (folder / "notes.txt").read_text() == "mine"
    assert not (folder / "test_results.json").exists()
    assert_same_weights(folder / "teacher", trained / "teacher")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--lerning_rate 1", "unknown flag --lerning_rate. Did you mean --learning_rate?"),
        ("--temperat 2", "unknown flag --temperat. Did you mean --temperature?"),
        ("--alpha two", "invalid float value"),
        ("--data_dir /no/such/folder", "/no/such/folder does not exist"),
        ("--dataset_name gdtb", "Found no GUM repository"),
        ("--model ./no/such/model", "does not exist"),
        ("--model nobody/nothing", "nobody/nothing"),
        ("--teacher_model_name_or_path {backbone}", "not an hf_cpkd checkpoint"),
        ("--teacher_model_name_or_path {trained}/teacher --answer_set pdtb2", "teacher's (--answer_set pdtb3)"),
        ("--sense_column arg1", "No training row can be used"),
        ("--max_train_samples 0", "must be 1 or more"),
        ("--metric_for_best_model f1", "must be one of accuracy"),
        ("--report_to tensorbored", "tensorbored"),
        ("--report_to wandb", "wandb"),
        ("--use_peft --lora_dropout 2", "dropout"),
        ("--max_seq_length 6 --hint_ratio 1", "no room"),
        ("--dataloader_drop_last", "dataloader_drop_last must be False"),
        ("--resume_from_checkpoint", "holds no run to resume"),
        ("--push_to_hub", "needs a token"),
        ("--push_to_hub --hub_model_id a/b/c", "not a repository name"),
    ],
)
def test_mistakes_get_one_message_before_any_training(
    cli, toy_flags, backbone, trained, tmp_path, monkeypatch, flags, message
):
    monkeypatch.setattr(DistillationTrainer, "train", None)
    cli(
        *toy_flags,
        "--output_dir",
        tmp_path / "out",
        *flags.format(backbone=backbone, trained=trained).split(),
        error=message,
    )
    assert not (tmp_path / "out").exists()


def test_overwrite_spares_a_folder_that_holds_no_run(cli, toy_flags, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    cli(*toy_flags, "--output_dir", tmp_path, "--overwrite", error="holds no run, but has files")
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_diverging_run_stops_with_a_message(cli, toy_flags, tmp_path):
    cli(*toy_flags, "--output_dir", tmp_path, "--learning_rate", 1e30, error="The loss is nan")


YAML_RECIPE = """
dataset_name: sample
learning_rate: 1e-5
save_strategy: no
alpha: 0.7
types: [Implicit, AltLex]
use_peft: yes
fold:
"""
JSON_RECIPE = """{"dataset_name": "sample", "learning_rate": 1e-5, "save_strategy": "no", "alpha": 0.7,
"types": ["Implicit", "AltLex"], "use_peft": true, "fold": null}"""


@pytest.mark.parametrize(("name", "content"), [("r.yaml", YAML_RECIPE), ("r.json", JSON_RECIPE)], ids=["yaml", "json"])
def test_flags_override_a_recipe(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    settings = parse([str(tmp_path / name), "--alpha", "0.3"])
    assert (settings.training.learning_rate, settings.training.save_strategy, settings.training.alpha) == (
        1e-5,
        "no",
        0.3,
    )
    assert (settings.corpus.types, settings.run.use_peft) == (["Implicit", "AltLex"], True)


def test_bad_recipes(cli, tmp_path):
    (tmp_path / "r.yaml").write_text("tempreature: 2")
    cli("distill", tmp_path / "r.yaml", error="unknown key 'tempreature'. Did you mean --temperature?")
    cli("distill", "dmeo", error="Unknown recipe 'dmeo'")
    cli("distill", error="Name a corpus")


@pytest.mark.parametrize("name", [name for name in bundled_names("recipes") if name.startswith("cpkd-")])
def test_the_papers_recipes(name):
    settings = parse([name])
    args = settings.training
    assert settings.corpus.dataset_name == name.split("-")[1]
    assert settings.run.model_name_or_path.endswith("-large") == name.endswith("-large")
    assert (settings.run.label_set == "pdtb-top") == ("-top" in name)
    assert (args.learning_rate, args.seed, args.hint_ratio) == (1e-5, 20221026, 0.4 if "conll" in name else 0.1)
