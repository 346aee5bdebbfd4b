"""The corpora that can be loaded: how each is found and read, its defaults, and its terms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hf_cpkd.corpora import conll16, disrpt, gdtb, pdtb2, standoff, table
from hf_cpkd.corpora.files import Part
from hf_cpkd.corpora.record import Record
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.presets.files import FOLDER


@dataclass(frozen=True)
class Corpus:
    find: Callable[[Path], list[Part]]
    read: Callable[[Part, ReadOptions], Iterator[Record]]
    # Gives the files behind a URL or, for None, from the corpus's own home.
    fetch: Callable[[str | None], list[Part]] | None = None
    encoding: str = "utf-8"
    split_scheme: str = "given"
    answer_set: str = "pdtb3"
    hint_ratio: float = 0.1
    # Implicit rows under the `ji` scheme, by label set (Wu et al., 2023, Table 1, for the top level).
    published: dict[str, dict[str, int]] = field(default_factory=dict)


def _bundled_sample(url: str | None) -> list[Part]:
    return table.find(FOLDER / "sample")


CORPORA = {
    "sample": Corpus(table.find, table.read, fetch=_bundled_sample),
    "gdtb": Corpus(gdtb.find, standoff.read, fetch=gdtb.fetch),
    "pdtb2": Corpus(
        pdtb2.find,
        pdtb2.read,
        encoding="latin-1",
        split_scheme="ji",
        answer_set="pdtb2",
        published={
            "pdtb-top": {"train": 12632, "validation": 1183, "test": 1046},
            "pdtb2-11": {"validation": 1165, "test": 1039},
        },
    ),
    "pdtb3": Corpus(
        standoff.find,
        standoff.read,
        encoding="latin-1",
        split_scheme="ji",
        published={"pdtb-top": {"train": 17945, "validation": 1653, "test": 1474}},
    ),
    "conll16": Corpus(conll16.find, conll16.read, answer_set="conll16", hint_ratio=0.4),
    "disrpt": Corpus(disrpt.find, disrpt.read),
    "table": Corpus(table.find, table.read),
}


def get_corpus(name: str) -> Corpus:
    if name not in CORPORA:
        raise ValueError(
            f"Unknown corpus {name!r}. The corpora are {', '.join(CORPORA)}; your own files are a `table`."
        )
    return CORPORA[name]
