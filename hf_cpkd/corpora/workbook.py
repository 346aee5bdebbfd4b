"""Streams the rows of an XLSX workbook, from the first sheet that has the wanted columns."""

import logging
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from hf_cpkd.corpora.columns import MAX_TITLE_LINES, Row, Wanted, accept_title, column_names
from hf_cpkd.corpora.text import at_line

logger = logging.getLogger(__name__)


def read(path: Path, wanted: Wanted) -> Iterator[tuple[int, Row]]:
    with path.open("rb") as file, closing(_open(file, path)) as book:
        tops = {sheet: list(islice(_cells(sheet), MAX_TITLE_LINES)) for sheet in book.worksheets}
        candidates = [(sheet, number, _as_names(cells)) for sheet, top in tops.items() for number, cells in top]
        if not candidates:
            return
        sheet, start, header = max(candidates, key=lambda found: wanted.fit(found[2]))
        with at_line(path, start):
            wanted.check(header)
        if others := [repr(other.title) for other, top in tops.items() if top and other is not sheet]:
            logger.warning("%s: reading the sheet %r, and not %s.", path, sheet.title, ", ".join(others))
        if above := [_as_names(cells) for number, cells in tops[sheet] if number < start]:
            accept_title(path, above, start, header, wanted)
        names, previous = column_names(header), start
        for number, cells in _cells(sheet):
            if number <= start:
                continue
            if any(map(_is_filled, cells[len(names) :])):
                raise ValueError(f"{path}, row {number}: a cell has no header above it. Name its column.")
            yield from ((empty, {}) for empty in range(previous + 1, number))
            yield number, dict(zip_longest(names, cells[: len(names)]))
            previous = number


def _open(file: Any, path: Path) -> Any:
    try:
        import openpyxl
    except ImportError:
        raise ValueError(f"Reading {path} needs openpyxl, the extra `xlsx`: pip install openpyxl") from None
    try:
        return openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise ValueError(f"{path} is not a whole XLSX workbook ({error}). Save it again, without a password.") from None


def _cells(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """The rows that are not empty."""
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs write a size that is too small, which would cut off the rest.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(map(_is_filled, cells)):
            yield number, [unescape(cell) if isinstance(cell, str) else cell for cell in cells]


def _is_filled(cell: Any) -> bool:
    return cell is not None and bool(str(cell).strip())


def _as_names(cells: list[Any]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]
