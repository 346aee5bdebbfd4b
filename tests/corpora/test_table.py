import json

import pandas
import pytest
from datasets import Dataset

from hf_cpkd import load_corpus
from tests.support.tiny import toy_records, write_jsonl

ROWS = [
    {"arg1": "NA", "arg2": "007", "senses": ["Contingency.Cause"], "connectives": ["so"]},
    {
        "arg1": '"Wait," she said; go',
        "arg2": "née 1,5",
        "senses": ["Temporal", "Comparison"],
        "connectives": ["then", ""],
    },
]
CLEAN = (
    "arg1,arg2,sense,connective\nNA,007,Contingency.Cause,so\n"
    '"""Wait,"" she said; go","née 1,5",Temporal;Comparison,then\n'
)
RAW_TSV = (
    "arg1\targ2\tsense\tconnective\nNA\t007\tContingency.Cause\tso\n"
    '"Wait," she said; go\tnée 1,5\tTemporal;Comparison\tthen'
)


def read(path, **options):
    return load_corpus("table", data_files={"test": path}, **options)["test"].select_columns(list(ROWS[0])).to_list()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv", "My pairs, second draft,,\n\n" + CLEAN.replace("so\n", "so\n,,,\n\n")),
        (
            "a.csv",
            CLEAN.replace("arg1,arg2,sense", "Arg 1, ARG2 ,Sense").replace("Contingency.Cause", "contingency.CAUSE"),
        ),
        ("a.csv", CLEAN.replace("\n", ",,\n").replace("she said", "she\nsaid")),
        ("a.csv", CLEAN.replace("so\n", "so\narg1,arg2,sense,connective\n")),
        (
            "a.csv",
            "sep=;\narg1;arg2;sense;connective\nNA;007;Contingency.Cause;so\n"
            '"""Wait,"" she said; go";née 1,5;"Temporal;Comparison";then',
        ),
        ("a.tsv", RAW_TSV),
        ("a.tsv", RAW_TSV.replace('"Wait," she said; go', '"""Wait,"" she said; go"')),
        ("a.jsonl", "\n\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(ROWS, indent=2)),
    ],
    ids=range(12),
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read(tmp_path / name) == ROWS


def test_files_as_libraries_save_them(tmp_path):
    pandas.DataFrame(ROWS).to_csv(tmp_path / "pandas.csv")
    Dataset.from_list(ROWS).to_csv(tmp_path / "datasets.csv")
    Dataset.from_list(ROWS).to_parquet(tmp_path / "a.parquet")
    assert [read(path) for path in tmp_path.iterdir()] == [ROWS] * 3


def test_quotes_that_open_and_close_in_different_cells_of_a_tsv_swallow_nothing(tmp_path):
    (tmp_path / "a.tsv").write_text('arg1\targ2\n"One\ttwo\nthree\tfour"\n')
    assert [(row["arg1"], row["arg2"]) for row in read(tmp_path / "a.tsv")] == [('"One', "two"), ("three", 'four"')]


def test_other_column_names(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN.replace("arg1,arg2,sense", "First,Second,Label"), encoding="utf-8")
    assert read(tmp_path / "a.csv", columns={"arg1": "first", "arg2": "second", "sense": "label"}) == ROWS


def test_an_ignored_column_and_an_own_sense_listed_twice(tmp_path):
    (tmp_path / "a.csv").write_text(",arg1,arg2,type,sense\n0,a,b,news,Grund;grund")
    assert read(tmp_path / "a.csv", columns={"type": ""})[0]["senses"] == ["Grund"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_never_guessed(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(ValueError, match="is not utf-8 text.*`encoding` option"):
        read(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", encoding=encoding) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "first,arg2\na,b", "line 1: no column 'arg1', only 'first', 'arg2'.*--arg1_column"),
        ("a.csv", "arg1,arg2,ARG1\na,b,c", "line 1: the column 'arg1' is there twice"),
        ("a.csv", "arg1,arg2\na,b\nwell, a,b", "line 3: 3 cells under 2 headers"),
        ("a.csv", 'arg1,arg2\n"x\ny",b\na,', "line 4: arg2 is empty"),
        ("a.csv", "arg1,arg2,sense\na,b,\nwell, a,b,", "line 3: 4 cells under 3 headers"),
        ("a.csv", "arg1,arg2,sense\na b,Temporal", "line 2: 2 cells under 3 headers"),
        ("a.csv", "arg1,arg2,type\na,b,news", "line 2: 'news' is not a relation type.*--type_column ''"),
        ("a.jsonl", '{"arg1": "a", "arg2": "\\ud83d"}', "line 1: .*surrogates"),
        ("a.csv", 'arg1,arg2\n"a,b\nc,d', "line 2: the quoting is broken"),
        ("a.csv", "id,arg1,arg2\n1,a,b\n1,c,d", "The id '1' is twice in"),
        ("a.csv", "arg1,arg2\n", "has no rows"),
        ("a.csv", "", "has no rows"),
        ("a.jsonl", '{"arg1": "a", "arg2": "b"}\n{"arg1": "a", "arg2": 7}', "line 2: arg2 is 7, but must be text"),
        ("a.jsonl", '{"arg1": "a", "arg2": "b"}\n\n{"arg1": "a", ', "line 3: this is not valid JSON"),
        ("a.jsonl", '["a", "b"]', "must be a JSON object"),
        ("a.parquet", "PAR1", "not a whole Parquet file"),
        ("a.ods", "PK", "Save it as one of"),
        ("a.xlsx", "PK", "not a whole XLSX workbook"),
    ],
)
def test_bad_tables(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / name)


def test_a_seeded_validation_split_is_made_by_document(tmp_path):
    path = write_jsonl(
        tmp_path / "a.jsonl", [row | {"doc_id": index // 5} for index, row in enumerate(toy_records(100))]
    )
    data = load_corpus("table", path)
    assert data.num_rows == {"train": 90, "validation": 10}
    assert not set(data["train"]["doc_id"]) & set(data["validation"]["doc_id"])
    assert set(load_corpus("table", path, split_seed=1)["validation"]["id"]) != set(data["validation"]["id"])


def test_without_documents_equal_pairs_stay_on_one_side(tmp_path):
    data = load_corpus("table", write_jsonl(tmp_path / "a.jsonl", [row | {"id": None} for row in toy_records(50) * 2]))
    assert data.num_rows == {"train": 90, "validation": 10}
    assert not set(data["train"]["arg2"]) & set(data["validation"]["arg2"])


def test_two_files_for_one_split_are_not_merged(tmp_path):
    for name in ("train_v1.jsonl", "train_v2.jsonl"):
        write_jsonl(tmp_path / name, ROWS)
    with pytest.raises(ValueError, match="both train_v1.jsonl and train_v2.jsonl could be the train split"):
        load_corpus("table", tmp_path)
