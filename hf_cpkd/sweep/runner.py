"""Runs the cells of a sweep, training each distinct teacher once."""

import dataclasses
import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hf_cpkd.evaluation.report import write_json
from hf_cpkd.sweep.plan import Cell
from hf_cpkd.training import folder as run_folder
from hf_cpkd.training.run import Run
from hf_cpkd.training.settings import Settings

logger = logging.getLogger(__name__)

DONE = "cell.json"
_STUDENT_ONLY = ("alpha", "temperature", "kl_direction")
_WEIGHTS = ("model*.safetensors", "checkpoint-*", "adapter")


class Runner:
    """`parse` turns a cell's arguments into settings. Every cell is checked on construction."""

    def __init__(
        self, cells: Sequence[Cell], parse: Callable[[Sequence[str]], Settings], folder: Path, keep_weights: bool
    ) -> None:
        self.parse, self.folder, self.keep_weights = parse, folder, keep_weights
        self.pending: list[tuple[Cell, Path | None]] = []
        for cell in cells:
            try:
                settings = parse(cell.argv)
            except ValueError as error:
                raise ValueError(f"In the cell {cell.name}: {error}") from None
            if settings.training.world_size > 1 or settings.training.push_to_hub:
                raise ValueError("A sweep runs in one process and pushes nothing. Use `hf-cpkd distill` for that.")
            if (done := folder / cell.name / DONE).exists():
                if changes := run_folder.changes_since(json.loads(done.read_bytes()), _identity(settings)):
                    raise ValueError(
                        f"{done.parent} was run with other settings: {changes[0]}. Pass another --output_dir."
                    )
            else:
                self.pending.append((cell, self._shared_teacher(settings)))

    def _shared_teacher(self, settings: Settings) -> Path | None:
        if settings.training.alpha == 1 or settings.run.teacher_model_name_or_path:
            return None
        deciding = {name: value for name, value in _identity(settings).items() if name not in _STUDENT_ONLY}
        return self.folder / "teachers" / hashlib.sha256(json.dumps(deciding).encode()).hexdigest()[:12]

    def run(self) -> dict[str, str]:
        """Returns the error of each cell that failed."""
        failures, still_needed = {}, set()
        # Cells with one teacher go together, so that only one teacher is on disk at a time.
        ordered = sorted(self.pending, key=lambda pending: str(pending[1]))
        for index, (cell, teacher) in enumerate(ordered, 1):
            logger.info("Cell %d of %d: %s", index, len(ordered), cell.name)
            try:
                self._run_cell(cell, teacher)
            except Exception as error:  # One cell's fault must not cost the days of the others.
                failures[cell.name] = f"{type(error).__name__}: {error}"
                still_needed.add(teacher)
                logger.warning("The cell failed, and the sweep goes on. %s", failures[cell.name])
            was_last_user = index == len(ordered) or ordered[index][1] != teacher
            if teacher and was_last_user and teacher not in still_needed and not self.keep_weights:
                shutil.rmtree(teacher)
        return failures

    def _run_cell(self, cell: Cell, teacher: Path | None) -> None:
        folder = self.folder / cell.name
        settings = self.parse([*cell.argv, f"--output_dir={folder}", "--overwrite"])
        identity = _identity(settings)
        if teacher and teacher.exists():
            settings.run.teacher_model_name_or_path, settings.run.teacher_backbone = str(teacher), None
        trained = folder / run_folder.TEACHER
        shutil.rmtree(trained, ignore_errors=True)  # One left by a killed sweep may stem from other settings.
        try:
            Run(settings).execute()
        finally:
            if teacher and (trained / run_folder.FINISHED).exists():
                teacher.parent.mkdir(exist_ok=True)
                trained.rename(teacher)
        for path in [path for pattern in _WEIGHTS for path in folder.glob(pattern) if not self.keep_weights]:
            run_folder.remove(path)
        write_json(folder / DONE, identity)


def _identity(settings: Settings) -> dict[str, Any]:
    named = {name: getattr(settings.run, name) for name in ("answer_set", "label_set")}
    return settings.that_decide_the_result() | dataclasses.asdict(settings.corpus) | named
