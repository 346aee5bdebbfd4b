"""The explicit pairs of one passage of text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from hf_cpkd.corpora.record import Record
from hf_cpkd.modeling.sentences import sentence_spans
from hf_cpkd.modeling.text import Explicit, explicit_relations

# Anything longer is a table, a list or text without punctuation.
MAX_SENTENCE_CHARACTERS = 1000
TOO_LONG = f"sentences of over {MAX_SENTENCE_CHARACTERS:,} characters"
_HAS_THREE_WORDS = re.compile(r"\w\W+\w+\W+\w")


def relations_in(paragraph: str, skipped: Counter[str]) -> Iterator[Explicit]:
    """Each relation with both its arguments, and with its connective's span in the paragraph."""
    previous = ""
    for start, end in sentence_spans(paragraph):
        if end - start > MAX_SENTENCE_CHARACTERS:
            skipped[TOO_LONG] += 1
            previous = ""
            continue
        for found in explicit_relations(paragraph[start:end]):
            if _HAS_THREE_WORDS.search(arg1 := found.arg1 or previous):
                yield found._replace(start=start + found.start, end=start + found.end, arg1=arg1)
        previous = paragraph[start:end]


def mine_passages(passages: list[tuple[str, str]]) -> tuple[list[Record], Counter[str]]:
    """The records of some passages, each given with its document's name, and counts of what was skipped."""
    skipped = Counter[str]()
    relations = ((doc_id, found) for doc_id, text in passages for found in relations_in(text, skipped))
    return [raw_record(doc_id, found.arg1 or "", found.connective, found.arg2) for doc_id, found in relations], skipped


def raw_record(doc_id: str, arg1: str, connective: str, arg2: str) -> Record:
    """A pair without senses. Its id is made from the content, so that it marks duplicates, also between shards."""
    content = f"{arg1}\n{connective}\n{arg2}".casefold()
    return Record(
        id=hashlib.sha256(content.encode()).hexdigest()[:20],
        doc_id=doc_id,
        type="Explicit" if connective else "Implicit",
        arg1=arg1,
        arg2=arg2,
        senses=[],
        connectives=[connective] if connective else [],
    )
