import json
import shlex
import shutil

import pytest
from transformers import pipeline

from tests.support import tiny
from tests.support.checks import BARE, assert_same_predictions, python

UPLOADED = {
    *("README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"),
    *("checkpoint.py", "configuration.py", "models.py", "pipeline.py", "predict.py", "prompt.py", "senses.py"),
    *("documents.py", "exported.py", "normalization.py", "openers.py", "sentences.py", "text.py"),
}
LOAD = """
import json, sys
from transformers import pipeline
for revision in (None, sys.argv[2]):
    trust = {} if "hf_cpkd" in globals() else {"trust_remote_code": True}
    pipe = pipeline("implicit-discourse", model="me/student", revision=revision, **trust)
    print(json.dumps([type(pipe.model).__module__.partition(".")[0], pipe(json.loads(sys.argv[1]))]))
"""


@pytest.mark.parametrize(
    ("start", "package"), [("import hf_cpkd", "hf_cpkd"), (BARE, "transformers_modules")], ids=["installed", "bare"]
)
def test_round_trip_by_id_and_revision_from_an_empty_cache(cli, hub, trained, pipe, tmp_path, start, package):
    cli("push", trained / "teacher", "me/student")
    first = hub.repos["me/student"].sha("main")
    cli("push", trained, "me/student")
    printed = python("-c", start + LOAD, json.dumps(tiny.PAIRS), first, HF_HOME=str(tmp_path))
    (source, latest), (_, earlier) = map(json.loads, printed.splitlines())
    assert source == package
    assert_same_predictions(latest, pipe(tiny.PAIRS))
    assert_same_predictions(earlier, pipeline("implicit-discourse", model=str(trained / "teacher"))(tiny.PAIRS))
    assert latest != earlier


def test_push_uploads_the_student_and_nothing_else(cli, hub, trained, backbone, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "run")
    for name in ("secrets.py", "corpus.json", "notes.txt"):
        (folder / name).write_text("mine")
    assert "/me/student/commit/" in cli("push", folder, "student", "--hub_private_repo", "--hub_revision", "v2").out
    repo = hub.repos["me/student"]
    assert repo.private
    assert repo.files("main") == {}
    assert set(repo.files("v2")) == UPLOADED
    assert b'model="me/student"' in repo.files("v2")["README.md"]
    assert not any(str(tmp_path.parent).encode() in content for content in repo.files("v2").values())


def test_a_run_pushes_once_with_its_test_scores(cli, hub, toy_flags, tmp_path):
    cli(*toy_flags, "--output_dir", tmp_path / "student", "--push_to_hub", "--hub_private_repo", "--use_peft")
    [repo] = hub.repos.values()
    assert repo.private
    assert len(repo.commits) == 2
    assert set(repo.files()) == UPLOADED
    assert b"split: test" in repo.files()["README.md"]


@pytest.mark.parametrize("how", ["push_to_hub", "save_model"])
def test_the_trainer_pushes_the_same_files(hub, make_trainer, how):
    trainer = make_trainer(hub_model_id="team/x", push_to_hub=how == "save_model", eval_dataset=tiny.toy_records(4))
    trainer.train()
    assert not any(repo.files() for repo in hub.repos.values())
    getattr(trainer, how)()
    assert set(hub.repos["team/x"].files()) == UPLOADED


def test_a_failed_upload_leaves_the_run_whole_and_says_how_to_push(cli, hub, toy_flags, tmp_path):
    hub.refuses_commits = True
    flags = ["--output_dir", tmp_path / "my run", "--push_to_hub", "--hub_model_id", "me/x", "--hub_private_repo"]
    failed = cli(*toy_flags, *flags, error="To push it later: hf-cpkd push")
    assert (tmp_path / "my run/test_results.json").exists()
    hub.refuses_commits = False
    cli(*shlex.split(failed.err.rpartition("later: hf-cpkd")[2]))
    assert set(hub.repos["me/x"].files()) == UPLOADED


def test_a_wrong_token_fails_before_training(cli, hub, toy_flags, tmp_path):
    cli(*toy_flags, "--output_dir", tmp_path / "x", "--push_to_hub", "--hub_token", "hf_wrong", error="token may write")
    assert not (tmp_path / "x").exists()


def test_a_private_model_never_goes_to_a_public_repository(cli, hub, trained):
    cli("push", trained / "teacher", "me/x")
    cli("push", trained, "me/x", "--hub_private_repo", error="exists and is public")
    assert len(hub.repos["me/x"].commits) == 2


def test_a_folder_that_nobody_could_load_is_not_pushed(cli, hub, trained, tmp_path):
    cli("push", tmp_path, "me/x", error="has no config.json")
    folder = shutil.copytree(trained, tmp_path / "run")
    (folder / "model.safetensors").write_bytes((trained / "model.safetensors").read_bytes()[:-9])
    cli("push", folder, "me/x", error="truncated")
    assert not hub.repos
