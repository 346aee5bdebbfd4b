"""The stand-off format of PDTB 3.0: `gold/NN/<name>` holds spans into `raw/NN/<name>`."""

import re
from collections.abc import Iterator
from pathlib import Path

from hf_cpkd.corpora.files import Part, files_under, not_found
from hf_cpkd.corpora.record import Record, make_record, numbered
from hf_cpkd.corpora.text import ReadOptions, at_line

_TYPE, _CONNECTIVE_SPANS, _CONN1, _CONN2, _ARG1_SPANS, _ARG2_SPANS, _ADJUDICATION = 0, 1, 7, 10, 14, 20, 27
_MIN_FIELDS = 27
_SPAN = re.compile(r"\s*(\d+)\.\.(\d+)\s*")


def find(root: Path) -> list[Part]:
    root = root.absolute()
    parts = []
    for path in files_under(root):
        # The annotations are a folder or two below `gold`, wherever the user's root is.
        gold = next((folder for folder in list(path.parents)[:2] if folder.name == "gold"), None)
        if gold is not None:
            parts.append(Part(path, text_path=gold.with_name("raw") / path.relative_to(gold)))
    if not parts:
        raise not_found(root, "folder `gold` of annotations beside a folder `raw` of texts")
    return parts


def read(part: Part, options: ReadOptions) -> Iterator[Record]:
    return numbered(_relations(part, options, part.doc_id or part.path.name))


def _relations(part: Part, options: ReadOptions, doc_id: str) -> Iterator[Record]:
    assert part.text_path is not None
    raw = options.read_exactly(part.text_path) if part.text_path.is_file() else None
    for number, line in options.lines(part.path):
        with at_line(part.path, number):
            fields = line.split("|")
            if len(fields) < _MIN_FIELDS:
                raise ValueError(
                    f"a PDTB 3.0 row has {_MIN_FIELDS} to 34 fields between `|`, but this has {len(fields)}."
                )
            if raw is None:
                raise ValueError(f"its raw text {part.text_path} is missing.")
            if "".join(fields[_ADJUDICATION : _ADJUDICATION + 1]).strip() == "Rejected":
                # No relation, and its spans may be void. No choice of `types` keeps it, so it is only counted.
                yield Record(id="", doc_id=doc_id, type="Rejected", arg1="", arg2="", senses=[], connectives=[])
                continue
            first = fields[_CONN1].strip() or _span_text(raw, fields[_CONNECTIVE_SPANS])
            labels = [(sense, first) for sense in fields[_CONN1 + 1 : _CONN1 + 3]]
            labels += [(sense, fields[_CONN2]) for sense in fields[_CONN2 + 1 : _CONN2 + 3]]
            arg1, arg2 = (_span_text(raw, fields[index]) for index in (_ARG1_SPANS, _ARG2_SPANS))
            yield make_record(doc_id, fields[_TYPE], arg1, arg2, labels)


def _span_text(raw: str, spans: str) -> str:
    pieces = []
    for span in filter(str.strip, spans.split(";")):
        match = _SPAN.fullmatch(span)
        if not match or int(match[1]) > int(match[2]):
            raise ValueError(f"{span[:40]!r} is not a span of the form 12..34.")
        if int(match[2]) > len(raw):
            raise ValueError(
                f"the span {span} ends past the raw text's {len(raw)} characters. Check that the raw file is "
                "unchanged, line ends included, and that the `encoding` option is right."
            )
        pieces.append(raw[int(match[1]) : int(match[2])].strip("\ufeff"))
    return " ".join(pieces)
