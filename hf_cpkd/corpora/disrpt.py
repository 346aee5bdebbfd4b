"""The DISRPT shared tasks' `.rels` files: tab-separated, and never quoted."""

import re
from collections.abc import Iterator
from pathlib import Path

from hf_cpkd.corpora.columns import column_key
from hf_cpkd.corpora.files import Part, files_under, not_found, one_source_per_split, parts_by_name
from hf_cpkd.corpora.record import Record, make_record, numbered
from hf_cpkd.corpora.text import ReadOptions, at_line

_COLUMNS = ("doc", "unit1_txt", "unit2_txt", "dir", "orig_label", "rel_type")
# GUM's own files mix widths under one header. A row that does not fit its header has these columns, by its width.
_POSITIONS = {12: (0, 3, 4, -3, -2), 13: (0, 3, 4, -4, -2, -3), 15: (0, 3, 4, -4, -2, -3)}
_SPREADSHEET_QUOTING = re.compile(r'"[^"]*(""[^"]*)+"')


def find(root: Path) -> list[Part]:
    paths = [path for path in files_under(root) if path == root or path.suffix.lower() == ".rels"]
    if not (parts := parts_by_name(root, paths)):
        raise not_found(root, ".rels file named after its split")
    return one_source_per_split(root, parts)


def read(part: Part, options: ReadOptions) -> Iterator[Record]:
    return numbered(_relations(part.path, options))


def _relations(path: Path, options: ReadOptions) -> Iterator[Record]:
    lines = options.lines(path)
    number, first_line = next(lines, (1, ""))
    header = [column_key(name) for name in first_line.split("\t")]
    if missing := [name for name in _COLUMNS[:-1] if header.count(column_key(name)) != 1]:
        raise ValueError(
            f"{path}, line {number}: a .rels file opens with a header of unquoted names between tabs, "
            f"with {', '.join(missing)} once each, but this line is {first_line[:60]!r}."
        )
    named = tuple(header.index(column_key(name)) for name in _COLUMNS if column_key(name) in header)
    for number, line in lines:
        if line == first_line:
            continue
        with at_line(path, number):
            cells = line.split("\t")
            positions = named if len(cells) == len(header) else _POSITIONS.get(len(cells), ())
            if len(positions) != len(named):
                raise ValueError(f"the row has {len(cells)} tab-separated columns, and the header {len(header)}.")
            doc_id, unit1, unit2, direction, senses, *relation_type = (cells[index].strip() for index in positions)
            # The direction would leak the label, so it serves only to check that the columns are in place.
            if direction not in ("1<2", "1>2"):
                raise ValueError(f"`dir` must be 1<2 or 1>2, but is {direction[:30]!r}. Is a column missing?")
            if any(_SPREADSHEET_QUOTING.fullmatch(unit) for unit in (unit1, unit2)):
                raise ValueError("a spreadsheet has quoted this text, and .rels has no quoting. Use the original file.")
            arg1, arg2 = (unit.replace("<*>", " ") for unit in (unit1, unit2))
            labels = [(sense.strip("_"), "") for sense in senses.split(";")]
            yield make_record(doc_id, "".join(relation_type), arg1, arg2, labels)
