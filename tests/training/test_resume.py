import shutil
import signal

import pytest
from transformers import EarlyStoppingCallback

from tests.support.checks import ROOT, assert_same_weights, python, read_json


@pytest.mark.parametrize(
    ("stage", "step", "flags"),
    [
        ("teacher", 20, "--num_train_epochs 3"),
        ("student", 18, "--save_steps 6"),
        ("student", 16, "--save_steps 4 --use_peft"),
    ],
)
def test_a_killed_run_ends_as_an_unbroken_one(cli, toy_flags, tmp_path, stage, step, flags):
    command, whole, broken = [*toy_flags, *flags.split(), "--output_dir"], tmp_path / "whole", tmp_path / "broken"
    cli(*command, whole)
    python(ROOT / "tests/support/killed_run.py", stage, step, *command, broken, returncode=-signal.SIGKILL)
    assert not (broken / "model.safetensors").exists()
    messages = cli(*command, broken, "--resume_from_checkpoint").err
    assert f"Training the {stage} from {broken}" in messages
    assert ("Training the teacher" in messages) == (stage == "teacher")
    assert_same_weights(broken / "teacher", whole / "teacher")
    assert_same_weights(broken, whole)
    assert read_json(broken / "test_results.json") == read_json(whole / "test_results.json")


@pytest.fixture
def resume(toy_flags, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "run")
    return [*toy_flags, "--num_train_epochs", 12, "--output_dir", folder, "--resume_from_checkpoint", "true"]


def test_a_finished_run_is_only_scored_again(cli, resume, trained, toy_corpus, tmp_path):
    moved = shutil.copytree(toy_corpus, tmp_path / "moved")
    assert "Training the" not in cli(*resume, "--data_dir", moved, "--logging_steps", 3).err
    assert (tmp_path / "run/README.md").read_text() == (trained / "README.md").read_text()


def test_changed_settings_are_refused_by_name(cli, resume):
    cli(*resume, "--alpha", 0.5, error="alpha was 0.4 and is now 0.5")
    cli(*resume, "--answer_set", "pdtb2", error="answer_set was")
    cli(*resume, "--resume_from_checkpoint", "elsewhere/checkpoint-3", error="not a whole checkpoint of the run")


def test_changed_data_is_refused_by_name(cli, resume, toy_corpus, tmp_path):
    train = shutil.copytree(toy_corpus, tmp_path / "edited") / "train.jsonl"
    train.write_text(train.read_text().replace("lake", "pond", 1))
    cli(*resume, "--data_dir", train.parent, error="train data was")


def test_a_changed_teacher_is_refused(cli, toy_flags, trained, tmp_path):
    teacher = shutil.copytree(trained / "teacher", tmp_path / "teacher")
    command = [*toy_flags, "--output_dir", tmp_path / "run", "--teacher_model_name_or_path", teacher]
    cli(*command)
    shutil.copy(trained / "model.safetensors", teacher)
    cli(*command, "--resume_from_checkpoint", error="teacher weights was")


def test_a_run_interrupted_as_it_stops_early_stops_there_again(cli, toy_flags, tmp_path, monkeypatch):
    def interrupt(self, args, state, control, **kwargs):
        if control.should_training_stop:
            raise KeyboardInterrupt

    flags = ["--alpha", 1, "--learning_rate", 0, "--num_train_epochs", 9, "--early_stopping_patience", 2]
    with monkeypatch.context() as patch:
        patch.setattr(EarlyStoppingCallback, "on_save", interrupt)
        cli(*toy_flags, *flags, "--output_dir", tmp_path, error="Interrupted")
    cli(*toy_flags, *flags, "--output_dir", tmp_path, "--resume_from_checkpoint")
    assert read_json(tmp_path / "trainer_state.json")["epoch"] == 3
