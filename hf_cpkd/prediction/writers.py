"""Writes rows as JSON lines, CSV, TSV or Parquet."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet

from hf_cpkd.corpora.columns import Row
from hf_cpkd.modeling.predict import windows

_ROWS_AT_ONCE = 4096
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"\s*[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?%?\s*")


def _to_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=_as_text)
    if "NaN" in text or "Infinity" in text:  # JSON has neither. NaN is a gap, and an infinity becomes text.
        value = json.loads(text, parse_constant=lambda name: None if name == "NaN" else name)
        return json.dumps(value, ensure_ascii=False)
    return text


def _as_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, list | dict):
        return _to_json(value)
    return value.isoformat() if hasattr(value, "isoformat") else value.hex() if isinstance(value, bytes) else str(value)


def spreadsheet_cell(value: Any) -> str:
    """The value as text. An apostrophe goes before what a spreadsheet would take for a formula."""
    text = _as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_json_lines(rows: Iterable[Row], file: IO[str]) -> None:
    file.writelines(_to_json(row) + "\n" for row in rows)


def write_delimited(rows: Iterable[Row], file: IO[str], columns: Sequence[str], delimiter: str) -> None:
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(spreadsheet_cell, columns))
    writer.writerows([spreadsheet_cell(row.get(name)) for name in columns] for row in rows)


def column_types(rows: Iterable[Row]) -> dict[str, pa.DataType]:
    """The type that holds all of each column's values. For a column of mixed kinds that is text."""
    found: dict[str, set[pa.DataType | None]] = defaultdict(set)
    for chunk in windows(rows, _ROWS_AT_ONCE):
        for name in {name: None for row in chunk for name in row}:
            values = [row.get(name) for row in chunk]
            try:  # One kind at a time, or Arrow would read a number as a date.
                for kind in set(map(type, values)):
                    found[name].add(pa.array([value for value in values if type(value) is kind]).type)
            except (pa.ArrowException, OverflowError, UnicodeError):
                found[name].add(None)
    return {name: _common_type(types) for name, types in found.items()}


def _common_type(types: set[pa.DataType | None]) -> pa.DataType:
    try:
        schemas = [pa.schema([("column", kind)]) for kind in sorted(types, key=str)]
        common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, TypeError):
        return pa.string()
    return pa.string() if "struct<>" in str(common) else common  # Parquet cannot hold an empty object.


def write_parquet(rows: Iterable[Row], path: Path, types: Mapping[str, pa.DataType]) -> None:
    schema = pa.schema(types.items())
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for chunk in windows(rows, _ROWS_AT_ONCE):
            columns = [_column([row.get(name) for row in chunk], kind) for name, kind in types.items()]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))


def _column(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        values = [None if value is None else _as_text(value).encode(errors="backslashreplace") for value in values]
    return pa.array(values, kind)
