import csv
import json
import shutil
import statistics

import pytest
from sklearn.metrics import f1_score

from hf_cpkd.cli import distill, pretrain
from hf_cpkd.evaluation.voting import vote
from hf_cpkd.presets import load_label_set
from hf_cpkd.presets.files import bundled_names
from hf_cpkd.sweep import runner
from hf_cpkd.sweep.plan import SENSE_MEASURES, read_sweep
from hf_cpkd.training.trainer import DistillationTrainer
from tests.support import corpora
from tests.support.checks import ROOT, assert_same_weights, read_json, read_jsonl


@pytest.fixture
def sweep(cli, toy_flags, tmp_path):
    def run(content, *flags, error=None):
        (tmp_path / "s.json").write_text(json.dumps(content))
        common = [*toy_flags[1:], "--num_train_epochs", 1, "--output_dir", tmp_path / "out"]
        return cli("sweep", tmp_path / "s.json", *common, *flags, error=error)

    return run


@pytest.fixture
def trainings(monkeypatch):
    """The role of each model that is trained."""
    roles, train = [], DistillationTrainer.train

    def record(trainer, **kwargs):
        roles.append("student" if trainer.distils else "teacher" if trainer.hints.ratio else "baseline")
        return train(trainer, **kwargs)

    monkeypatch.setattr(DistillationTrainer, "train", record)
    monkeypatch.setattr("hf_cpkd.evaluation.report.draw_confusion", lambda *args: None)  # Most of a tiny run's time.
    return roles


def table(folder):
    with (folder / "results.csv").open() as file:
        return {(row["row"], row["score"]): row for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", bundled_names("sweeps"))
def test_every_cell_of_a_bundled_sweep_is_valid(name):
    rows = read_sweep(name)
    cells = [cell for row in rows for cell in row.cells]
    assert len({cell.name for cell in cells}) == len(cells)
    for cell in cells:
        settings = distill.parse(cell.argv)
        assert settings.run.is_classifier == name.startswith("kishimoto")
        assert settings.run.is_classifier or settings.training.connective_rule == "paper"
        if cell.pretrain:
            assert pretrain.parse([*cell.pretrain, "--train_file=x", "--output_dir=y"]).max_seq_length == 512
    for row in (row for row in rows if row.cells):
        labels = load_label_set(distill.parse(row.cells[0].argv).run.label_set).labels
        per_sense = {f"{label} {measure}" for label in labels for measure in SENSE_MEASURES}
        assert set(row.paper) <= {"test_accuracy", "test_macro_f1", "test_balanced_f1", "blind_accuracy", *per_sense}


@pytest.mark.parametrize("path", sorted(ROOT.glob("benchmarks/**/*.yaml")), ids=lambda path: path.stem)
def test_every_cell_of_the_benchmarks_is_valid(path):
    runs = [distill.parse([*cell.argv, "--text_dir=texts"]) for row in read_sweep(path) for cell in row.cells]
    assert {settings.corpus.dataset_name for settings in runs} == {"gdtb"}


def test_teachers_are_shared_and_finished_cells_skipped(sweep, trainings, tmp_path):
    content = {"systems": {"=A & b_c": {}}, "grid": {"alpha": [0.3, 0.6], "temperature": [2]}, "seeds": [1, 2]}
    printed = sweep(content).out
    assert trainings == ["teacher", "student", "student"] * 2
    out = tmp_path / "out"
    assert not [*out.rglob("*.safetensors"), *out.rglob("*.pt")]
    scores = [100 * read_json(path)["test_accuracy"] for path in out.glob("*alpha-0.3*/*/test_results.json")]
    row = table(out)["'=A & b_c, alpha=0.3, temperature=2", "test_accuracy"]
    assert (float(row["mean"]), float(row["spread"])) == pytest.approx(
        (statistics.mean(scores), statistics.stdev(scores))
    )
    assert r"=A \& b\_c, alpha=0.3, temperature=2 & 2 of 2 &" in (out / "results.tex").read_text()
    assert printed == (out / "results.md").read_text()
    assert (out / "results.png").exists()

    assert sweep(content).out == printed
    assert len(trainings) == 6
    sweep(content, "--learning_rate", 0.5, error="was run with other settings: learning_rate was 0.01")


def test_a_cell_with_a_shared_teacher_equals_a_plain_run(sweep, cli, toy_flags, trainings, tmp_path):
    sweep({"grid": {"alpha": [0.3, 0.6]}}, "--keep_weights")
    cli(*toy_flags, "--num_train_epochs", 1, "--alpha", 0.6, "--output_dir", tmp_path / "plain")
    assert_same_weights(next(tmp_path.glob("out/*alpha-0.6*/run")), tmp_path / "plain")


def test_a_failed_cell_is_reported_and_the_others_run(sweep, trainings, tmp_path):
    content = {"settings": {"alpha": 1}, "systems": {"broken": {"max_seq_length": 3}, "fine": {}}}
    finished = sweep(content, error="1 of 2 cells failed")
    assert "no room" in finished.err
    assert "0 of 1" in finished.out
    assert {name for name, _ in table(tmp_path / "out")} == {"fine"}


def test_folds_are_pooled(sweep, trainings, tmp_path):
    sweep({"settings": {"alpha": 1, "split_scheme": "cv10"}, "folds": [0, 9]})
    results = [read_json(path) for path in tmp_path.glob("out/*/*/test_results.json")]
    rows = [result["protocol"]["rows"] for result in results]
    right = sum(result["test_accuracy"] * count for result, count in zip(results, rows, strict=True))
    assert sorted(rows) == [20, 21]
    assert float(table(tmp_path / "out")["run", "test_accuracy"]["mean"]) == pytest.approx(100 * right / 41)


def test_a_vote_is_scored_from_its_voters_predictions(sweep, trainings, tmp_path):
    systems = {name: {"template": name} for name in ("cpkd", "connprompt2", "connprompt3")}
    sweep({"settings": {"alpha": 1}, "systems": systems, "votes": {"all": list(systems)}})
    rows = list(zip(*map(read_jsonl, tmp_path.glob("out/*/*/test_predictions.jsonl")), strict=True))
    right = sum(row[0]["senses"][0].startswith(vote(row)) for row in rows)
    assert (len(trainings), len(rows[0])) == (3, 3)
    assert float(table(tmp_path / "out")["all", "test_accuracy"]["mean"]) == pytest.approx(100 * right / 37)
    gold = [".".join(row[0]["senses"][0].split(".")[:2]) for row in rows]
    macro_f1 = f1_score(gold, list(map(vote, rows)), labels=sorted(set(gold)), average="macro")
    assert float(table(tmp_path / "out")["all", "test_macro_f1"]["mean"]) == pytest.approx(100 * macro_f1)


def test_a_majority_wins_and_a_tie_goes_to_the_mean_probability():
    def voter(*probabilities):
        by_label = dict(zip("abc", probabilities, strict=True))
        return {"label": max(by_label, key=by_label.get), "probabilities": by_label}

    assert vote([voter(0.4, 0.3, 0.3), voter(0.4, 0.3, 0.3), voter(0, 1, 0)]) == "a"
    assert vote([voter(0.5, 0.4, 0.1), voter(0.1, 0.5, 0.4), voter(0.1, 0.4, 0.5)]) == "b"


def test_the_six_bert_systems_share_two_pretrainings(cli, bert_backbone, mined_pairs, trainings, monkeypatch, tmp_path):
    objectives, real = [], runner.pretrain
    monkeypatch.setattr(runner, "pretrain", lambda args: objectives.append(args.objective) or real(args))
    corpora.write_pipe(tmp_path / "pdtb2")
    flags = ["--data_dir", tmp_path / "pdtb2", "--model", bert_backbone, "--bf16", "false", "--output_dir"]
    command = ["sweep", "kishimoto-table3-4way", *flags, tmp_path / "out"]
    assert "Leaving out 4 rows" in cli(*command).err
    assert cli(*command, "--mined_pairs", mined_pairs).out.count("1 of 1") == 6
    assert (sorted(objectives), len(trainings)) == (["dt", "ecp"], 6)
    assert not list(tmp_path.rglob("*.safetensors"))
    assert "ECP: 16 steps of 8, from 128" in next(tmp_path.glob("out/BERT-ECP-ICP*/run/README.md")).read_text()

    for folder in ("first", "second"):
        kept = ["--mined_pairs", mined_pairs, "--pretrained_dir", tmp_path / "kept"]
        cli("sweep", "kishimoto-table3-4way", *flags, tmp_path / folder, *kept, "--max_steps", 1)
    assert len(objectives) == 4


def test_the_papers_figure_stands_only_beside_its_own_protocol(cli, backbone, trainings, tmp_path):
    corpora.write_pipe(tmp_path / "pdtb2")
    content = {
        "settings": {"model": backbone, "num_train_epochs": 1},
        "systems": {"two": {"recipe": "cpkd-pdtb2-second"}, "three": {"recipe": "cpkd-pdtb3-top-large"}},
        "paper": {"two": {"test_accuracy": 64, "Expansion.Instantiation f1": 12.5}},
    }
    (tmp_path / "s.json").write_text(json.dumps(content))
    command = ["sweep", tmp_path / "s.json", "--output_dir", tmp_path / "out", "--bf16", "false", "--data_dir"]
    cli(*command, tmp_path / "pdtb2", error="Pass --data_dir pdtb2=PATH pdtb3=PATH")
    finished = cli(*command, f"pdtb2={tmp_path / 'pdtb2'}")
    assert "(paper: 64.00)" in finished.out
    assert "(paper: 12.50)" in (tmp_path / "out/senses.md").read_text()
    assert "Leaving out three" in finished.err
    assert "paper" not in cli(*command, f"pdtb2={tmp_path / 'pdtb2'}", "--alpha", 0.4).out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"sedes": [1]}, "unknown key 'sedes'. Did you mean seeds?"),
        ({"systems": {"a": {}, "b": {"tempreature": 2}}}, "Did you mean --temperature?"),
        ({"grid": {"alpha": [0.5, 7]}}, "alpha must be from 0 to 1"),
        ({"grid": {"alpha": 0.5}}, "alpha needs a list"),
        ({"systems": {"a": {}, "b": {"template": "pcpp"}}}, "Unknown template 'pcpp'"),
        ({"systems": {"a": {}, "b": {"label_set": "top"}}}, "Unknown label set 'top'"),
        ({"systems": {"a": {}}, "votes": {"v": ["a", "b"]}}, "two or more of the systems: a"),
        ({"systems": {"a": {"pretrain": "ecp"}}}, "pretrain needs a mapping"),
        ({"systems": {"a": {"pretrain": {"objective": "dt"}}}}, "Pass --mined_pairs"),
        ({"seeds": [1, 1]}, "each once"),
        ({"seeds": [1, "x"]}, "invalid int value"),
        ({"systems": ["a"]}, "systems must be a mapping"),
        ({"paper": {"other": {}}}, "has a figure for 'other'"),
        ({"paper": {"run": {"test_acuracy": 1}}}, "'test_acuracy' is no score"),
        ({"paper": {"run": {"test_accuracy": [1]}}}, "needs a percentage"),
        ({"settings": {"recipie": "cpkd"}}, "Did you mean recipe?"),
        ({"systems": {"a": {}, "b": {"label_set": "pdtb-top"}}, "votes": {"v": ["a", "b"]}}, "same corpus and label"),
        ({"grid": {name: list(range(30)) for name in "abc"}}, "over the limit"),
    ],
)
def test_bad_sweeps_are_refused_before_the_first_run(sweep, trainings, content, message):
    sweep(content, error=message)
    assert trainings == []


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ({"seeds": [1]}, "--seed 2", "with --seed its table would be mislabelled"),
        ({"grid": {"hint_ratio": [0.2]}}, "--hint-ratio=0.3", "with --hint_ratio"),
        ({"systems": {"a": {}, "b": {"alpha": 1}}}, "--alpha 0.5", "with --alpha"),
        ({"systems": {"a": {"model_name_or_path": "a/b"}, "b": {"recipe": "demo"}}}, "", "sets "),
        ({"seeds": [1]}, "--overwrite", "another --output_dir"),
        ({"seeds": [1]}, "--data_dir nowhere", "nowhere"),
    ],
)
def test_bad_flags_are_refused_before_the_first_run(sweep, trainings, content, flags, message):
    assert "cells failed" not in sweep(content, *flags.split(), error=message).err
    assert trainings == []


def test_results_belong_to_the_data_and_not_to_its_path(sweep, trainings, toy_corpus, tmp_path):
    sweep({"seeds": [1]}, "--alpha", 1)
    moved = shutil.copytree(toy_corpus, tmp_path / "moved")
    sweep({"seeds": [1]}, "--alpha", 1, "--data_dir", moved)
    assert len(trainings) == 1
    sweep({"seeds": [1]}, "--alpha", 1, "--do_predict", "false", error="do_predict was True")
    (moved / "test.jsonl").write_text((moved / "test.jsonl").read_text().partition("\n")[2])
    sweep({"seeds": [1]}, "--alpha", 1, "--data_dir", moved, error="the corpus's digest was")


def test_students_of_two_backbones_share_a_teacher(cli, backbone, xlm_backbone, toy_corpus, trainings, tmp_path):
    settings = {"dataset_name": "table", "teacher_backbone": backbone, "max_steps": 1, "bf16": False}
    content = {"settings": settings, "grid": {"model": [backbone, xlm_backbone]}}
    (tmp_path / "s.json").write_text(json.dumps(content, default=str))
    cli("sweep", tmp_path / "s.json", "--data_dir", toy_corpus, "--output_dir", tmp_path / "out")
    assert trainings == ["teacher", "student", "student"]


def test_a_system_may_name_its_own_mined_pairs(sweep, mined_pairs, trainings):
    content = {"systems": {"a": {"alpha": 1, "pretrain": {"train_file": str(mined_pairs), "max_steps": 1}}}}
    assert "1 of 1" in sweep(content).out
