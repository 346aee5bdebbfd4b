"""What a run learns from besides its corpus's rows: explicit pairs, and unlabelled ones."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

import datasets

from hf_cpkd import corpora, presets
from hf_cpkd.corpora.record import Record
from hf_cpkd.corpora.request import NoRowsError, Request
from hf_cpkd.mining import passages, sampling
from hf_cpkd.training.settings import RunArguments
from hf_cpkd.training.targets import SHORT_FORMS

logger = logging.getLogger(__name__)


def of_documents(rows: datasets.Dataset, patterns: Sequence[str] | None) -> datasets.Dataset:
    """The rows whose `doc_id` matches one of the patterns, or all of them."""
    if not patterns:
        return rows
    names = enumerate(rows["doc_id"])
    return rows.select([index for index, name in names if any(fnmatchcase(name, pattern) for pattern in patterns)])


def explicit_pairs(options: RunArguments, request: Request, answer_set: str) -> list[Record]:
    """Pairs from the corpus's training documents and from the raw text, each with the sense of its answer word."""
    senses = {word.casefold(): sense for word, sense in presets.load_answer_set(answer_set).items()}
    senses = {phrase: senses[word] for phrase, word in SHORT_FORMS.items() if word in senses} | senses
    found = chain(_explicit_rows(request, options.train_documents), sampling.mined(_passages(options)))
    pairs = sampling.explicit_sample(found, senses, options.explicit_pairs)
    if not pairs:
        raise ValueError(
            "--explicit_pairs found no pair whose connective is an answer word. Pass a corpus with Explicit rows, or "
            "English prose in --text_dir."
        )
    for pair in pairs:
        pair["senses"] = [senses[pair["connectives"][0]]]
    logger.info("Took %d explicit pairs.", len(pairs))
    return pairs


def unlabelled_pairs(options: RunArguments) -> list[Record]:
    pairs = sampling.unlabelled_sample(_passages(options), options.unlabelled_pairs)
    if not pairs:
        raise ValueError(f"--text_dir {options.text_dir} has no paragraph with two sentences. Pass English prose.")
    logger.info("Took %d unlabelled pairs.", len(pairs))
    return pairs


def _explicit_rows(request: Request, patterns: Sequence[str] | None) -> list[Record]:
    if request.scheme == "cv10" or request.name == "table":
        # These can be split row by row, so an explicit row could hold the very sentences of a test row.
        logger.warning("This corpus may not be split by document, so its own Explicit rows are not used.")
        return []
    try:
        train = corpora.load(dataclasses.replace(request, types=["Explicit"])).get("train")
    except NoRowsError:
        return []
    return of_documents(train, patterns).to_list() if train else []


def _passages(options: RunArguments) -> Iterator[passages.Passage]:
    if options.text_dir:
        yield from passages.from_files(*passages.text_files(Path(options.text_dir)), "utf-8")
