"""The scores of a sweep's rows: folds pooled, voters combined, and the mean and spread taken over seeds."""

import json
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hf_cpkd.evaluation.scoring import Gold, outcomes, per_sense
from hf_cpkd.evaluation.voting import vote
from hf_cpkd.presets import LabelSet
from hf_cpkd.sweep.plan import SENSE_MEASURES, SPLITS, Row
from hf_cpkd.sweep.runner import DONE


class Summary(NamedTuple):
    """A score over seeds, in percent. One seed has no spread."""

    mean: float
    spread: float | None
    seeds: int


def summarise(row: Row, rows: Sequence[Row], folder: Path) -> dict[str, Summary]:
    """Each score of a row, over the seeds whose runs have all finished. A sense's is named like `Temporal f1`."""
    members = [other for other in rows if other.name in row.voters] or [row]
    by_score = defaultdict(list)
    for cells_by_member in zip(*(member.seeds for member in members), strict=True):
        runs = [[folder / cell.name for cell in cells] for cells in cells_by_member]
        if all((run / DONE).exists() for folds in runs for run in folds):
            for split in SPLITS:
                for name, value in _scores(runs, split).items():
                    by_score[name].append(100 * value)
    return {
        name: Summary(statistics.mean(values), statistics.stdev(values) if values[1:] else None, len(values))
        for name, values in by_score.items()
    }


def _scores(runs: Sequence[Sequence[Path]], split: str) -> dict[str, float]:
    """`runs` has each voter's folds. Folds are scored as one set of predictions, as Kishimoto et al. score them."""
    if not all((run / f"{split}_results.json").exists() for folds in runs for run in folds):
        return {}
    predictions = [
        [json.loads(line) for run in folds for line in (run / f"{split}_predictions.jsonl").read_bytes().splitlines()]
        for folds in runs
    ]
    protocols = [json.loads((folds[0] / f"{split}_results.json").read_bytes())["protocol"] for folds in runs]
    tasks = [(found["labels"], [row["id"] for row in rows]) for found, rows in zip(protocols, predictions, strict=True)]
    if any(task != tasks[0] for task in tasks):
        raise ValueError("The systems of a vote must score the same rows under the same label set.")
    label_set = LabelSet(protocols[0]["label_set"], protocols[0]["labels"])
    gold = Gold([row["senses"] for row in predictions[0]], label_set, protocols[0]["gold_rule"])
    labels = [vote(row) for row in zip(*predictions, strict=True)]
    scores = {f"{split}_{name}": value for name, value in gold.score(labels).items() if not name.startswith("level1_")}
    if split == "test":
        for sense, found in per_sense(outcomes(gold.select(labels), gold.labels)).items():
            scores |= {f"{sense} {name}": found[name] for name in SENSE_MEASURES if found["gold"]}
    return scores
