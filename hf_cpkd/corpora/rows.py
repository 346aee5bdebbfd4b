"""Streams the rows of a CSV, TSV, JSON lines, Parquet or XLSX file. Text cells are never converted."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pyarrow
import pyarrow.parquet

from hf_cpkd.corpora import delimited, workbook
from hf_cpkd.corpora.columns import Row, Wanted, column_key
from hf_cpkd.corpora.text import ReadOptions, at_line

_DELIMITED = (".csv", ".tsv", ".tab")
_JSON = (".jsonl", ".ndjson", ".json")
# What is looked for in a folder. A workbook there is more often the source of a CSV beside it.
SUFFIXES = (*_DELIMITED, *_JSON, ".parquet")
_PARQUET_ROWS_AT_ONCE = 1024


def read_rows(
    path: Path, options: ReadOptions, required: Sequence[str | tuple[str, ...]], advice: str = ""
) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with its line number, keyed by `column_key`. Every row has the required columns."""
    wanted = Wanted(required, advice)

    @cache
    def keys_of(names: tuple[str, ...]) -> list[str]:
        wanted.check(names)
        return list(map(column_key, names))

    for number, row in named_rows(path, options, wanted):
        if _is_filled(row):
            with at_line(path, number):
                keys = keys_of(tuple(row))
            yield number, {key: value for key, value in zip(keys, row.values(), strict=True) if key}


def named_rows(path: Path, options: ReadOptions, wanted: Wanted, suffix: str = "") -> Iterator[tuple[int, Row]]:
    """The rows under the file's own names. In JSON, only the first that is filled is sure to have the wanted columns.

    An empty record is a row like any other. An empty line of a spreadsheet, which may be mere spacing, is `{}`.
    """
    suffix = suffix or path.suffix.lower()
    if suffix in (*_DELIMITED, ".txt"):
        return delimited.read(path, options, wanted)
    if suffix == ".xlsx":
        return workbook.read(path, wanted)
    if suffix in (*_JSON, ".parquet"):
        return _checked(path, _parquet_rows(path) if suffix == ".parquet" else options.json_objects(path), wanted)
    raise ValueError(f"{path} is not a table that can be read. Save it as one of {', '.join(SUFFIXES)}, .xlsx.")


def _is_filled(row: Row) -> bool:
    return any(value not in (None, "") for value in row.values())


def _checked(path: Path, rows: Iterator[tuple[int, Row]], wanted: Wanted) -> Iterator[tuple[int, Row]]:
    is_checked = False
    for number, row in rows:
        if not is_checked and (is_checked := _is_filled(row)):
            with at_line(path, number):
                wanted.check(list(row))
        yield number, row


def _parquet_rows(path: Path) -> Iterator[tuple[int, Row]]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield from enumerate(
                (row for rows in file.iter_batches(_PARQUET_ROWS_AT_ONCE) for row in rows.to_pylist()), 1
            )
    except pyarrow.ArrowException as error:
        raise ValueError(f"{path} is not a whole Parquet file ({error}).") from None
