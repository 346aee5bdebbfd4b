"""Streams the rows of a CSV or TSV file as people really save them."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from hf_cpkd.corpora.columns import MAX_TITLE_LINES, Row, Wanted, accept_title, column_names
from hf_cpkd.corpora.text import ReadOptions, at_line

Lines = Callable[[], Iterator[tuple[int, str]]]
Cells = Iterator[tuple[int, list[str]]]

_DELIMITERS = "\t,;|"
_NO_DELIMITER = "\x1f"
_MAX_CELL_CHARACTERS = 50_000_000
_SPACED_QUOTE = re.compile(' +"')


def read(path: Path, options: ReadOptions, wanted: Wanted) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    top = list(islice(((number, line) for number, line in options.stream(path) if line.strip()), MAX_TITLE_LINES))
    if not top:
        return
    start, delimiter, header = max(
        (
            (number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            for number, line in top
            for delimiter in _DELIMITERS
        ),
        key=lambda found: wanted.fit(found[2]),
    )
    with at_line(path, start):
        wanted.check(header)
    if above := [line for number, line in top if number < start and line.strip(f' "\r\n{_DELIMITERS}')]:
        accept_title(path, [next(csv.reader([line], delimiter=delimiter)) for line in above], start, header, wanted)
    names, is_spaced = column_names(header), f"{delimiter} " in dict(top)[start]
    # With one column there is no telling the delimiter, and none is needed.
    delimiter = delimiter if header[1:] else _NO_DELIMITER
    rows, widths = _survey(path, lambda: islice(options.stream(path), start, None), delimiter, len(header), is_spaced)
    for number, cells in rows():
        if not cells:
            yield number, {}
            continue
        # Empty cells may trail on every row alike. On some rows only, they are the sign of cells that have shifted.
        if (
            len(cells) < len(names)
            or any(cell.strip() for cell in cells[len(names) :])
            or (len(cells) != len(header) and len(widths) > 1)
        ):
            raise ValueError(
                f"{path}, line {number}: {len(cells)} cells under {len(header)} headers. Give every row all its cells, "
                f"even empty ones, and put double quotes around a cell that holds {delimiter!r}."
            )
        if cells != header:  # Files that were joined end to end repeat their header.
            yield number, dict(zip(names, cells, strict=False))


def _survey(
    path: Path, lines: Lines, delimiter: str, width: int, is_spaced: bool
) -> tuple[Callable[[], Cells], set[int]]:
    """Read the file through to learn how to split it. Returns that reader, and the numbers of cells in its rows."""
    plain = partial(_plain_cells, lines, delimiter)
    quoted = partial(_quoted_cells, path, lines, delimiter, is_spaced)
    # A TSV is as often written without quoting, and then a cell that opens with a quotation mark swallows its
    # neighbours. If every line has all its cells, those are the rows, and quoting applies only if it agrees.
    is_tsv = delimiter == "\t" or (width == 1 and path.suffix.lower() != ".csv")
    plain_fits = is_tsv and all(len(cells) == width for _, cells in plain())
    widths, spans_lines = set(), False
    try:
        for _, cells in quoted():
            # Spaces after the delimiter are part of the cell, unless they are how the file was typed.
            if not is_spaced and any(map(_SPACED_QUOTE.match, cells)):
                return _survey(path, lines, delimiter, width, is_spaced=True)
            widths |= {len(cells)} - {0}
            spans_lines = spans_lines or (width > 1 and any("\n" in cell or "\r" in cell for cell in cells))
    except ValueError:
        if plain_fits:
            return plain, {width}
        raise
    return (plain, {width}) if plain_fits and (spans_lines or widths != {width}) else (quoted, widths)


def _plain_cells(lines: Lines, delimiter: str) -> Cells:
    return ((number, line.rstrip("\r\n").split(delimiter)) for number, line in lines() if line.strip())


def _quoted_cells(path: Path, lines: Lines, delimiter: str, is_spaced: bool) -> Cells:
    numbers: list[int] = []  # Of the lines of the row that is being read.

    def texts() -> Iterator[str]:
        for number, line in lines():
            numbers.append(number)
            yield line

    try:
        for cells in csv.reader(texts(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True):
            # In a single column, "" is how a program writes an empty value.
            if any(cell.strip() for cell in cells) or (cells == [""] and delimiter == _NO_DELIMITER):
                yield numbers[0], cells
            elif cells[1:]:
                yield numbers[0], []
            numbers.clear()
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {numbers[0]}: the quoting is broken ({error}). Close each quoted cell, and double the "
            "quotation marks inside it."
        ) from None
