"""The one record that flows from reader to metric."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypedDict

from hf_cpkd.presets.spelling import spell_sense

TYPES = ("Implicit", "Explicit", "AltLex", "AltLexC", "EntRel", "NoRel", "Hypophora")
_TYPES_BY_LOWER_CASE = {name.lower(): name for name in TYPES}
_TYPES_THAT_ARE_THEIR_SENSE = ("EntRel", "NoRel", "Hypophora")
_MASKED = re.compile(r"[_ ]+")


class Record(TypedDict):
    id: str
    doc_id: str
    type: str
    arg1: str
    arg2: str
    senses: list[str]
    connectives: list[str]


def spell_type(name: str) -> str:
    """A relation type in PDTB spelling. No type means Implicit."""
    spelt = _TYPES_BY_LOWER_CASE.get(name.strip().lower() or "implicit")
    if spelt is None:
        raise ValueError(f"{name[:40]!r} is not a relation type. The types are {', '.join(TYPES)}.")
    return spelt


def make_record(
    doc_id: str, relation_type: str, arg1: str, arg2: str, labels: Iterable[tuple[str, str]], id: str = ""
) -> Record:
    """A record from a reader's raw values. `labels` pairs each sense with its connective; empty senses are skipped."""
    relation_type = spell_type(relation_type)
    arguments = [" ".join(argument.split()) for argument in (arg1, arg2)]
    if not all(arguments):
        raise ValueError(f"arg{arguments.index('') + 1} is empty. Fill it in or remove the row.")
    connectives: dict[str, str] = {}
    for sense, connective in labels:
        spelt = next(
            (seen for seen in connectives if seen.casefold() == spell_sense(sense).casefold()), spell_sense(sense)
        )
        if spelt and not connectives.get(spelt):
            connectives[spelt] = " ".join(connective.split()).strip("_ ")
    if not connectives and relation_type in _TYPES_THAT_ARE_THEIR_SENSE:
        connectives[relation_type] = ""
    # JSON can hold half an emoji. Arrow refuses that later, where the line is no longer known.
    "".join((id, doc_id, *arguments, *connectives, *connectives.values())).encode()
    return Record(
        id=id,
        doc_id=doc_id,
        type=relation_type,
        arg1=arguments[0],
        arg2=arguments[1],
        senses=list(connectives),
        connectives=list(connectives.values()),
    )


def numbered(records: Iterable[Record]) -> Iterator[Record]:
    """Give ids such as `wsj_0003:Implicit:2`. Counting by type keeps them the same in a copy with fewer types."""
    counts: Counter[str] = Counter()
    for record in records:
        prefix = f"{record['doc_id']}:{record['type']}"
        counts[prefix] += 1
        record["id"] = f"{prefix}:{counts[prefix]}"
        yield record


def is_masked(record: Record) -> bool:
    """Whether the text was replaced by underscores, as is done to share the annotations of licensed text."""
    return bool(_MASKED.fullmatch(record["arg1"]) or _MASKED.fullmatch(record["arg2"]))
