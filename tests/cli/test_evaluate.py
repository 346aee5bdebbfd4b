import json

from matplotlib.image import imread

from hf_cpkd.presets import LABEL_SETS
from tests.support import corpora, tiny
from tests.support.checks import read_json, read_jsonl


def test_the_report(cli, trained, tmp_path):
    odd = [
        {"id": name, "arg1": "old hill", "arg2": "wind lake", "senses": [name]}
        for name in ("Expansion.Disjunction", "NoRel")
    ]
    path = tiny.write_jsonl(tmp_path / "mine.jsonl", [*tiny.toy_records(19, seed=2), *odd, odd[0] | {"id": "beyond"}])
    flags = ["--dataset_name", "table", "--data_dir", path, "--max_eval_samples", 21, "--output_dir", tmp_path]
    printed = json.loads(cli("evaluate", "--model", trained, *flags).out)
    results = read_json(tmp_path / "test_results.json")
    assert results["test_accuracy"] == printed["test_accuracy"] == 0.95
    assert results["intervals"]["accuracy"] == [0.85, 1]
    protocol = {"corpus": "table", "split": "test", "label_set": "pdtb3-17", "gold_rule": "first", "rows": 20}
    assert protocol.items() <= results["protocol"].items()
    assert results["protocol"]["left_out"] == {
        "NoRel is outside the label set": 1,
        "not in the subset that was scored": 1,
    }
    predictions = read_jsonl(tmp_path / "test_predictions.jsonl")
    assert len(predictions) == 21
    assert list(predictions[0]) == ["id", "doc_id", "senses", "label", "score", "connective", "probabilities"]
    assert all(row["probabilities"][row["label"]] == max(row["probabilities"].values()) for row in predictions)
    assert "| Expansion.Conjunction | 83.33 | 100.00 | 90.91 | 5 | 6 |" in " ".join(
        (tmp_path / "test_senses.md").read_text().split()
    )
    assert imread(tmp_path / "test_confusion.png").std() > 0.05

    file = tmp_path / "test_predictions.jsonl"
    again = json.loads(cli("score", file, file, "--label_set", "pdtb3-17").out)
    assert (again["macro_f1"], again["intervals"]) == (results["test_macro_f1"], results["intervals"])


def test_mistakes(cli, trained, backbone, tmp_path):
    command = ["evaluate", "--model", trained, "--dataset_name", "sample", "--output_dir", tmp_path]
    cli(*command, "--split", "dev", error="no split 'dev'. Pass --split with one of train, validation, test")
    cli(*command, "--model", backbone, error="not an hf_cpkd checkpoint")
    cli(*command, "--model", tmp_path, error="it has no config.json")
    (tmp_path / "own.yaml").write_text("[Praise, Blame]")
    cli(*command, "--label_set", tmp_path / "own.yaml", error="None of the model's senses")


def test_a_conll_run_writes_valid_output_also_without_senses(cli, toy_flags, tmp_path):
    data, run = tmp_path / "data", tmp_path / "run"
    for split in ("train", "dev", "test"):
        gold = corpora.write_conll(data / f"en.{split}/relations.json")
    blind = corpora.write_conll(data / "en.blind-test/relations-no-senses.json", with_senses=False)
    flags = ["--dataset_name", "conll16", "--answer_set", "conll16-15", "--types", "Implicit", "EntRel"]
    cli(*toy_flags, *flags, "--data_dir", data, "--output_dir", run)
    assert read_json(run / "teacher/config.json")["hints"]["ratio"] == 0.4
    assert "LDC licence" in (run / "README.md").read_text()
    output = read_jsonl(run / "output.json")
    assert [(row["DocID"], row["ID"], row["Type"]) for row in output] == [
        (row["DocID"], row["ID"], row["Type"]) for row in read_jsonl(gold)
    ]
    assert all(len(row["Sense"]) == 1 and row["Sense"][0] in LABEL_SETS["conll16-15"] for row in output)
    assert [output[2][key] for key in ("Arg1", "Connective", "Arg2")] == [{"TokenList": [index]} for index in (6, 7, 8)]

    cli(
        "evaluate",
        "--model",
        run,
        "--dataset_name",
        "conll16",
        "--test_file",
        blind,
        "--output_dir",
        tmp_path / "blind",
    )
    assert read_jsonl(tmp_path / "blind/output.json") == read_jsonl(run / "blind_output.json")
    scores = [
        cli("score", "--format", "conll16", gold, folder / "output.json").out for folder in (run, tmp_path / "blind")
    ]
    assert scores[0] == scores[1]
    assert json.loads(scores[0]) == read_json(run / "test_results.json")["conll16"]
    assert json.loads(scores[0])["all"]["rows"] == 8

    cli("evaluate", "--model", run, "--dataset_name", "conll16", "--test_file", blind, "--output_dir", run)
    assert sorted(path.name for path in run.glob("test_*")) == ["test_predictions.jsonl"]
