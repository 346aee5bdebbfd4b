"""Stores the predictions of a sweep's finished runs, without their gold senses, for `benchmarks.systems`.

python -m benchmarks.keep_predictions SWEEP FOLDER
"""

import argparse
import json
from pathlib import Path

from benchmarks.systems import folder_of
from hf_cpkd.sweep.plan import read_sweep
from hf_cpkd.sweep.runner import DONE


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
