"""The header of a table: finding it, and matching its names as people type them."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hf_cpkd.corpora.text import at_line

logger = logging.getLogger(__name__)

Row = dict[str, Any]
MAX_TITLE_LINES = 50


def column_key(name: str) -> str:
    """The same key for `doc_id`, `Doc ID` and `DocID`."""
    return re.sub(r"[\s_-]", "", name).casefold()


class Wanted(NamedTuple):
    """The columns that a table needs, each a name or a tuple of which any will do, and what to do without them."""

    columns: Sequence[str | tuple[str, ...]]
    advice: str = ""

    def missing(self, names: Sequence[str]) -> list[str]:
        keys = set(map(column_key, names))
        choices = [(entry,) if isinstance(entry, str) else entry for entry in self.columns]
        return [choice[0] for choice in choices if keys.isdisjoint(map(column_key, choice))]

    def fit(self, names: Sequence[str]) -> tuple[int, bool]:
        """Highest for the row that is likeliest the header. A title has one cell."""
        return -len(self.missing(names)), sum(map(bool, names)) > 1

    def check(self, names: Sequence[str]) -> None:
        if missing := self.missing(names):
            found = ", ".join(repr(name[:30]) for name in names[:20])
            raise ValueError(f"no column {' or '.join(map(repr, missing))}, only {found}. {self.advice}".strip())
        counts = Counter(map(column_key, names))
        if repeated := [name for name in names if column_key(name) and counts[column_key(name)] > 1]:
            raise ValueError(f"the column {repeated[0]!r} is there twice. Rename or remove one.")


def column_names(header: Sequence[str]) -> list[str]:
    """The names up to the last. A first column may have none, as pandas writes its index; others get pandas' name."""
    width = max(index for index, name in enumerate(header, 1) if name.strip())
    return [name if column_key(name) or not index else f"Unnamed: {index}" for index, name in enumerate(header[:width])]


def accept_title(
    path: Path, above: Sequence[Sequence[str]], header_line: int, header: Sequence[str], wanted: Wanted
) -> None:
    """Warn of the rows above the header. Refuse if a cell of data may just happen to spell the one wanted name."""
    full = [row for row in above if sum(map(bool, row)) >= max(2, sum(map(bool, header)))]
    if full and len(wanted.columns) == 1:
        with at_line(path, header_line):
            advice = f"If this line is the header, delete what is above it. {wanted.advice}"
            wanted._replace(advice=advice).check(full[0])
    logger.warning("%s: taking line %d as the header, and what is above it as a title.", path, header_line)
