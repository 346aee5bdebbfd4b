"""Input checks, batching and decoding, around any function from arrays to logits."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from .prompt import Pair, PromptEncoder
from .senses import at_level

Arrays = dict[str, np.ndarray]
Prediction = dict[str, Any]
# Gives the model's outputs for each pair, in order and lazily.
Reader = Callable[[Iterable[Pair]], Iterator[Arrays]]
_Item = TypeVar("_Item")

PAIR_EXAMPLE = '{"arg1": "The road was icy.", "arg2": "Traffic crawled."}'
# Rows are sorted by length within a window of this many, so that a stream needs bounded memory.
WINDOW = 1024


def read_pair(item: Any, name: str = "The input", with_connective: bool = False) -> Pair:
    """The two arguments of `item` and, if asked, its connective; or an error that calls it `name`."""
    if not isinstance(item, Mapping):
        raise ValueError(f"{name} is {reprlib.repr(item)}, not a pair. Pass each pair as {PAIR_EXAMPLE}.")
    keys = next((keys for keys in (("arg1", "arg2"), ("text", "text_pair")) if all(key in item for key in keys)), None)
    if keys is None:
        raise ValueError(
            f"{name} has the keys {reprlib.repr(list(item))}, but needs arg1 and arg2 (or text and text_pair), "
            f"as in {PAIR_EXAMPLE}. Of a DatasetDict, pass one split."
        )
    texts = {key: item[key] for key in keys}
    if with_connective:
        listed = item.get("connectives")  # As a record has it.
        texts["connective"] = item.get("connective") or (listed[0] if isinstance(listed, list) and listed else None)
        if not texts["connective"]:
            raise ValueError(
                f"{name} has no `connective`. An explicit relation needs the connective that stands between its "
                'arguments, as in {..., "connective": "so"}.'
            )
    for key, text in texts.items():
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"{name} has {key}={reprlib.repr(text)}. Each argument must be a non-empty string.")
        check_unicode(text, f"{name}'s {key}")
    return tuple(texts.values())


def check_unicode(text: str, name: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"{name} has broken Unicode ({error.reason}). Check how it was decoded.") from None


def batches_by_length(lengths: Sequence[int], max_tokens: int, batch_size: int | None = None) -> Iterator[list[int]]:
    """Row indexes, longest first, in batches of `batch_size` rows or else of `max_tokens` padded tokens."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = batch_size or max(1, max_tokens // lengths[order[start]])
        yield order[start : start + size]
        start += size


def run_batched(
    rows: Sequence[Sequence[int]],
    encoder: PromptEncoder,
    run: Callable[[Arrays], Arrays],
    max_tokens: int,
    batch_size: int | None = None,
    threads: int = 1,
) -> list[Arrays]:
    """Each encoded row's outputs of `run`, in the order of `rows`. With `threads`, so many batches run at once."""
    results: dict[int, Arrays] = {}
    batches = list(batches_by_length([len(row) for row in rows], max_tokens, batch_size))
    inputs = [encoder.pad([rows[index] for index in batch]) for batch in batches]
    if threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            found = list(pool.map(run, inputs))
    else:
        found = list(map(run, inputs))
    for batch, outputs in zip(batches, found, strict=True):
        for position, index in enumerate(batch):
            results[index] = {name: values[position] for name, values in outputs.items()}
    return [results[index] for index in range(len(rows))]


def windows(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while window := list(islice(remaining, size)):
        yield window


def with_outputs(items: Iterable[tuple[_Item, Pair]], read: Reader) -> Iterator[tuple[_Item, Arrays]]:
    """Each item with the outputs for its pair, or none. Items with an empty pair fill the window too, to bound it."""
    for window in windows(items, WINDOW):
        outputs = iter(list(read(pair for _, pair in window if pair)))
        yield from ((item, next(outputs) if pair else {}) for item, pair in window)


def rank_senses(outputs: Arrays, config: Any, level: int | None = None) -> list[Prediction]:
    """Every sense for one row, best first, each with its probability and its best connective, if any."""
    weights = np.exp(outputs["logits"].astype(np.float64) - outputs["logits"].max())
    labels = [at_level(config.id2label[index], level) for index in range(len(weights))]
    scores = dict.fromkeys(labels, 0.0)
    for label, probability in zip(labels, (weights / weights.sum()).tolist(), strict=True):
        scores[label] += probability
    connectives: dict[str, str] = {}
    for index in np.argsort(-outputs.get("connective_logits", np.empty(0)), kind="stable"):
        connectives.setdefault(labels[config.answer_label_ids[index]], config.answers[index]["text"])
    ranked = sorted(scores, key=lambda label: -scores[label])
    return [{"label": label, "score": scores[label], "connective": connectives.get(label)} for label in ranked]
