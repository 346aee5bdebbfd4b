"""Streams mined pairs as batches for masked LM, next-sentence prediction and connective prediction."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import datasets
import numpy as np

from hf_cpkd.corpora.text import at_line, open_text
from hf_cpkd.modeling.predict import read_pair
from hf_cpkd.modeling.prompt import PromptEncoder
from hf_cpkd.training.losses import NO_TARGET

MAX_CONNECTIVES = 10_000
_MAX_LINE_CHARACTERS = 1_000_000
_SHUFFLED_ROWS = 100_000
# As in fine-tuning, rows are sorted by length in pools of this many steps.
_STEPS_IN_POOL = 50


def read_pairs(paths: Sequence[Path]) -> Iterator[dict[str, str]]:
    for path in paths:
        with open_text(path, "utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, _MAX_LINE_CHARACTERS), ""), 1):
                if not line.strip():
                    continue
                with at_line(path, number):
                    try:
                        row = json.loads(line)
                    except json.JSONDecodeError as error:
                        raise ValueError(
                            f"this is not a JSON object of up to {_MAX_LINE_CHARACTERS:,} characters ({error}). "
                            "Pass the output of `hf-cpkd mine`."
                        ) from None
                    arg1, arg2, connective = read_pair(row, "the row", with_connective=True)
                yield {"arg1": arg1, "arg2": arg2, "connective": " ".join(connective.casefold().split())}


def count_connectives(paths: Sequence[Path]) -> Counter[str]:
    """One pass before training, which also finds any broken row."""
    counts = Counter[str]()
    for pair in read_pairs(paths):
        counts[pair["connective"]] += 1
        if len(counts) > MAX_CONNECTIVES:
            raise ValueError(f"The pairs have over {MAX_CONNECTIVES:,} distinct connectives. Check that column.")
    if counts.total() < 2:
        raise ValueError(f"{paths[0]} has {counts.total()} pairs. Make more with `hf-cpkd mine`.")
    return counts


def example_stream(
    paths: Sequence[Path], encoder: PromptEncoder, connectives: Sequence[str], swaps: bool, step_size: int, seed: int
) -> datasets.IterableDataset:
    """Shuffled and encoded pairs, without end. With `swaps`, half get another pair's Arg2."""
    connective_ids = {connective: index for index, connective in enumerate(connectives)}

    def encode(pool: dict[str, list[str]], random: np.random.Generator) -> dict[str, list[Any]]:
        count = len(pool["arg1"])
        is_swapped = (random.random(count) < 0.5) & (swaps and count > 1)
        partners = np.where(is_swapped, (np.arange(count) + 1) % count, np.arange(count))
        rows = encoder.encode([(pool["arg1"][row], pool["arg2"][partner]) for row, partner in enumerate(partners)])
        by_length = np.argsort([len(row) for row in rows], kind="stable")
        whole = count - count % step_size
        order = [*random.permutation(by_length[:whole].reshape(-1, step_size)).ravel(), *by_length[whole:]]
        return {
            "input_ids": [rows[row] for row in order],
            "masking_seed": random.integers(2**31, size=count).tolist(),
            "next_sentence_label": [int(is_swapped[row]) for row in order],
            # No connective joined the arguments of a swapped pair.
            "connective_labels": [
                NO_TARGET if is_swapped[row] else connective_ids[pool["connective"][row]] for row in order
            ],
        }

    # Trainer can resume a stream exactly only in its first epoch, so it is given every epoch as one.
    def all_epochs() -> Iterator[dict[str, Any]]:
        # A tuple is one shard. Over several, processes would get unequal shares.
        pairs = datasets.IterableDataset.from_generator(read_pairs, gen_kwargs={"paths": tuple(paths)})
        random = np.random.default_rng(seed)
        for epoch in itertools.count():
            for pool in pairs.shuffle(seed + epoch, buffer_size=_SHUFFLED_ROWS).iter(step_size * _STEPS_IN_POOL):
                columns = encode(pool, random)
                yield from (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))

    return datasets.IterableDataset.from_generator(all_epochs)
