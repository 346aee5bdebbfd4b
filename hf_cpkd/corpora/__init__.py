"""Discourse corpora, read as their owners ship them."""

import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import datasets

from hf_cpkd.corpora.builder import CorpusBuilder
from hf_cpkd.corpora.request import MASKED, DataFiles, Request, Source

logger = logging.getLogger(__name__)


def load_corpus(
    name: str,
    data_dir: Source | None = None,
    *,
    data_files: DataFiles | None = None,
    split_scheme: str | None = None,
    fold: int | None = None,
    split_seed: int = 0,
    types: str | Sequence[str] | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> datasets.DatasetDict:
    """Load a corpus as records of `id, doc_id, type, arg1, arg2, senses, connectives`.

    Args:
        name: `sample`, `gdtb`, `pdtb2`, `pdtb3`, `conll16`, `disrpt` or `table`.
        data_dir: The corpus's root folder, its archive or a single file. GDTB is downloaded if this is None or a URL.
        data_files: The files of each split, such as `{"test": path}`; relative to `data_dir` if that is given.
        split_scheme: `given`, `ji`, `lin`, `patterson`, `kim`, `cv10` or `none`. By default `ji` for PDTB, and
            otherwise the splits that the files give.
        fold: The fold of `kim` (0 to 11) or `cv10` (0 to 9).
        split_seed: Seeds `cv10` and the validation split of a table that has none.
        types: The relation types to keep, or `"all"`. By default Implicit.
        encoding: Overrides the corpus's own: latin-1 for PDTB, otherwise UTF-8.
        columns: A table's own column names, such as `{"arg1": "first", "sense": "label"}`.
    """
    return load(Request(name, data_dir, data_files, split_scheme, fold, split_seed, types, encoding, columns))


def load(request: Request) -> datasets.DatasetDict:
    builder = CorpusBuilder(request)
    builder.download_and_prepare()
    data = builder.as_dataset()
    facts = provenance(next(iter(data.values())))
    if masked := sum(reasons.get(MASKED, 0) for reasons in facts["left_out"].values()):
        logger.warning(
            "Left out %d rows whose text is masked with underscores (%d whole documents).",
            masked,
            facts["masked_documents"],
        )
    # A table may have any inventory of its own.
    if facts["unknown_senses"] and request.name != "table":
        listed = ", ".join(f"{sense} ({count})" for sense, count in list(facts["unknown_senses"].items())[:10])
        logger.warning("Kept senses that PDTB does not have: %s.", listed)
    return data


def provenance(dataset: Any) -> dict[str, Any]:
    """How a split from `load_corpus` was made and what was left out of it. Empty for any other data."""
    info = getattr(dataset, "info", None)
    if isinstance(info, datasets.DatasetInfo) and (info.dataset_name or "").startswith("hf_cpkd_"):
        return json.loads(info.description)
    return {}
