"""Writes Markdown in which a user's text stays text."""

import re
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def escape(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table with aligned columns, which reads well in a terminal too."""
    cells = [[escape(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
