import functools
import json
import shutil
import sys
import threading
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import datasets
import pytest

from hf_cpkd import load_corpus, presets
from hf_cpkd.corpora import files, gdtb, provenance
from hf_cpkd.corpora.builder import CorpusBuilder
from hf_cpkd.corpora.catalog import CORPORA
from hf_cpkd.corpora.overlap import overlap_warnings
from hf_cpkd.corpora.request import Request
from hf_cpkd.modeling.senses import at_level
from tests.support import corpora, tiny
from tests.support.checks import ROOT, python

GUM_ROWS = {"train": 2, "validation": 1, "test": 1, "gentle": 1}


def contents(data):
    return {split: rows.to_list() for split, rows in data.items()}


@pytest.fixture
def served(tmp_path):
    """A loopback server of `tmp_path`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path))
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_the_sample_covers_the_answer_set_without_repeats():
    data, senses = load_corpus("sample"), set(presets.load_answer_set("pdtb3").values())
    for split, count in {"train": 20, "validation": 4, "test": 5}.items():
        assert Counter(at_level(row[0], 2) for row in data[split]["senses"]) == dict.fromkeys(senses, count)
    assert overlap_warnings(data) == []


def test_gdtb_leaves_out_masked_documents_and_counts_them(tmp_path, caplog):
    corpora.write_gum(tmp_path)
    for _ in ("read", "cached"):
        caplog.clear()
        data = load_corpus("gdtb", tmp_path)
        assert data.num_rows == GUM_ROWS
        assert provenance(data["train"])["left_out"]["train"]["text masked with underscores"] == 1
        assert "masked with underscores (1 whole documents)" in caplog.text


def test_gdtb_from_a_url_and_from_its_default_home(tmp_path, served, monkeypatch):
    corpora.write_gum(tmp_path / "gum")
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "gum")
    expected = contents(load_corpus("gdtb", tmp_path / "gum"))
    assert contents(load_corpus("gdtb", f"{served.url}/gum/")) == expected
    assert contents(load_corpus("gdtb", f"{served.url}/packed.zip")) == expected
    monkeypatch.setattr(gdtb, "GUM_URL", f"{served.url}/gum")
    assert contents(load_corpus("gdtb")) == expected
    shutil.rmtree(tmp_path / "gum")
    assert contents(load_corpus("gdtb")) == expected


@pytest.mark.parametrize("lost", ["splits.md", "rst/gdtb/pdtb/raw/00/GUM_news_c"])
def test_a_failed_download_says_how_to_pass_a_folder(tmp_path, served, monkeypatch, cli, lost):
    corpora.write_gum(tmp_path)
    (tmp_path / lost).unlink()
    monkeypatch.setattr(gdtb, "GUM_URL", served.url)
    cli("corpus", "--dataset_name", "gdtb", error="pass its folder as data_dir")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_loads_and_an_edited_one_is_noticed(tmp_path, kind):
    for count in (4, 2):
        corpora.write_pipe(tmp_path / str(count) / "pdtb_v2/data", corpora.RELATIONS[:count])
        archive = Path(shutil.make_archive(tmp_path / "LDC", kind, tmp_path / str(count)))
        assert contents(load_corpus("pdtb2", archive)) == contents(load_corpus("pdtb2", tmp_path / str(count)))
    archive.write_bytes(archive.read_bytes()[:150])
    with pytest.raises(ValueError, match="not a whole archive"):
        load_corpus("pdtb2", archive)


def test_a_second_load_comes_from_the_cache_and_an_edit_is_noticed(tmp_path, monkeypatch):
    corpora.write_standoff(tmp_path)
    first = contents(load_corpus("pdtb3", tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(Request, "read", None)
        assert contents(load_corpus("pdtb3", tmp_path)) == first
    raw = tmp_path / "raw/00/wsj_2100"
    raw.write_bytes(raw.read_bytes().replace(b"Costs", b"Rents"))
    assert load_corpus("pdtb3", tmp_path)["test"][0]["arg1"] == "Rents are up"


def test_each_release_of_datasets_has_its_own_cache(monkeypatch):
    first = load_corpus("sample")["test"].cache_files
    monkeypatch.setattr(datasets, "__version__", "0.0.1")
    assert load_corpus("sample")["test"].cache_files != first


def test_the_builder_streams(tmp_path):
    corpora.write_gum(tmp_path)
    assert (
        list(CorpusBuilder(Request("gdtb", tmp_path)).as_streaming_dataset("train"))
        == contents(load_corpus("gdtb", tmp_path))["train"]
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("pdtb4", {}, "Unknown corpus 'pdtb4'"),
        ("pdtb3", {}, "needs your copy"),
        ("sample", {"split_scheme": "jii"}, "Unknown split_scheme"),
        ("sample", {"split_scheme": "kim"}, "needs a fold from 0 to 11"),
        ("sample", {"fold": 1}, "has no folds"),
        ("sample", {"types": ["Implied"]}, "not a relation type"),
        ("sample", {"types": ["Explicit"]}, r"No Explicit rows.*type Implicit \(406\)"),
        ("sample", {"encoding": "ansi-x"}, "Unknown encoding"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(ValueError, match=message):
        load_corpus(name, **options)


@pytest.mark.parametrize("name", sorted(set(CORPORA) - {"sample"}))
def test_a_wrong_folder_is_described(tmp_path, name):
    (tmp_path / "LDC.tgz").touch()
    with pytest.raises(FileNotFoundError, match="Found no .* which holds LDC.tgz. To read an archive, pass"):
        load_corpus(name, tmp_path)


def test_a_corpus_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="over the limit"):
        load_corpus("sample")


SCRIPTS = """
import json, sys, datasets
assert datasets.__version__ == "3.6.0"
for name, options in json.loads(sys.argv[1]).items():
    data = datasets.load_dataset(f"dataset_scripts/{name}.py", trust_remote_code=True, **options)
    print(json.dumps({split: rows.to_list() for split, rows in data.items()}))
"""


def test_loading_scripts_on_datasets_3_6(tmp_path):
    old_datasets = Path(sys.prefix, "datasets-3.6")
    if not old_datasets.exists():
        pytest.skip("datasets 3.6 is not in the environment; `make test` installs it")
    writers = {
        "gdtb": corpora.write_gum,
        "pdtb2": corpora.write_pipe,
        "pdtb3": corpora.write_standoff,
        "disrpt": corpora.write_rels,
    }
    for name, write in writers.items():
        write(tmp_path / name)
    corpora.write_conll(tmp_path / "conll16/en.dev/relations.json")
    requests = {name: {"data_dir": str(tmp_path / name)} for name in (*writers, "conll16")} | {"sample": {}}
    requests["table"] = {"data_files": {"test": str(tiny.write_jsonl(tmp_path / "a.jsonl", tiny.toy_records(3)))}}
    requests["pdtb2"] |= {"split_scheme": "lin", "types": ["Implicit", "EntRel"]}
    assert set(requests) == set(CORPORA)
    printed = python(
        "-c", SCRIPTS, json.dumps(requests), cwd=ROOT, PYTHONPATH=str(old_datasets), HF_HOME=str(tmp_path / "home")
    )
    assert list(map(json.loads, printed.splitlines())) == [
        contents(load_corpus(name, **options)) for name, options in requests.items()
    ]
