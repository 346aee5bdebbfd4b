"""Reads files or a `datasets` stream as passages: paragraphs, or pieces of very long ones."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import datasets

from hf_cpkd.corpora.files import files_under, local_root
from hf_cpkd.corpora.text import open_text
from hf_cpkd.mining.pairs import MAX_SENTENCE_CHARACTERS
from hf_cpkd.modeling.sentences import sentence_spans

# A document's name, and text of it in which white space is single spaces.
Passage = tuple[str, str]

PASSAGE_CHARACTERS = 50_000
# Enough for two whole sentences, so that the pair across a cut is still found.
_OVERLAP = 3 * MAX_SENTENCE_CHARACTERS
_NOT_PLAIN_TEXT = {
    *(".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".arrow", ".xlsx"),
    *(".docx", ".pdf", ".htm", ".html", ".sgml", ".xml", ".zip", ".tar", ".tgz"),
}
_INVISIBLE = re.compile("[\ufeff\u00ad]")


def text_files(source: Path, output: Path | None = None) -> tuple[Path, list[Path]]:
    """The root of a folder, an archive or a file of text, and its files but for `output`."""
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist. Pass a folder or a file of text.")
    root = local_root(source)
    paths = [path for path in files_under(root) if not output or path.resolve() != output.resolve()]
    if not paths:
        raise FileNotFoundError(f"{source} holds no files to mine.")
    if strays := [path for path in paths if _NOT_PLAIN_TEXT & {suffix.lower() for suffix in path.suffixes[-2:]}]:
        raise ValueError(
            f"{strays[0]} is not plain text. Move it away, or save its text without markup. To mine a column of "
            "tables, give `hf-cpkd mine` their folder as --dataset_name, with --text_column."
        )
    return root, paths


def from_files(root: Path, paths: Sequence[Path], encoding: str) -> Iterator[Passage]:
    for path in paths:
        name = path.name if path == root else path.relative_to(root).as_posix()
        with open_text(path, encoding) as file:
            yield from ((name, text) for text in _paragraphs(file))


def from_dataset(rows: datasets.IterableDataset, column: str, name: str) -> Iterator[Passage]:
    row: dict[str, Any]
    for index, row in enumerate(rows):
        if not isinstance(row.get(column, 0), str | None):
            raise ValueError(f"The dataset has no column {column!r} of text, only {list(row)}. Pass --text_column.")
        yield from ((f"{name}:{index}", text) for text in _paragraphs(io.StringIO(row[column] or "", newline=None)))


def in_batches(passages: Iterable[Passage], shard_index: int = 0, num_shards: int = 1) -> Iterator[list[Passage]]:
    """A shard's passages, in batches that are worth sending to another process."""
    batch, size = [], 0
    for passage in islice(passages, shard_index, None, num_shards):
        batch.append(passage)
        size += len(passage[1])
        if size >= PASSAGE_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _paragraphs(file: IO[str]) -> Iterator[str]:
    """The text between blank lines. Other line ends are spaces, so hard-wrapped text reads as if it were not."""
    held, at_line_start = "", True
    while piece := file.readline(PASSAGE_CHARACTERS):
        if "\0" in piece:
            raise UnicodeError("it holds null characters")
        if at_line_start and piece.isspace():
            yield from _cleaned(held)
            held = ""
        held += piece
        at_line_start = piece.endswith("\n")
        if len(held) > PASSAGE_CHARACTERS:
            whole, held = _cut(re.sub(r"\s+", " ", held))
            yield from _cleaned(whole)
    yield from _cleaned(held)


def _cut(text: str) -> tuple[str, str]:
    """The text without its last, unfinished sentence; and that sentence, with the one before it."""
    tail = max(0, len(text) - _OVERLAP)
    starts = [tail, tail, *(tail + start for start, _ in sentence_spans(text[tail:])[1:])]
    # With no sentence end in sight, both parts keep too much of the long sentence to be taken for a whole one.
    return text[: starts[-1]] if starts[2:] else text, text[starts[-2] :]


def _cleaned(text: str) -> Iterator[str]:
    if words := _INVISIBLE.sub("", text).split():
        yield " ".join(words)
