import bz2
import gzip
import json
import lzma
import textwrap
import tracemalloc
from collections import Counter

import pytest

import hf_cpkd
from benchmarks.mining_quality import count_connectives
from hf_cpkd.mining import passages
from hf_cpkd.mining.pairs import relations_in
from tests.support import tiny
from tests.support.checks import read_jsonl


def story(number):
    return f"The café on pier {number} shut because its oven had failed. However, the staff of pier {number} stayed on."


TEXT = "\n\n".join(map(story, range(6))) + "\n"


@pytest.fixture
def mine(cli, tmp_path):
    """Mines a folder with the given files, and returns the pairs."""

    def run(files, *flags, error=None):
        (tmp_path / "text").mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / "text" / name).write_bytes(content.encode() if isinstance(content, str) else content)
        cli("mine", tmp_path / "text", "--output", tmp_path / "pairs.jsonl", "--overwrite", *flags, error=error)
        return None if error else contents(tmp_path / "pairs.jsonl")

    return run


def contents(path):
    return [(row["arg1"], *row["connectives"], row["arg2"]) for row in read_jsonl(path)]


def expected(numbers):
    return [
        pair
        for n in numbers
        for pair in (
            (f"The café on pier {n} shut", "because", "its oven had failed."),
            (story(n).partition(" However")[0], "however", f"the staff of pier {n} stayed on."),
        )
    ]


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("We stayed at home since it was raining hard.", ("We stayed at home", "since", "it was raining hard.")),
        ("If the river rises, we will move uphill.", ("we will move uphill.", "if", "the river rises")),
        ("If it costs 1,000 pounds, we will not go.", ("we will not go.", "if", "it costs 1,000 pounds")),
        ("She baked the bread and he churned the butter.", ("She baked the bread", "and", "he churned the butter.")),
        ("Dr. Li left at noon. As a result, we began late.", ("Dr. Li left at noon.", "as a result", "we began late.")),
        ("Ann plays the oboe. She also sings in a choir.", ("Ann plays the oboe.", "also", "She sings in a choir.")),
        ("Sales fell in May; instead, we cut our costs.", ("Sales fell in May", "instead", "we cut our costs.")),
        ("🙂 Our cat is old .  But it still hunts mice .", ("🙂 Our cat is old .", "but", "it still hunts mice .")),
    ],
)
def test_connectives_are_found_with_their_arguments(text, pair):
    [found] = relations_in(text, Counter())
    assert (found.arg1, found.connective, found.arg2) == pair
    assert text[found.start : found.end].lower() == found.connective


@pytest.mark.parametrize(
    "text",
    [
        "The mill has been shut since 1990 for want of buyers.",
        "For lunch we had bread and butter with some tea.",
        "The match was stopped because of the heavy rain.",
        "The tower is as tall as it is wide at the base.",
        "The clerk asked if we had seen the form.",
        "That was a long day. So many people came to see it.",
        "We have a plan for it. Further work is needed on the roof.",
        "However, nothing stands before this sentence.",
    ],
)
def test_other_uses_of_the_words_are_not(text):
    assert list(relations_in(text, Counter())) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", TEXT),
        ("windows.txt", "\ufeff" + TEXT.replace("\n\n", "\n \n").replace("\n", "\r\n")),
        ("wrapped", "\n\n".join(textwrap.fill(story(number), 20) for number in range(6))),
        ("a.txt.gz", gzip.compress(TEXT.encode())),
        ("a.txt.bz2", bz2.compress(TEXT.encode())),
        ("a.txt.xz", lzma.compress(TEXT.encode())),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_every_form_of_a_file_gives_the_same_pairs(mine, name, content):
    assert mine({name: content, "empty.txt": "", "z-duplicate.txt": story(0).upper()}) == expected(range(6))


def test_the_output_is_a_table_of_records(mine, tmp_path):
    mine({"a.txt": TEXT})
    data = hf_cpkd.load_corpus("table", tmp_path / "pairs.jsonl", split_scheme="none", types="Explicit")
    assert data["train"].to_list() == read_jsonl(tmp_path / "pairs.jsonl")


def test_a_long_line_loses_no_pair_at_its_cuts(mine):
    assert mine({"a.txt": " ".join(map(story, range(2000)))}, "--num_proc", 2) == expected(range(2000))


@pytest.mark.parametrize("unit", ["x", "no full stop and we go on ", "It rained. "])
def test_a_line_of_megabytes_is_read_in_flat_memory(tmp_path, unit):
    (path := tmp_path / "a.txt").write_text(unit * (4_000_000 // len(unit)))
    tracemalloc.start()
    longest = max(len(text) for _, text in passages.from_files(tmp_path, [path], "utf-8"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert longest <= 2 * passages.PASSAGE_CHARACTERS
    assert peak < 3_000_000


def test_an_endless_sentence_gives_no_pair(mine):
    assert mine({"a.txt": "no full stop and we go on " * 8000}) == []


@pytest.mark.parametrize("file_count", [1, 6])
def test_shards_divide_the_work(mine, file_count):
    files = {"a.txt": TEXT} if file_count == 1 else {f"{number}.txt": story(number) for number in range(6)}
    shards = [mine(files, "--num_shards", 3, "--shard_index", index) for index in range(3)]
    assert shards == [expected([index, index + 3]) for index in range(3)]


@pytest.mark.parametrize("file_count", [1, 2])
def test_a_datasets_stream(cli, tmp_path, file_count):
    for index in range(file_count):
        rows = [{"body": story(number)} for number in range(index, 4, file_count)] + [{"body": None}]
        tiny.write_jsonl(tmp_path / f"data/train-{index}.jsonl", rows)
    command = ["mine", "--dataset_name", tmp_path / "data", "--output", tmp_path / "pairs.jsonl.gz"]
    cli(*command, error="no column 'text' of text, only ['body']")
    assert json.loads(cli(*command, "--text_column", "body", "--num_shards", 2, "--shard_index", 1).out)["pairs"] == 4
    (tmp_path / "plain").write_bytes(gzip.decompress((tmp_path / "pairs.jsonl.gz").read_bytes()))
    assert contents(tmp_path / "plain") == expected([1, 3])
    cli(*command, error="Pass --overwrite")


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"a.txt": TEXT.encode("cp1252")}, "", "--encoding"),
        ({"a.txt": "No accents here.".encode("utf-16-le")}, "", "null characters"),
        ({"a.txt.gz": gzip.compress(TEXT.encode())[:-20]}, "", "Cannot read"),
        ({"a.jsonl.gz": b""}, "", "is not plain text"),
        ({"a.txt": TEXT, "b.html": ""}, "--num_shards 2 --shard_index 0", "is not plain text"),
        ({"a.txt": TEXT}, "--output a.jsonl.zst", "must end in one of"),
        ({}, "", "holds no files"),
        ({"a.txt": TEXT}, "--num_shards 2", "--shard_index must be from 0 to 1"),
        ({"a.txt": TEXT}, "--encoding klingon", "Unknown encoding"),
    ],
)
def test_bad_input_leaves_no_output(mine, tmp_path, files, flags, message):
    mine(files, *flags.split(), error=message)
    assert [path.name for path in tmp_path.iterdir()] == ["text"]


def test_another_encoding(mine):
    assert mine({"a.txt": TEXT.encode("utf-16")}, "--encoding", "utf-16") == expected(range(6))


def test_shards_may_not_write_among_their_input(mine, tmp_path):
    flags = ["--num_shards", 2, "--shard_index", 0, "--output", tmp_path / "text/0.jsonl"]
    mine({"a.txt": TEXT}, *flags, error="put --output outside")


def test_precision_on_gdtb(real_data):
    found, right, _ = count_connectives(real_data / "gum", "train")
    assert right.total() / found.total() >= 0.85


def test_yield_of_real_text(cli, real_data, tmp_path):
    counts = json.loads(cli("mine", real_data / "text", "--output", tmp_path / "pairs.jsonl").out)
    assert counts["pairs"] >= 10_000
    assert counts["distinct_connectives"] >= 50
