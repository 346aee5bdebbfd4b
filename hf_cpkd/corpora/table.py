"""A user's own table of pairs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hf_cpkd.corpora.columns import Row, column_key
from hf_cpkd.corpora.files import Part, files_under, not_found, one_source_per_split, parts_by_name
from hf_cpkd.corpora.record import TYPES, Record, make_record
from hf_cpkd.corpora.rows import SUFFIXES, read_rows
from hf_cpkd.corpora.text import ReadOptions, at_line

FIELDS = ("arg1", "arg2", "sense", "connective", "id", "doc_id", "type")
_ADVICE = "Name your columns with the `columns` option (--arg1_column, --arg2_column, --sense_column, ...)."
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def find(root: Path) -> list[Part]:
    paths = [path for path in files_under(root) if path == root or path.suffix.lower() in SUFFIXES]
    if not (parts := parts_by_name(root, paths)):
        raise not_found(root, f"table ({', '.join(SUFFIXES)}) named after its split, such as train.csv,")
    return one_source_per_split(root, parts)


def read(part: Part, options: ReadOptions) -> Iterator[Record]:
    names = {field: options.columns.get(field, field) for field in FIELDS}
    keys = {field: column_key(name) for field, name in names.items()}
    required = list(dict.fromkeys([names["arg1"], names["arg2"], *filter(None, options.columns.values())]))
    for number, row in read_rows(part.path, options, required, _ADVICE):
        with at_line(part.path, number):
            for field in ("arg1", "arg2"):
                if not isinstance(row[keys[field]], str | None):
                    raise ValueError(f"{field} is {row[keys[field]]!r:.40}, but must be text.")
            senses = list_cell(row, keys["sense"], None if "sense" in options.columns else "senses")
            connectives = list_cell(row, keys["connective"], None if "connective" in options.columns else "connectives")
            labels = zip(senses, connectives + [""] * len(senses), strict=False)
            doc_id, relation_type, row_id = (text_cell(row.get(keys[field])) for field in ("doc_id", "type", "id"))
            if relation_type and relation_type.lower() not in map(str.lower, TYPES):
                raise ValueError(
                    f"{relation_type[:40]!r} is not a relation type ({', '.join(TYPES)}). If the column means "
                    "something else, pass --type_column '' to ignore it."
                )
            record = make_record(
                doc_id, relation_type, row[keys["arg1"]] or "", row[keys["arg2"]] or "", labels, row_id
            )
            # An unlabelled explicit pair, such as a mined one, has a connective and no sense.
            record["connectives"] = record["connectives"] or list(filter(None, connectives[:1]))
            yield record


def text_cell(value: Any) -> str:
    """A name or an id as text. JSON and Parquet may hold it as a number, and pandas writes a gap as NaN."""
    if value is None or value != value:
        return ""
    if isinstance(value, list | dict):
        raise ValueError(f"expected one value, but got {value!r:.40}.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def list_cell(row: Row, key: str, plural_key: str | None) -> list[str]:
    """The values under either key: a list, text separated by semicolons, or a list that was printed into a cell."""
    value = row.get(plural_key) if plural_key and row.get(plural_key) not in (None, "", []) else row.get(key)
    if isinstance(value, str) and re.fullmatch(r"""\s*\[\s*(['"].*)?\]\s*""", value, re.DOTALL):
        try:
            value = json.loads(value)
        except json.JSONDecodeError:  # As Python and NumPy print lists.
            value = [single or double for single, double in _QUOTED.findall(value)]
    return [text_cell(item) for item in (value if isinstance(value, list) else text_cell(value).split(";"))]
