"""Finds what a training split shares with the splits that are scored."""

from collections.abc import Iterable, Mapping
from typing import Any


def overlap_warnings(data: Mapping[str, Iterable[Mapping[str, Any]]]) -> list[str]:
    """A sentence for each split that shares documents, or identical pairs, with `train`."""
    train = list(data.get("train", ()))
    documents = {record["doc_id"] for record in train} - {""}
    pairs = {(record["arg1"], record["arg2"]) for record in train}
    warnings = []
    for split in (split for split in data if split != "train"):
        records = list(data[split])
        if shared := sorted(documents & {record["doc_id"] for record in records}):
            warnings.append(f"Documents in both train and {split}: {len(shared)}, such as {shared[0]}.")
        if repeats := [record["id"] for record in records if (record["arg1"], record["arg2"]) in pairs]:
            warnings.append(f"Identical pairs in both train and {split}: {len(repeats)}, such as {repeats[0]}.")
    return warnings
