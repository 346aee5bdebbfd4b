"""From records to batches."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np
import torch
from transformers import EvalPrediction

from hf_cpkd.corpora.record import Record
from hf_cpkd.corpora.table import list_cell, text_cell
from hf_cpkd.modeling.predict import batches_by_length, read_pair
from hf_cpkd.modeling.prompt import Pair, PromptEncoder
from hf_cpkd.presets.spelling import spell_sense

Example = dict[str, Any]
Batch = dict[str, torch.Tensor]

MODEL_INPUTS = ("input_ids", "attention_mask")
# Rows are sorted by length in pools of this many steps: enough to make padding rare, few enough to vary the batches.
_STEPS_IN_POOL = 50


def as_records(dataset: Any, name: str) -> list[Record]:
    """The checked rows of a Dataset or list. Only `arg1` and `arg2` are required; `sense` may stand for `senses`."""
    if isinstance(dataset, Mapping):
        raise ValueError(f"{name} holds the splits {list(dataset)}. Pass one of them, as in data['train'].")
    if isinstance(dataset, str) or not isinstance(dataset, Sized):
        raise ValueError(f"{name} must be a Dataset or a list of records, such as a split of hf_cpkd.load_corpus.")
    records = []
    for index, row in enumerate(dataset):  # type: ignore[arg-type,var-annotated]
        arg1, arg2 = read_pair(row, f"Row {index} of {name}")
        records.append(
            Record(
                id=text_cell(row.get("id")) or str(index),
                doc_id=text_cell(row.get("doc_id")),
                type=text_cell(row.get("type")) or "Implicit",
                arg1=arg1,
                arg2=arg2,
                senses=[spell_sense(sense) for sense in list_cell(row, "sense", "senses") if sense],
                connectives=list_cell(row, "connective", "connectives"),
            )
        )
    return records


def pairs_of(records: Sequence[Record], encoder: PromptEncoder) -> list[Pair]:
    """What the encoder reads of each record. Refuses one without the connective that its template needs."""
    return [read_pair(record, f"The row {record['id']}", encoder.reads_connective) for record in records]


class Collator:
    """Pads `input_ids` to the batch's longest row, and stacks the rest."""

    def __init__(self, encoder: PromptEncoder) -> None:
        self.encoder = encoder

    def __call__(self, examples: Sequence[Example]) -> Batch:
        arrays = {
            name: np.array([example[name] for example in examples]) for name in examples[0] if name != "input_ids"
        }
        arrays |= self.encoder.pad([example["input_ids"] for example in examples])
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def split_by_tokens(batch: Batch, max_tokens: int) -> list[Batch]:
    """A batch as pieces of at most `max_tokens` padded tokens, each cut to its own longest row."""
    if batch["input_ids"].numel() <= max_tokens:
        return [batch]
    by_token = (*MODEL_INPUTS, "labels") if batch["labels"].ndim == 2 else MODEL_INPUTS  # As in masked LM.
    lengths = batch["attention_mask"].sum(-1).tolist()
    return [
        {name: values[rows, : lengths[rows[0]]] if name in by_token else values[rows] for name, values in batch.items()}
        for rows in batches_by_length(lengths, max_tokens)
    ]


class StepSampler(torch.utils.data.Sampler[int]):
    """Orders rows into whole optimiser steps, by seed and epoch alone.

    So a step has the same rows however it is cut into devices and accumulated batches, and after a resume. The last
    step is filled up with rows from the first, so that each row weighs the same in any such cut.
    """

    def __init__(
        self, lengths: Sequence[int], step_size: int, strategy: str, seed: int, epoch: Callable[[], int]
    ) -> None:
        self.lengths, self.step_size, self.strategy, self.seed, self.epoch = (
            np.array(lengths),
            step_size,
            strategy,
            seed,
            epoch,
        )

    def __len__(self) -> int:
        return math.ceil(len(self.lengths) / self.step_size) * self.step_size

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch()])
        order = np.arange(len(self.lengths)) if self.strategy == "sequential" else random.permutation(len(self.lengths))
        order = np.resize(order, len(self))
        if self.strategy == "group_by_length":
            pools = np.arange(len(order)) // (self.step_size * _STEPS_IN_POOL)
            order = random.permutation(order[np.lexsort((self.lengths[order], pools))].reshape(-1, self.step_size))
        yield from order.ravel().tolist()


class SortedExamples(list[Example]):
    """Examples for evaluation, longest first, with their records in input order."""

    def __init__(self, examples: Sequence[Example], records: Sequence[Record]) -> None:
        order = sorted(range(len(examples)), key=lambda index: -len(examples[index]["input_ids"]))
        super().__init__(examples[index] for index in order)
        self.records = records
        self._positions = np.argsort(order)

    def in_input_order(self, outputs: Any) -> Any:
        """Undo the sort in an array with a row for each example, or in a tuple of them."""
        if isinstance(outputs, tuple):
            return tuple(map(self.in_input_order, outputs))
        return None if outputs is None else outputs[self._positions]

    def prediction_in_input_order(self, found: EvalPrediction) -> EvalPrediction:
        fields = (found.predictions, found.label_ids, found.inputs, found.losses)
        return EvalPrediction(*map(self.in_input_order, fields))
