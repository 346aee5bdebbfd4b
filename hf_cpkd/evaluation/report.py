"""Scores a model on a split, and writes the results, the predictions, the table per sense and the picture."""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import datasets
from tqdm.auto import tqdm

from hf_cpkd import markdown
from hf_cpkd.corpora import conll16, provenance
from hf_cpkd.corpora.request import Request
from hf_cpkd.evaluation.confusion import draw_confusion
from hf_cpkd.evaluation.conll16 import SENSES, score_conll16
from hf_cpkd.evaluation.scoring import Gold, outcomes, per_sense
from hf_cpkd.evaluation.statistics import intervals
from hf_cpkd.modeling.predict import read_pair
from hf_cpkd.modeling.prompt import PromptEncoder
from hf_cpkd.version import __version__

logger = logging.getLogger(__name__)

REPORT_FILES = ("results.json", "predictions.jsonl", "senses.md", "confusion.png", "output.json")


def write_json(path: Path, content: Any) -> None:
    """Write under another name first, so that a file that exists is whole."""
    unfinished = path.with_name(f".{path.name}")
    unfinished.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    unfinished.replace(path)


def _write_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def protocol(dataset: Any, split: str, gold: Gold) -> dict[str, Any]:
    """What a score depends on besides the model: the corpus, its split, the label set and the rows left out."""
    facts = provenance(dataset)
    scoring: dict[str, Any] = gold.protocol()
    scoring["left_out"] = {**facts.get("left_out", {}).get(split, {}), **scoring["left_out"]}
    if (
        facts
        and split in dataset.info.splits
        and (skipped := dataset.info.splits[split].num_examples - len(dataset)) > 0
    ):
        scoring["left_out"]["not in the subset that was scored"] = skipped
    corpus = {name: facts.get(name) for name in ("corpus", "split_scheme", "fold", "split_seed", "types")}
    return {**corpus, "split": split, **scoring, "hf_cpkd": __version__}


def check_connectives(encoder: PromptEncoder, dataset: datasets.Dataset) -> None:
    """For a model that reads connectives, refuse rows that have none, and warn of ones that annotators supplied."""
    if not encoder.reads_connective:
        return
    for record in dataset.to_list():
        read_pair(record, f"The row {record['id']}", with_connective=True)
    if "Implicit" in dataset["type"]:
        logger.warning(
            "This model reads each row's connective, and in Implicit rows that gives the sense away. "
            "Pass --types Explicit, or give your table a `type` column."
        )


def _predict(pipe: Any, pairs: list[dict[str, Any]], description: str) -> list[dict[str, Any]]:
    """Each pair's result, with the probability of every sense."""
    ranked = pipe(iter(pairs), top_k=None)
    return [
        senses[0] | {"probabilities": {sense["label"]: round(sense["score"], 6) for sense in senses}}
        for senses in tqdm(ranked, desc=description, total=len(pairs), unit="pair", leave=False, disable=None)
    ]


def write_reports(
    pipe: Any, request: Request, splits: Mapping[str, tuple[datasets.Dataset, Gold]], folder: Path
) -> list[dict[str, Any]]:
    """Replace the reports of `splits` in `folder`. Returns the results of those that have rows to score."""
    reported = {path.name.removesuffix("_predictions.jsonl") for path in folder.glob("*_predictions.jsonl")} | {*splits}
    reports = []
    for split, (dataset, gold) in splits.items():
        for name in REPORT_FILES:
            (folder / f"{split}_{name}").unlink(missing_ok=True)
        output = folder / ("output.json" if split == "test" or len(reported) == 1 else f"{split}_output.json")
        official = _write_conll16_output(pipe, request, split, output)
        if report := _write_report(pipe, dataset, split, gold, folder):
            reports.append(report | ({"conll16": official} if official else {}))
            write_json(folder / f"{split}_results.json", reports[-1])
    return reports


def _write_report(pipe: Any, dataset: datasets.Dataset, split: str, gold: Gold, folder: Path) -> dict[str, Any]:
    """Write the predictions and, if there are rows to score, the table and the picture. Returns the results."""
    records = dataset.to_list()
    results = _predict(pipe, records, f"Labelling {split}")
    _write_lines(
        folder / f"{split}_predictions.jsonl",
        (
            {key: record[key] for key in ("id", "doc_id", "senses")} | result
            for record, result in zip(records, results, strict=True)
        ),
    )
    if not gold.rows:
        logger.warning("No row of %s has a gold sense in the label set, so it has predictions and no scores.", split)
        return {}
    labels = [result["label"] for result in results]
    predicted, scores = gold.select(labels), gold.score(labels)
    pairs = outcomes(predicted, gold.labels)
    report: dict[str, Any] = {
        **{f"{split}_{name}": value for name, value in scores.items()},
        "intervals": intervals(predicted, gold.labels),
        "protocol": protocol(dataset, split, gold) | _balanced_splits(pipe.model.config, split, gold),
        "per_sense": per_sense(pairs),
    }
    (folder / f"{split}_senses.md").write_text(
        sense_table(report["per_sense"], scores["macro_f1"]) + "\n", encoding="utf-8"
    )
    draw_confusion(
        pairs, f"{split}: {len(pairs):,} rows, accuracy {scores['accuracy']:.3f}", folder / f"{split}_confusion.png"
    )
    return report


def _balanced_splits(config: Any, split: str, gold: Gold) -> dict[str, Any]:
    """For each one-versus-all score, the splits that had as many negative rows as positive ones."""
    trained = ["train"] * config.balanced_training
    return {"balanced_splits": {"f1": trained, "balanced_f1": [*trained, split]}} if gold.positive else {}


def sense_table(senses: Mapping[str, Mapping[str, float]], macro_f1: float) -> str:
    """The scores of each sense in percent, as the papers give them."""
    rows = [
        [sense, *(f"{100 * row[name]:.2f}" for name in ("precision", "recall", "f1")), row["gold"], row["predicted"]]
        for sense, row in senses.items()
    ]
    rows.append(["Macro-F1 over the gold senses", "", "", f"{100 * macro_f1:.2f}", "", ""])
    return markdown.table(["Sense", "Precision", "Recall", "F1", "Gold rows", "Predicted"], rows)


def _write_conll16_output(pipe: Any, request: Request, split: str, path: Path) -> dict[str, Any]:
    """Label a CoNLL split's relations of every type, as the official scorer demands. Returns its scores, if any."""
    if request.name != "conll16" or request.scheme != "given" or pipe.encoder.reads_connective:
        return {}
    if strays := [label for label in pipe.model.config.id2label.values() if label not in SENSES]:
        logger.warning(
            "Not writing %s: the model predicts %s, which CoNLL does not have. Train with --answer_set conll16-15.",
            path.name,
            strays[0],
        )
        return {}
    parts = [part for part in request.parts if part.split == split]
    relations = [relation for part in parts for _, relation in conll16.read_relations(part.path, request.options)]
    pairs = [{"arg1": relation["Arg1"]["RawText"], "arg2": relation["Arg2"]["RawText"]} for relation in relations]
    labels = [result["label"] for result in _predict(pipe, pairs, f"Labelling {path.name}")]
    _write_lines(path, map(conll16.system_relation, relations, labels))
    golds, types = ([relation[key] for relation in relations] for key in ("Sense", "Type"))
    return score_conll16(labels, golds, types) if any(golds) else {}
