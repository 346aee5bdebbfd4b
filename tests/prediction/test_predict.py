import csv
import datetime
import io
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hf_cpkd.modeling.pipeline import ImplicitDiscoursePipeline
from hf_cpkd.prediction import journal
from hf_cpkd.prediction.job import Job
from tests.support import tiny
from tests.support.checks import python, read_jsonl

ESSAY = "The road was icy. Traffic crawled. However, we were on time.\r\n\r\nDinner was late."
PAIRS = [
    {"ID": "007", "Arg1": 'He said "no",\nand left.', "Arg2": "NA", "label": "mine"},
    {"ID": "008", "Arg1": "", "Arg2": "Traffic crawled.", "label": "mine"},
    {"ID": "009", "Arg1": "The road was icy.", "Arg2": "Traffic crawled.", "label": "mine"},
]


def save(rows, name):
    frame, suffix = pd.DataFrame(rows), Path(name).suffix
    if suffix == ".jsonl":
        tiny.write_jsonl(Path(name), rows)
    elif suffix in (".csv", ".tsv"):
        frame.to_csv(name, sep="," if suffix == ".csv" else "\t", index=False)
    else:
        (frame.to_excel if suffix == ".xlsx" else frame.to_parquet)(name, index=False)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_a_table_of_pairs(predict, pipe, suffix):
    save(PAIRS, f"in.{suffix}")
    rows, messages = predict(f"in.{suffix}")
    assert [(row["ID"], row["Arg1"] or "", row["Arg2"], row["input_label"]) for row in rows] == [
        tuple(pair.values()) for pair in PAIRS
    ]
    expected = pipe({"arg1": "The road was icy.", "arg2": "Traffic crawled."})
    assert (rows[2]["label"], rows[2]["score"]) == (expected["label"], pytest.approx(expected["score"], abs=1e-5))
    assert [(row["label"] is None, row["error"]) for row in rows[:2]] == [(False, None), (True, "arg1 is empty.")]
    assert "1 of 3 rows could not be labelled" in messages


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "parquet"])
def test_every_output_holds_what_stdout_does(predict, suffix):
    save(PAIRS, "in.csv")
    printed, _ = predict("in.csv --level 1")
    predict(f"in.csv --level 1 --output new/out.{suffix}")
    [path] = Path("new").iterdir()
    if suffix in ("csv", "tsv"):
        with path.open(newline="") as file:
            rows = list(csv.DictReader(file, delimiter="," if suffix == "csv" else "\t"))
        assert rows == [{name: str(value or "") for name, value in row.items()} for row in printed]
    else:
        assert (read_jsonl(path) if suffix == "jsonl" else pq.read_table(path).to_pylist()) == printed


def test_columns_keep_their_types(predict):
    extra = {"small": pa.array([None], pa.int8()), "day": [datetime.date(2020, 1, 2)], "tags": [["a"]]}
    table = pa.table({"arg1": ["It rained."], "arg2": ["We left."], **extra})
    pq.write_table(table, "in.parquet")
    predict("in.parquet --top_k 2 --output out.parquet")
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names).equals(pq.read_table("in.parquet"))
    assert len(written["ranking"][0]) == 2


def test_a_column_of_mixed_kinds_becomes_text(predict):
    cells = [(datetime.datetime(2020, 1, 2), 1.5, 1), (5, True, 2.5)]
    book = openpyxl.Workbook()
    for row in [("arg1", "arg2", "day", "flag", "number"), *(("a", "b", *row) for row in cells)]:
        book.active.append(row)
    book.save("in.xlsx")
    predict("in.xlsx --output out.parquet")
    expected = {"day": ["2020-01-02T00:00:00", "5"], "flag": ["1.5", "True"], "number": [1.0, 2.5]}
    assert pq.read_table("out.parquet", columns=list(expected)).to_pydict() == expected


def test_json_holds_no_nan_or_infinity(predict):
    save([{"arg1": "NaN", "arg2": "b", "values": [float("nan"), float("-inf")]}], "in.jsonl")
    [row], _ = predict("in.jsonl")
    assert (row["arg1"], row["values"]) == ("NaN", [None, "-Infinity"])


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_empty_essay_keeps_its_row(predict, suffix):
    save([{"text": ""}, {"text": ESSAY}], f"in.{suffix}")
    rows, _ = predict(f"in.{suffix} --text_column text --per_document")
    assert [(row["row"], row["sentences"]) for row in rows] == [(0, 0), (1, 4)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_empty_lines_of_a_spreadsheet_are_counted(predict, suffix):
    save([PAIRS[0], {}, PAIRS[2], {}], f"in.{suffix}")
    rows, messages = predict(f"in.{suffix}")
    assert ([row["ID"] for row in rows], messages.count("Skipped 1 wholly empty")) == (["007", "009"], 1)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_cell_of_data_is_not_taken_for_the_missing_column(predict, suffix):
    save([{"essay": "It rained.", "kind": kind} for kind in ("poem", "text", "play")], f"in.{suffix}")
    predict(f"in.{suffix} --text_column text", error="no column 'text', only 'essay', 'kind'")


def test_a_job_cut_short_in_its_check_does_not_pass_the_old_output_for_its_own(predict, monkeypatch):
    save(PAIRS, "in.csv")
    Path("out.jsonl").write_text("old")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Job, "_survey", sys.exit)
        predict("in.csv --output out.jsonl --overwrite")
    predict("in.csv --output out.jsonl --resume")
    assert len(read_jsonl("out.jsonl")) == 3


def test_autocast_changes_scores_a_little(predict):
    save(PAIRS[2:], "in.csv")
    exact, rounded = (predict(f"in.csv --device cpu --autocast {flag}")[0][0]["score"] for flag in ("false", "true"))
    assert 0 < abs(exact - rounded) < 0.05


def test_a_spreadsheet_gets_no_formula(predict):
    save([{"arg1": "=1+1", "arg2": "@home", "+n": "-2.5"}], "in.jsonl")
    predict("in.jsonl --output out.csv")
    header, row = Path("out.csv").read_text().splitlines()
    assert (header.split(",")[2], row.split(",")[:3]) == ("'+n", ["'=1+1", "'@home", "-2.5"])


def test_text_from_a_file_a_folder_and_stdin(predict, pipe, monkeypatch):
    Path("texts").mkdir()
    for name, text in {"a.txt": f"\ufeff{ESSAY}", "b.txt": "", "c.txt": "One sentence.", "d.png": "x"}.items():
        Path("texts", name).write_bytes(text.encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(ESSAY.encode())))
    for source, name in {"texts/a.txt": "texts/a.txt", "texts": "texts/a.txt", "-": "-"}.items():
        assert predict(source)[0] == [{"file": name, **relation, "error": None} for relation in pipe(ESSAY)]
    rows, messages = predict("texts --per_document")
    assert [row["sentences"] for row in rows] == [4, 0, 1]
    assert "d.png" in messages
    assert predict("texts/b.txt")[0] == []


def test_a_table_of_documents(predict, pipe):
    save([{"name": "a", "Essay": "One sentence."}, {"name": "b", "Essay": ESSAY}], "in.csv")
    relations, _ = predict("in.csv --text_column essay")
    assert relations == [{"name": "b", "row": 1, **relation, "error": None} for relation in pipe(ESSAY)]

    short, long = predict("in.csv --text_column essay --per_document --level 1")[0]
    assert (short["sentences"], short["explicit_share"], short["Comparison_count"]) == (1, None, 0)
    assert (long["Essay"], long["sentences"], long["relations"], long["explicit_share"]) == (ESSAY, 4, 2, 0.5)
    implicit = {sense["label"]: sense["score"] for sense in pipe(ESSAY, level=1, top_k=None)[0]["ranking"]}
    assert long["Comparison_probability"] == pytest.approx((implicit["Comparison"] + 1) / 2)
    assert sum(long[f"{label}_count"] for label in implicit) == 2


def test_a_workbook_with_notes_and_a_title(predict):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("essays")
    for row in (["Spring essays"], [], ["grade", "text"], [7, ESSAY], [8, 12]):
        sheet.append(row)
    book.save("in.xlsx")
    rows, messages = predict("in.xlsx --text_column text --per_document")
    assert [(row["grade"], row["sentences"], row["error"]) for row in rows] == [
        (7, 4, None),
        (8, None, "text is not text."),
    ]
    assert "reading the sheet 'essays'" in messages


_KILLED = """
import os, sys
from hf_cpkd.cli import main
sync = os.fsync
os.fsync = lambda file: (sync(file), os.kill(os.getpid(), 9))
main(sys.argv[1:])
"""


def test_a_killed_job_resumes_to_the_same_file(predict, trained, monkeypatch):
    records = tiny.toy_records(2 * journal.WINDOW + 9)
    texts = [{"text": f"{row['arg1'].capitalize()}? The {row['arg2']}."} for row in records]
    save(texts, "in.csv")
    save(texts[1:], "other.csv")
    save([{"text": "No pair."}, *texts], "shifted.csv")
    job = "--text_column text --output out.csv"
    predict("in.csv --text_column text --output whole.csv")
    python("-c", _KILLED, "predict", "--model", trained, "in.csv", *job.split(), returncode=-9)
    assert not Path("out.csv").exists()
    with Path("out.csv.unfinished").open("ab") as file:
        file.write(b"half a line")
    predict(f"in.csv {job}", error="Pass --resume")
    predict(f"other.csv {job} --resume", error="had another input")
    predict(f"shifted.csv {job} --resume", error="had another input")

    computed, read = [], ImplicitDiscoursePipeline.read
    monkeypatch.setattr(
        ImplicitDiscoursePipeline, "read", lambda pipe, pairs: computed.extend(pairs) or read(pipe, pairs)
    )
    predict(f"in.csv {job} --resume")
    assert len(computed) == journal.WINDOW + 9
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert {path.name for path in Path().iterdir()} == {"in.csv", "other.csv", "out.csv", "shifted.csv", "whole.csv"}
    assert "finished already" in predict(f"in.csv {job} --resume")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("in.csv --text_column essay", "no column 'essay', only 'ID', 'Arg1'"),
        ("in.csv --output in.csv --overwrite", "is the input"),
        ("in.csv --output old.csv", "Pass --overwrite"),
        ("in.csv --output out.xlsx", "must be a file that ends in"),
        ("in.csv --per_document", "--text_column"),
        ("in.csv --device gpu", "has no device 'gpu'"),
        ("latin.txt --output old.csv --overwrite", "--encoding"),
        ("in.csv --resume", "needs the --output"),
        ("in.csv old.csv", "Pass one table"),
        ("table.txt", "looks like a table"),
        ("latin.txt", "--encoding"),
        ("broken.xlsx", "not a whole XLSX"),
        ("essay.docx", "Save it as .txt"),
        ("nowhere.txt", "does not exist"),
    ],
)
def test_bad_input(predict, command, message):
    save(PAIRS, "in.csv")
    for name in ("old.csv", "table.txt", "broken.xlsx", "essay.docx"):
        Path(name).write_text("arg1,arg2\na,b\n")
    Path("latin.txt").write_bytes("The café shut. We left.".encode("cp1252"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    predict(command, error=message)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
