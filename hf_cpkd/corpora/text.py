"""Reads the text of a corpus file, and points errors at its lines."""

import codecs
import io
import json
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import fsspec

# Latin-1 accepts any bytes, so UTF-8 read as Latin-1 would shift every span without an error.
_UTF8_AS_LATIN1 = re.compile("[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")
_ENCODING_ADVICE = "Set the `encoding` option (--encoding) to the one it was saved in, such as utf-8, utf-16 or cp1252"
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus's files: `encoding` is the user's choice, `default_encoding` the corpus's own."""

    encoding: str | None = None
    default_encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or self.default_encoding)
        except LookupError:
            raise ValueError(f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16, cp1252 or latin-1.") from None

    def read_exactly(self, path: Path) -> str:
        """Every character as it lies on disk, byte-order mark and carriage returns included."""
        with self._open(path) as file:
            return self._checked(file.read(), path)

    def stream(self, path: Path) -> Iterator[tuple[int, str]]:
        """Each line with its number and its own line end, and without a byte-order mark."""
        with self._open(path) as file:
            for number, line in enumerate(file, 1):
                yield number, self._checked(line, path).lstrip("\ufeff")

    @contextmanager
    def _open(self, path: Path) -> Iterator[IO[str]]:
        encoding = self.encoding or self.default_encoding
        try:
            with path.open(encoding=encoding, newline="") as file:
                yield file
        except UnicodeError as error:
            raise ValueError(f"{path} is not {encoding} text ({error}). {_ENCODING_ADVICE}.") from None

    def _checked(self, text: str, path: Path) -> str:
        if "\0" in text:
            raise UnicodeError("it holds null characters")
        if self.encoding is None and self.default_encoding == "latin-1" and _UTF8_AS_LATIN1.search(text):
            raise ValueError(
                f"{path} looks like UTF-8, where this corpus is latin-1. {_ENCODING_ADVICE}, or latin-1 to insist."
            )
        return text

    def read(self, path: Path) -> str:
        """The text, with plain line ends and no byte-order mark."""
        return self.read_exactly(path).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def lines(self, path: Path) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        return ((number, line) for number, line in enumerate(self.read(path).split("\n"), 1) if line.strip())

    def json_objects(self, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        """The objects of a JSON lines file, or of a JSON list, each with the line where it or its list starts."""
        lines = self.stream(path)
        for number, line in lines:
            try:
                values: Iterable[tuple[int, Any]] = [(number, json.loads(line))] if line.strip() else []
            except json.JSONDecodeError:  # A value over several lines, which cannot be streamed.
                values = _json_values(path, line + "".join(text for _, text in lines), number)
            for start, value in values:
                for item in value if isinstance(value, list) else [value]:
                    if not isinstance(item, dict):
                        raise ValueError(f"{path}, line {start}: each row must be a JSON object.")
                    yield start, item


def _json_values(path: Path, text: str, line: int) -> Iterator[tuple[int, Any]]:
    decoder, start, end = json.JSONDecoder(), 0, 0
    while found := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line += text.count("\n", start, error.pos)
            raise ValueError(f"{path}, line {line}: this is not valid JSON ({error.msg}).") from None
        yield line, value


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """A file to stream, decompressed if its name says so. A fault in reading it is reported with its name."""
    try:
        compression = fsspec.utils.infer_compression(path.name)
        with path.open("rb") as raw, fsspec.compression.compr[compression](raw, mode="r") as plain:
            yield io.TextIOWrapper(plain, encoding)
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding} text ({error}). {_ENCODING_ADVICE}.") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise OSError(f"Cannot read {path}: {error}") from None


@contextmanager
def at_line(path: Path, number: int) -> Iterator[None]:
    """Add the file and the line to a ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(
            f"{path}, {'row' if path.suffix in ('.parquet', '.xlsx') else 'line'} {number}: {error}"
        ) from None
