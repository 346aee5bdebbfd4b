"""PDTB 2.0 in its four forms: `.pipe`, `.pdtb`, Christopher Potts's `pdtb2.csv` and the CP-KD authors' TSV."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from hf_cpkd.corpora.columns import column_key
from hf_cpkd.corpora.files import Part, files_under, not_found
from hf_cpkd.corpora.record import Record, make_record, numbered
from hf_cpkd.corpora.rows import read_rows
from hf_cpkd.corpora.text import ReadOptions, at_line

logger = logging.getLogger(__name__)

_PIPE_FIELDS = 48
# The fields that matter, under the names of their columns in pdtb2.csv.
_PIPE_COLUMNS = {
    "Relation": 0,
    "Section": 1,
    "FileNumber": 2,
    "ConnHead": 8,
    "Conn1": 9,
    "Conn2": 10,
    "ConnHeadSemClass1": 11,
    "ConnHeadSemClass2": 12,
    "Conn2SemClass1": 13,
    "Conn2SemClass2": 14,
    "Arg1_RawText": 24,
    "Arg2_RawText": 34,
}
_PIPE_KEYS = {column_key(name): index for name, index in _PIPE_COLUMNS.items()}
_TSV_COLUMNS = ("Relation", "Section", "FileNumber", "Conn1", "subtype_label", "Arg1_RawText", "Arg2_RawText")
_HEADER = re.compile(r"____([A-Za-z]+\d?)____")
_ADDRESS = re.compile(r"[\d.,; ]+")


def find(root: Path) -> list[Part]:
    files = files_under(root)
    by_format = {suffix: [path for path in files if path.suffix.lower() == suffix] for suffix in _READERS}
    if root.is_dir():
        by_format[".csv"] = [path for path in by_format[".csv"] if path.name.lower().startswith("pdtb")]
    present = [suffix for suffix, paths in by_format.items() if paths]
    if not present:
        raise not_found(root, "PDTB 2.0 files (.pipe, .pdtb, pdtb2.csv or .tsv)")
    if present[1:]:
        logger.warning("Reading the %s files of %s, and not its %s files.", present[0], root, " or ".join(present[1:]))
    return [Part(path) for path in by_format[present[0]]]


def read(part: Part, options: ReadOptions) -> Iterator[Record]:
    return numbered(_READERS[part.path.suffix.lower()](part.path, options))


def _from_columns(row: dict[str, str]) -> Record:
    section, file = row["section"].strip(), row["filenumber"].strip()
    if not (section.isdecimal() and file.isdecimal()):
        raise ValueError(f"the section and file must be numbers, but are {section[:20]!r} and {file[:20]!r}.")
    first = row.get("connhead", "").strip() or row["conn1"]
    labels = [(row.get(key, ""), first) for key in ("subtypelabel", "connheadsemclass1", "connheadsemclass2")]
    labels += [(row.get(key, ""), row.get("conn2", "")) for key in ("conn2semclass1", "conn2semclass2")]
    doc_id = f"wsj_{int(section):02}{int(file) % 100:02}"
    return make_record(doc_id, row["relation"], row["arg1rawtext"], row["arg2rawtext"], labels)


def _read_pipe(path: Path, options: ReadOptions) -> Iterator[Record]:
    for number, line in options.lines(path):
        with at_line(path, number):
            fields = line.split("|")
            if len(fields) != _PIPE_FIELDS:
                raise ValueError(f"a .pipe row has {_PIPE_FIELDS} fields between `|`, but this has {len(fields)}.")
            yield _from_columns({key: fields[index] for key, index in _PIPE_KEYS.items()})


def _read_table(path: Path, options: ReadOptions) -> Iterator[Record]:
    columns = _TSV_COLUMNS if path.suffix.lower() == ".tsv" else tuple(_PIPE_COLUMNS)
    for number, row in read_rows(path, options, columns):
        with at_line(path, number):
            yield _from_columns(row)


def _read_blocks(path: Path, options: ReadOptions) -> Iterator[Record]:
    for number, sections in _blocks(path, options):
        with at_line(path, number):
            relation_type, (notes, _) = next(iter(sections.items()))
            if missing := [name for name in ("Arg1", "Arg2") if not sections.get(name, ([], []))[1]]:
                raise ValueError(f"the relation has no text under ____{missing[0]}____.")
            labels = []
            for note in notes:
                items = note.split(",")
                connective = "" if relation_type == "AltLex" else items.pop(0)
                labels += [(sense, connective) for sense in items]
            yield make_record(path.stem, relation_type, sections["Arg1"][1][0], sections["Arg2"][1][0], labels)


def _blocks(path: Path, options: ReadOptions) -> Iterator[tuple[int, dict[str, tuple[list[str], list[str]]]]]:
    """Each relation's first line, and under each of its headers the lines of senses and the blocks of text."""
    sections: dict[str, tuple[list[str], list[str]]] = {}
    lines, start = ((number, line.strip()) for number, line in options.lines(path)), 0
    for number, line in lines:
        if header := _HEADER.fullmatch(line):
            if header[1] in sections:
                raise ValueError(f"{path}, line {number}: a second {line} in one relation. Is a separator missing?")
            start = start if sections else number
            notes, texts = sections[header[1]] = [], []
        elif not line.strip("_"):
            if sections:
                yield start, sections
            sections = {}
        elif not sections:
            raise ValueError(f"{path}, line {number}: expected a header such as ____Implicit____.")
        elif line == "#### Text ####":
            text = []
            while (following := next(lines, None)) and not re.fullmatch("#{4,}", following[1]):
                text.append(following[1])
            if following is None:
                raise ValueError(f"{path}, line {number}: the text is not closed by a line of hashes.")
            texts.append(" ".join(text))
        elif line == "#### Features ####":
            next(lines, None)  # The attribution's source, type, polarity and determinacy.
        elif not _ADDRESS.fullmatch(line):
            notes.append(line)
    if sections:
        yield start, sections


# In order of preference, where a folder holds several forms of the corpus.
_READERS = {".pipe": _read_pipe, ".pdtb": _read_blocks, ".csv": _read_table, ".tsv": _read_table}
