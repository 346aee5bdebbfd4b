import re

import pytest

from hf_cpkd import load_corpus
from hf_cpkd.corpora import provenance
from tests.support import corpora
from tests.support.corpora import RELATIONS, Relation


def records(name, path, **options):
    return load_corpus(name, path, **{"split_scheme": "none", "types": "all"} | options)["train"].to_list()


def without(rows, *keys):
    return [{key: value for key, value in row.items() if key not in keys} for row in rows]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    corpora.write_pipe(root := tmp_path_factory.mktemp("pipe"))
    return records("pdtb2", root)


def test_pipe_records(expected):
    assert [(row["doc_id"], row["type"], row["arg1"], row["arg2"]) for row in expected] == [
        row[:4] for row in RELATIONS
    ]
    assert [(row["id"], row["senses"], row["connectives"]) for row in expected[2:6]] == [
        ("wsj_0201:Explicit:1", ["Temporal.Synchrony", "Contingency.Condition.General"], ["when", "when"]),
        ("wsj_0201:Implicit:2", ["Contingency.Cause.Result", "Temporal.Asynchronous.Precedence"], ["so", "then"]),
        ("wsj_0201:EntRel:1", ["EntRel"], [""]),
        ("wsj_0202:AltLex:1", ["Contingency.Cause.Result"], [""]),
    ]


@pytest.mark.parametrize(
    ("name", "write"),
    [("pdtb2", corpora.write_csv), ("pdtb2", corpora.write_blocks), ("pdtb3", corpora.write_standoff)],
)
def test_every_format_gives_identical_records(expected, tmp_path, name, write):
    write(tmp_path / "LDC" / "data")
    (tmp_path / "LDC/data/.DS_Store").write_bytes(b"\0")
    assert records(name, tmp_path) == expected


def test_the_authors_tsv_gives_the_same_but_has_room_for_one_sense(expected, tmp_path):
    corpora.write_tsv(tmp_path)
    assert records("pdtb2", tmp_path) == [
        row | {key: row[key][:1] for key in ("senses", "connectives")} for row in expected
    ]


def test_a_sense_listed_twice_counts_once(tmp_path):
    labels = (("so", "Contingency.Cause.Result", "contingency.cause.result "), ("thus", "Contingency.Cause.Result"))
    corpora.write_standoff(tmp_path, [Relation("d", "Implicit", "a b", "c d", labels)])
    [row] = records("pdtb3", tmp_path)
    assert (row["senses"], row["connectives"]) == (["Contingency.Cause.Result"], ["so"])


def test_another_corpus_in_the_standoff_format(tmp_path, caplog):
    relation = Relation("talk 1.txt", "Implicit", "Çok güzel", "Şimdi 🙂 gel", (("_", "Expansion.Correction"),))
    corpora.write_standoff(tmp_path, [relation], "utf-8", opening="\ufeff", width=27)
    with pytest.raises(ValueError, match="looks like UTF-8.*`encoding`"):
        records("pdtb3", tmp_path)
    with pytest.raises(ValueError, match="'talk 1.txt'.*split_scheme none"):
        load_corpus("pdtb3", tmp_path, encoding="utf-8")
    [row] = records("pdtb3", tmp_path, encoding="utf-8")
    assert (row["arg1"], row["arg2"], row["senses"], row["connectives"]) == (
        *relation[2:4],
        ["Expansion.Correction"],
        [""],
    )
    assert "Expansion.Correction (1)" in caplog.text


def test_rejected_rows_are_counted_and_not_read(expected, tmp_path):
    corpora.write_standoff(tmp_path)
    with (tmp_path / "gold/00/wsj_0003").open("a") as file:
        file.write("Implicit" + "|" * 27 + "Rejected" + "|" * 6)
    data = load_corpus("pdtb3", tmp_path, split_scheme="none", types="all")["train"]
    assert data.to_list() == expected
    assert provenance(data)["left_out"] == {"train": {"type Rejected": 1}}


@pytest.mark.parametrize(
    ("name", "write", "file", "old", "new", "message"),
    [
        ("pdtb2", corpora.write_pipe, "02/wsj_0201.pipe", "Orders", "Or|ders", "line 2: a .pipe row has 48 fields"),
        ("pdtb2", corpora.write_pipe, "02/wsj_0201.pipe", "Orders fell", "", "line 2: arg1 is empty"),
        ("pdtb2", corpora.write_pipe, "02/wsj_0201.pipe", "EntRel", "Ent", "line 4: 'Ent' is not a relation type"),
        ("pdtb2", corpora.write_csv, "pdtb2.csv", "Implicit,21", "Implicit,", "line 9: the section and file must be"),
        ("pdtb2", corpora.write_blocks, "00/wsj_0003.pdtb", "Arg2", "Sup3", "line 2: the relation has no text under"),
        (
            "pdtb3",
            corpora.write_standoff,
            "gold/00/wsj_0003",
            "|11..14",
            "|11..999",
            "line 1: the span 11..999 ends past",
        ),
        ("pdtb3", corpora.write_standoff, "gold/00/wsj_0003", "|11..14", "|11-14", "line 1: '11-14' is not a span"),
        ("pdtb3", corpora.write_standoff, "gold/00/wsj_0003", "|" * 13, "", "line 1: a PDTB 3.0 row has 27 to 34"),
        ("disrpt", corpora.write_rels, "eng.pdtb.own_train.rels", "\tentrel\t", " ", "line 6: `dir` must be"),
        ("disrpt", corpora.write_rels, "eng.pdtb.own_train.rels", "\taltlex", "", "line 7: the row has 14"),
    ],
)
def test_a_broken_row_gives_file_line_and_cause(tmp_path, name, write, file, old, new, message):
    write(tmp_path)
    path = tmp_path / file
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))
    with pytest.raises(ValueError, match=re.escape(f"{path}, {message}")):
        records(name, tmp_path)


def test_a_missing_raw_file(tmp_path):
    corpora.write_standoff(tmp_path)
    (tmp_path / "raw/00/wsj_2100").unlink()
    with pytest.raises(ValueError, match="gold/00/wsj_2100, line 1: its raw text .*raw/00/wsj_2100 is missing"):
        records("pdtb3", tmp_path)


def test_two_copies_are_not_merged_and_two_forms_are_read_once(expected, tmp_path):
    corpora.write_pipe(tmp_path / "a")
    corpora.write_csv(tmp_path)
    assert records("pdtb2", tmp_path) == expected
    corpora.write_pipe(tmp_path / "b")
    with pytest.raises(ValueError, match="is in both .*a/00/wsj_0003.pipe and .*b/00/wsj_0003.pipe"):
        records("pdtb2", tmp_path)


def test_a_rels_file_that_a_spreadsheet_quoted_is_refused(tmp_path):
    (tmp_path / "x.rels").write_text("\n".join(corpora.rels_lines([RELATIONS[1]._replace(arg2='"He said ""no"""')])))
    with pytest.raises(ValueError, match="line 2: a spreadsheet has quoted"):
        load_corpus("disrpt", tmp_path)


@pytest.mark.parametrize("widths", [(15, 15), (13, 13), (13, 15)])
def test_disrpt(expected, tmp_path, widths):
    lines = corpora.rels_lines(width=widths[0])[:4] + corpora.rels_lines(width=widths[1])[4:]
    (tmp_path / "x.rels").write_text("\n".join(lines), encoding="utf-8")
    assert without(records("disrpt", tmp_path), "connectives") == without(expected, "connectives")


def test_disrpt_without_types_is_all_implicit(expected, tmp_path):
    (tmp_path / "x_dev.rels").write_text("\n".join(corpora.rels_lines(width=12)), encoding="utf-8")
    assert list(load_corpus("disrpt", tmp_path)["validation"]["senses"]) == [row["senses"] for row in expected]


def test_masked_text_is_left_out_or_refused(tmp_path):
    masked = [row._replace(doc="hidden", arg1="__ ___", arg2="_ _") for row in RELATIONS[:2]]
    path = tmp_path / "x.rels"
    path.write_text("\n".join(corpora.rels_lines(masked)))
    with pytest.raises(ValueError, match="All text in .* is masked with underscores"):
        load_corpus("disrpt", path)
    path.write_text("\n".join(corpora.rels_lines([*masked, RELATIONS[1]])))
    data = load_corpus("disrpt", path)["train"]
    assert len(data) == provenance(data)["masked_documents"] == 1
    assert provenance(data)["left_out"] == {"train": {"text masked with underscores": 2}}


def test_conll_folders_are_the_splits_and_no_connective_leaks(tmp_path):
    for folder in ("train", "dev", "test", "trial"):
        corpora.write_conll(tmp_path / f"conll16st-en-03-29-16-{folder}/relations.json")
    for folder in ("conll16st-en-03-29-16-dev", "conll15st-en-03-29-16-blind-test"):
        corpora.write_conll(tmp_path / folder / "relations-no-senses.json", with_senses=False)
    data = load_corpus("conll16", tmp_path)
    assert data.num_rows == {"train": 5, "validation": 5, "test": 5, "blind": 7}
    assert (data["validation"][2]["id"], data["validation"][2]["connectives"]) == ("103", ["so", ""])
    assert all(row["senses"] == row["connectives"] == [] for row in data["blind"])
