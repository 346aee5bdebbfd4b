"""Split schemes."""

import hashlib
import re
from collections.abc import Sequence

from hf_cpkd.corpora.record import Record
from hf_cpkd.modeling.senses import at_level

UNUSED = "unused"
_FOLDS = {"kim": 12, "cv10": 10}
_SECTIONS: dict[str, dict[str, Sequence[int]]] = {
    "ji": {"train": range(2, 21), "validation": (0, 1), "test": (21, 22)},
    "lin": {"train": range(2, 22), "validation": (22,), "test": (23,)},
    "patterson": {"train": range(2, 23), "validation": (0, 1), "test": (23, 24)},
}
SCHEMES = ("given", *_SECTIONS, *_FOLDS, "none")
_HELD_OUT_SHARE = 0.1


def check_scheme(scheme: str, fold: int | None) -> None:
    if scheme not in SCHEMES:
        raise ValueError(f"Unknown split_scheme {scheme!r}. The schemes are {', '.join(SCHEMES)}.")
    if scheme in _FOLDS and fold not in range(_FOLDS[scheme]):
        raise ValueError(f"The split_scheme {scheme} needs a fold from 0 to {_FOLDS[scheme] - 1}, but got {fold}.")
    if scheme not in _FOLDS and fold is not None:
        raise ValueError(f"The split_scheme {scheme} has no folds. Leave out fold, or use {' or '.join(_FOLDS)}.")


def wsj_splits(doc_ids: Sequence[str], scheme: str, fold: int) -> list[str]:
    """Each document's split, by its Wall Street Journal section."""
    sections = _SECTIONS.get(scheme) or {
        "train": range(25),
        "validation": (2 * fold, 2 * fold + 1),
        "test": ((2 * fold + 23) % 25, (2 * fold + 24) % 25),
    }
    by_section = {section: split for split, members in sections.items() for section in members}
    splits = []
    for doc_id in doc_ids:
        if not (match := re.match(r"wsj_(\d\d)\d\d(?!\d)", doc_id, re.IGNORECASE)):
            raise ValueError(
                f"The split_scheme {scheme} needs Wall Street Journal names such as wsj_0003, but a document is "
                f"called {doc_id!r}. For another corpus, use split_scheme none or cv10."
            )
        splits.append(by_section.get(int(match[1]), UNUSED))
    return splits


def _shuffle_key(seed: int, name: str) -> bytes:
    # A hash gives the same order on every machine and library version, whatever the order of the files.
    return hashlib.sha256(f"{seed}:{name}".encode()).digest()


def cross_validation_splits(records: Sequence[Record], fold: int, seed: int) -> list[str]:
    """Deal each second-level sense's rows round ten piles. Pile `fold` is the test split and the next validation."""

    def place(index: int) -> tuple[str, bytes]:
        return at_level("".join(records[index]["senses"][:1]), 2), _shuffle_key(seed, records[index]["id"])

    splits = [""] * len(records)
    for position, index in enumerate(sorted(range(len(records)), key=place)):
        splits[index] = {0: "test", 1: "validation"}.get((position - fold) % 10, "train")
    return splits


def hold_out(records: Sequence[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """Training and validation rows: a tenth of the documents is held out or, without two documents, of the pairs."""
    by_document = len({record["doc_id"] for record in records} - {""}) > 1
    groups = [(by_document and record["doc_id"]) or f"{record['arg1']}\n{record['arg2']}" for record in records]
    order = sorted(set(groups), key=lambda group: _shuffle_key(seed, group))
    held = set(order[: max(1, round(len(order) * _HELD_OUT_SHARE))]) if len(order) > 1 else set()
    return (
        [record for record, group in zip(records, groups, strict=True) if group not in held],
        [record for record, group in zip(records, groups, strict=True) if group in held],
    )
