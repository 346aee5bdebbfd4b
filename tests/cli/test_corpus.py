import datasets
import pytest

from hf_cpkd import load_corpus
from hf_cpkd.cli import COMMANDS
from tests.support import corpora, tiny


def test_counts_beside_the_published_ones(cli, tmp_path):
    partial = corpora.Relation("wsj_2100", "Implicit", "a b", "c d", (("but", "Comparison"),))
    corpora.write_pipe(tmp_path, [*corpora.RELATIONS, partial])
    finished = cli("corpus", "--dataset_name", "pdtb2", "--data_dir", tmp_path)
    printed = " ".join(finished.out.split())
    for line in (
        "| loaded | 2 | 1 | 2 |",
        "| Contingency.Cause | 1 | 1 | 0 |",
        "| Comparison is outside the label set | 0 | 0 | 1 |",
        "| section outside the ji scheme | 0 | 1 |",
        "| pdtb-top | test | 2 | 1046 | -1044 |",
        "| pdtb2-11 | test | 1 | 1039 | -1038 |",
    ):
        assert line in printed
    assert "differ from the published" in finished.err


def test_overlap_between_train_and_test(cli, tmp_path):
    rows = [row | {"doc_id": f"doc{index // 2}"} for index, row in enumerate(tiny.toy_records(6))]
    for split, part in {"train": rows[:3], "dev": rows[4:], "test": [rows[3], rows[0] | {"doc_id": "other"}]}.items():
        tiny.write_jsonl(tmp_path / f"{split}.jsonl", part)
    assert cli("corpus", "--dataset_name", "table", "--data_dir", tmp_path).err.splitlines() == [
        "Warning: Documents in both train and test: 1, such as doc1.",
        "Warning: Identical pairs in both train and test: 1, such as 0-0.",
    ]


def test_the_parquet_folder_opens_with_plain_load_dataset_and_as_a_table(cli, tmp_path):
    corpora.write_gum(tmp_path / "gum")
    command = ["corpus", "--dataset_name", "gdtb", "--data_dir", tmp_path / "gum", "--output", tmp_path / "out"]
    cli(*command)
    cli(*command, "--types", "all", error="Pass --overwrite")
    cli(*command, "--types", "all", "--overwrite")
    expected = {split: rows.to_list() for split, rows in load_corpus("gdtb", tmp_path / "gum", types="all").items()}
    for data in (datasets.load_dataset(str(tmp_path / "out")), load_corpus("table", tmp_path / "out", types="all")):
        assert {split: rows.to_list() for split, rows in data.items()} == expected


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, capsys, command):
    assert command in cli("--help").out
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert f"usage: hf-cpkd {command}" in capsys.readouterr().out


def test_an_unknown_command(cli):
    cli("train", error="unknown command 'train'")
