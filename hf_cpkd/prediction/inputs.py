"""What is to be labelled: a table of pairs, a table of documents, or text files. Each can be read many times."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hf_cpkd.corpora.columns import Row, Wanted, column_key
from hf_cpkd.corpora.files import files_under
from hf_cpkd.corpora.rows import SUFFIXES, named_rows
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.modeling.documents import MAX_DOCUMENT_CHARACTERS, check_text
from hf_cpkd.modeling.predict import check_unicode
from hf_cpkd.modeling.prompt import Pair

logger = logging.getLogger(__name__)

TABLE_SUFFIXES = (*SUFFIXES, ".xlsx")
_TEXT_SUFFIXES = (".txt", ".text", ".md", "")
_LOOKS_LIKE_A_TABLE = re.compile(r"""\s*(\[\s*)?\{\s*"|.{0,200}\barg[ _]?1"? ?[\t,;|] ?"?arg[ _]?2\b""", re.IGNORECASE)
_MAX_BYTES_PER_CHARACTER = 4


class Item(NamedTuple):
    """A row or a file: its own `fields`, where it came from, and its pair or document, or why it has none."""

    fields: Row
    origin: Row
    pair: Pair = ()
    text: str = ""
    error: str | None = None


@dataclass
class Table:
    """`columns` names the table's column for `text`, or those for `arg1`, `arg2` and perhaps `connective`."""

    path: Path
    suffix: str
    options: ReadOptions
    columns: Mapping[str, str]

    @property
    def paths(self) -> list[Path]:
        return [self.path]

    @property
    def origin(self) -> str | None:
        """The output field that names a document. A pair needs none, since it has one output row."""
        return "row" if "text" in self.columns else None

    def __iter__(self) -> Iterator[Item]:
        advice = "For documents pass --text_column, and for pairs --arg1_column and --arg2_column."
        if "connective" in self.columns:
            advice = "This model reads explicit pairs: pass --arg1_column, --arg2_column and --connective_column."
        wanted = Wanted(list(self.columns.values()), advice)
        for index, row in enumerate(self._rows(wanted)):
            by_key = {column_key(name): value for name, value in row.items()}
            cells = [(name, by_key.get(column_key(name))) for name in self.columns.values()]
            item = Item(row, {self.origin: index} if self.origin else {})
            try:
                texts = tuple(self._text(name, cell) for name, cell in cells)
                yield item._replace(text=texts[0]) if self.origin else item._replace(pair=texts)
            except ValueError as error:
                yield item._replace(error=str(error))

    def _rows(self, wanted: Wanted) -> Iterator[Row]:
        empty = empty_before_a_row = 0
        for _, row in named_rows(self.path, self.options, wanted, self.suffix):
            if row:
                empty_before_a_row = empty
                yield row
            else:
                empty += 1
        if empty_before_a_row:
            logger.warning("Skipped %d wholly empty rows, so match the output by an id column.", empty_before_a_row)

    def _text(self, name: str, cell: object) -> str:
        text = "" if cell is None or cell != cell else cell  # pandas writes a gap as NaN.
        if not isinstance(text, str):
            raise ValueError(f"{name} is not text.")
        if self.origin:
            return check_text(text, name)
        if not text.strip():
            raise ValueError(f"{name} is empty.")
        check_unicode(text, name)
        return text


@dataclass
class Texts:
    """Files that are each one document, by the names that the output gives them."""

    files: Mapping[str, Path]
    options: ReadOptions
    is_surely_text: bool
    origin = "file"

    @property
    def paths(self) -> list[Path]:
        return list(self.files.values())

    def __iter__(self) -> Iterator[Item]:
        for name, path in self.files.items():
            if path.stat().st_size > MAX_DOCUMENT_CHARACTERS * _MAX_BYTES_PER_CHARACTER:
                raise ValueError(f"{name} has over {MAX_DOCUMENT_CHARACTERS:,} characters. Split it into files.")
            text = check_text(self.options.read_exactly(path).removeprefix("\ufeff"), name)
            if not self.is_surely_text and _LOOKS_LIKE_A_TABLE.match(text):
                raise ValueError(
                    f"{name} looks like a table. Say what it is with --input_format, such as jsonl or txt."
                )
            yield Item({}, {self.origin: name}, text=text)


Source = Table | Texts


def open_source(
    paths: Mapping[str, Path], input_format: str | None, options: ReadOptions, columns: Mapping[str, str], named: bool
) -> Source:
    """`paths` are by the names that the user gave. `named` says whether the user named any of the `columns`."""
    suffixes = {name: f".{input_format}" if input_format else path.suffix.lower() for name, path in paths.items()}
    for name, path in paths.items():
        suffix = suffixes[name]
        if not path.exists():
            raise FileNotFoundError(f"{name} does not exist. Pass a table, text files or a folder, or - for stdin.")
        if suffix in TABLE_SUFFIXES or named:
            if len(paths) > 1 or path.is_dir():
                raise ValueError(f"{name} cannot be read as a table here. Pass one table, or only text files.")
            if not suffix:
                raise ValueError(f"Say what kind of table {name} is with --input_format.")
            return Table(path, suffix, options, columns)
        if path.is_file() and suffix not in _TEXT_SUFFIXES:
            raise ValueError(
                f"Cannot read {name}. Save it as .txt or as a table ({', '.join(TABLE_SUFFIXES)}) or, if it is one "
                "of these, say which with --input_format."
            )
    files: dict[str, Path] = {}
    for name, path in paths.items():
        found = _text_files(path, everything=bool(input_format)) if path.is_dir() else [path]
        files |= {file.as_posix() if path.is_dir() else name: file for file in found}
    return Texts(files, options, bool(input_format))


def _text_files(folder: Path, everything: bool) -> Sequence[Path]:
    paths = files_under(folder)
    texts = [path for path in paths if everything or path.suffix.lower() in _TEXT_SUFFIXES]
    if not texts:
        held = ", ".join(path.name for path in paths[:5]) or "nothing"
        raise FileNotFoundError(f"{folder} has no .txt or .md files: it holds {held}. Pass a table by its own name.")
    if others := sorted(set(paths) - set(texts)):
        logger.warning("Not reading %d files that are not .txt or .md, such as %s.", len(others), others[0])
    return texts
