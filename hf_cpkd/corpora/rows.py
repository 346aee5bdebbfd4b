"""Reads the rows of a CSV, TSV, JSON lines or Parquet file as people really save them."""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from hf_cpkd.corpora.text import ReadOptions, at_line

logger = logging.getLogger(__name__)

Row = dict[str, Any]
# Each is a column's name, or a tuple of names of which any will do.
Required = Sequence[str | tuple[str, ...]]

_DELIMITED = (".csv", ".tsv", ".tab")
_JSON = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*_DELIMITED, *_JSON, ".parquet")
_DELIMITERS = "\t,;|"
_MAX_TITLE_LINES = 50
_MAX_CELL_CHARACTERS = 50_000_000


def column_key(name: str) -> str:
    """The same key for `doc_id`, `Doc ID` and `DocID`."""
    return re.sub(r"[\s_-]", "", name).casefold()


def read_rows(path: Path, options: ReadOptions, required: Required, advice: str = "") -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with its line number, keyed by `column_key`. Text cells are never converted."""
    suffix = path.suffix.lower()
    rows: Iterator[tuple[int, Row]]
    if suffix == ".parquet":
        try:
            rows = enumerate(pyarrow.parquet.read_table(path).to_pylist(), 1)
        except pyarrow.ArrowException as error:
            raise ValueError(f"{path} is not a whole Parquet file ({error}).") from None
    elif suffix in _JSON:
        rows = options.json_objects(path)
    elif suffix in (*_DELIMITED, ".txt"):
        yield from _delimited_rows(path, options.read(path), required, advice)
        return
    else:
        raise ValueError(f"{path} is not a table that can be read. Save it as one of {', '.join(SUFFIXES)}.")
    for number, row in rows:
        if any(value not in (None, "") for value in row.values()):
            with at_line(path, number):
                keys = _column_keys(list(row), required, advice)
            yield number, dict(zip(keys, row.values(), strict=True))


def _missing(names: Sequence[str], required: Required) -> list[str]:
    keys = set(map(column_key, names))
    choices = [(entry,) if isinstance(entry, str) else entry for entry in required]
    return [choice[0] for choice in choices if keys.isdisjoint(map(column_key, choice))]


def _column_keys(names: Sequence[str], required: Required, advice: str) -> list[str]:
    keys = [column_key(name) for name in names]
    if missing := _missing(names, required):
        found = ", ".join(repr(name[:30]) for name in names[:20])
        raise ValueError(f"no column {' or '.join(map(repr, missing))}, only {found}. {advice}".strip())
    if repeated := [name for name, key in zip(names, keys, strict=True) if key and keys.count(key) > 1]:
        raise ValueError(f"the column {repeated[0]!r} is there twice. Rename or remove one.")
    return keys


def _delimited_rows(path: Path, text: str, required: Required, advice: str) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    if not text.strip():
        return
    lines = text.split("\n")
    start, delimiter, names = _find_header(lines, required)
    with at_line(path, start + 1):
        keys = _column_keys(names, required, advice)
    if any(line.strip(f' "{_DELIMITERS}') for line in lines[:start]):
        logger.warning("%s: taking line %d as the header, and what is above it as a title.", path, start + 1)
    width = max(index for index, key in enumerate(keys, 1) if key)
    rows = _split_cells(path, lines, start + 1, delimiter, len(keys))
    # Empty cells may trail on every row alike. On some rows only, they are the sign of cells that have shifted.
    uniform = len({len(cells) for _, cells in rows}) == 1
    for number, cells in rows:
        if (
            len(cells) < width
            or any(cell.strip() for cell in cells[width:])
            or (len(cells) != len(keys) and not uniform)
        ):
            raise ValueError(
                f"{path}, line {number}: {len(cells)} cells under {len(keys)} headers. Give every row all its cells, "
                f"even empty ones, and put double quotes around a cell that holds {delimiter!r}."
            )
        if cells != names:  # Files that were joined end to end repeat their header.
            yield number, {key: cell for key, cell in zip(keys, cells, strict=False) if key}


def _find_header(lines: Sequence[str], required: Required) -> tuple[int, str, list[str]]:
    """The first line and delimiter that give the required columns, else the likeliest, for the error to quote."""
    candidates = [
        (index, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for index, line in enumerate(lines[:_MAX_TITLE_LINES])
        for delimiter in _DELIMITERS
    ]
    return max(candidates, key=lambda found: (-len(_missing(found[2], required)), sum(map(bool, found[2])) > 1))


def _split_cells(
    path: Path, lines: Sequence[str], start: int, delimiter: str, width: int
) -> list[tuple[int, list[str]]]:
    # A TSV is as often written without quoting, and then a cell that opens with a quotation mark swallows its
    # neighbours. If every line has all its cells, those are the rows, and quoting applies only if it agrees.
    plain = [(number, line.split("\t")) for number, line in enumerate(lines[start:], start + 1) if line.strip()]
    plain_fits = delimiter == "\t" and all(len(cells) == width for _, cells in plain)
    reader = csv.reader(
        (f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    quoted, number = [], start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                quoted.append((number, cells))
            number = start + reader.line_num + 1
    except csv.Error as error:
        if plain_fits:
            return plain
        raise ValueError(
            f"{path}, line {number}: the quoting is broken ({error}). Close each quoted cell, and double the "
            "quotation marks inside it."
        ) from None
    swallowed = any(len(cells) != width or "\n" in "".join(cells) for _, cells in quoted)
    return plain if plain_fits and swallowed else quoted
