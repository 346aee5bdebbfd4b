"""Stores the predictions of a sweep's finished runs, without their gold senses, for `benchmarks.systems`.

python -m benchmarks.stored_predictions SWEEP FOLDER
"""

import argparse
import json
import re
from collections.abc import Sequence
from pathlib import Path

from hf_cpkd.sweep.plan import read_sweep
from hf_cpkd.sweep.runner import DONE

PREDICTIONS = Path(__file__).with_name("predictions")


def folder_of(system: str) -> Path:
    return PREDICTIONS / re.sub(r"\W+", "-", system.casefold().replace("w/o", "without")).strip("-")


def read_runs(system: str, split: str, seeds: Sequence[str], ids: Sequence[str]) -> list[list[str]]:
    """For each seed, the label of each row."""
    paths = sorted(path for seed in seeds for path in folder_of(system).glob(f"seed-{seed}-{split}.jsonl"))
    runs = [{row["id"]: row["label"] for row in map(json.loads, path.read_bytes().splitlines())} for path in paths]
    if not runs or any(labels.keys() != set(ids) for labels in runs):
        raise SystemExit(f"{folder_of(system)} has no predictions for these rows. Check the split, seeds and types.")
    return [[labels[name] for name in ids] for labels in runs]


def keep(run: Path, system: Path) -> None:
    system.mkdir(parents=True, exist_ok=True)
    for path in run.glob("*_predictions.jsonl"):
        rows = map(json.loads, path.read_bytes().splitlines())
        kept = ({"id": row["id"], "label": row["label"], "score": round(row["score"], 4)} for row in rows)
        name = f"{run.name}-{path.name.replace('_predictions', '')}"
        (system / name).write_text("".join(json.dumps(row) + "\n" for row in kept), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", help="The sweep's file.")
    parser.add_argument("folder", type=Path, help="Its --output_dir.")
    flags = parser.parse_args()
    for row in read_sweep(flags.sweep):
        for cell in row.cells:
            if (flags.folder / cell.name / DONE).exists():
                keep(flags.folder / cell.name, folder_of(row.name))
                print(cell.name)


if __name__ == "__main__":
    main()
