"""Count a corpus's rows by split and sense, show what is left out and why, and optionally write it as Parquet."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import datasets

from hf_cpkd import corpora, markdown, presets
from hf_cpkd.cli.parsing import Parser, fill
from hf_cpkd.corpora.arguments import CorpusArguments
from hf_cpkd.corpora.overlap import overlap_warnings
from hf_cpkd.corpora.request import Request
from hf_cpkd.evaluation.scoring import Gold, second_level_labels

logger = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> None:
    parser = Parser("corpus", __doc__, CorpusArguments)
    parser.add_argument("--label_set", help="A name or a file. By default the corpus's usual one.")
    parser.add_argument("--output", type=Path, help="A folder for Parquet files that `datasets.load_dataset` opens.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the corpus that --output holds.")
    flags = parser.parse(argv)
    request = fill(CorpusArguments, flags).request()
    data = corpora.load(request)
    senses = {split: list(rows["senses"]) for split, rows in data.items()}
    if flags.label_set:
        label_set = presets.load_label_set(flags.label_set)
    elif request.name in ("table", "disrpt"):
        label_set = second_level_labels(row for rows in senses.values() for row in rows)
    else:
        label_set = presets.usual_label_set(request.corpus.answer_set)
    if flags.output:
        _write_parquet(data, flags.output, flags.overwrite, request)

    golds = {split: Gold(rows, label_set) for split, rows in senses.items()}
    facts = corpora.provenance(next(iter(data.values())))
    types = ", ".join(request.kept_types)
    print(f"{request.name}: {types} rows, split scheme {request.scheme}, label set {label_set.name}")
    _print_counts(
        "Rows",
        {split: {"loaded": len(senses[split]), "in the label set": len(gold.rows)} for split, gold in golds.items()},
    )
    _print_counts(
        "First sense", {split: Counter(labels[0] for labels in gold.labels) for split, gold in golds.items()}, sort=True
    )
    _print_counts("Left out by the label set", {split: gold.left_out for split, gold in golds.items()}, sort=True)
    _print_counts("Left out on loading", facts["left_out"], sort=True)
    _print_counts("Senses that PDTB does not have (kept)", {"rows": facts["unknown_senses"]}, sort=True)
    if facts["masked_documents"]:
        print(f"\nDocuments left out because their text is masked: {facts['masked_documents']}")
    _print_published(request, senses)
    for warning in overlap_warnings(data):
        logger.warning("Warning: %s", warning)


def _print_counts(heading: str, columns: Mapping[str, Mapping[str, int]], sort: bool = False) -> None:
    names = list(dict.fromkeys(name for counts in columns.values() for name in counts))
    if names:
        rows = [
            [name, *(counts.get(name, 0) for counts in columns.values())] for name in (sorted(names) if sort else names)
        ]
        print(f"\n{markdown.table([heading, *columns], rows)}")


def _print_published(request: Request, senses: Mapping[str, Any]) -> None:
    if not request.corpus.published:
        return
    if request.scheme not in ("ji", "given") or request.kept_types != ["Implicit"]:
        print("\nThe published counts are for Implicit rows under the split scheme ji.")
        return
    rows = []
    for label_set, counts in request.corpus.published.items():
        for split, published in counts.items():
            yours = len(Gold(senses.get(split, []), presets.load_label_set(label_set)).rows)
            rows.append(
                [label_set, split, yours, published, f"{yours - published:+}" if yours != published else "none"]
            )
    print(f"\n{markdown.table(['Label set', 'Split', 'Your copy', 'Published', 'Difference'], rows)}")
    if any(row[2] != row[3] for row in rows):
        logger.warning("Warning: your counts differ from the published ones, so scores may not be comparable.")


def _write_parquet(data: datasets.DatasetDict, folder: Path, overwrite: bool, request: Request) -> None:
    # Under this naming, load_dataset finds any split, `gentle` and `blind` too.
    old = sorted(folder.glob("data/*-00000-of-00001.parquet"))
    if {path.resolve() for path in old} & {part.path.resolve() for part in request.parts}:
        raise ValueError(f"--output {folder} holds the files being read. Pass another folder.")
    if old and not overwrite:
        raise FileExistsError(f"{folder} already holds a corpus. Pass --overwrite to replace it, or another --output.")
    for path in old:
        path.unlink()
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for split, rows in data.items():
        rows.to_parquet(folder / "data" / f"{split}-00000-of-00001.parquet")
    logger.info("Wrote %s to %s.", ", ".join(data), folder)
