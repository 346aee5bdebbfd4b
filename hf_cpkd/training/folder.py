"""A run's output folder: starting in it, replacing what it holds, and resuming."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from hf_cpkd.evaluation.report import REPORT_FILES, write_json
from hf_cpkd.hub.upload import MODEL_FILES, code_files
from hf_cpkd.modeling.exported import is_export

MANIFEST, FINISHED = "run.json", "train_results.json"
TEACHER, CONNECTIVES, TEACHER_CONNECTIVES = "teacher", "connectives", "teacher-connectives"
_STAGES = (TEACHER, CONNECTIVES, TEACHER_CONNECTIVES)
_SPLITS = ("validation", "test", "gentle", "blind")
_WRITTEN = (
    *(MANIFEST, FINISHED, *_STAGES, "adapter", "checkpoint-*", "trainer_state.json", "output.json", *MODEL_FILES),
    "runs/*/events.out.tfevents.*",
    *(f"{split}_{name}" for split in _SPLITS for name in REPORT_FILES),
)


def _holds_a_run(folder: Path) -> bool:
    """Whether this package wrote the folder, through the command or through the trainer."""
    marks = {MANIFEST: b'"train data"', "config.json": b'"label_set_name"'}
    return any((folder / name).is_file() and mark in (folder / name).read_bytes() for name, mark in marks.items())


def files_to_replace(folder: Path, overwrite: bool, inputs: list[Path]) -> list[Path]:
    """What a new run has to remove from `folder`. It never removes its own `inputs`, nor a file that no run writes."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--output_dir {folder} is a file. Pass a folder.")
    held = sorted({path for pattern in (*_WRITTEN, *code_files()) for path in folder.glob(pattern)})
    needed = [path.resolve() for path in inputs]
    if folder / TEACHER in needed:
        held.remove(folder / TEACHER)
        needed.remove(folder / TEACHER)
    if is_export(folder):
        raise FileExistsError(f"{folder} holds an export. Pass another --output_dir.")
    if held and not _holds_a_run(folder):
        raise FileExistsError(
            f"{folder} holds no run, but has files that a run would replace, such as {held[0].name}. "
            "Move them, or pass another --output_dir."
        )
    if held and not overwrite:
        raise FileExistsError(
            f"{folder} already holds a run. "
            "Pass --overwrite to replace it, --resume_from_checkpoint to finish it, or another --output_dir."
        )
    for path in needed:
        if (path == folder and folder / "config.json" in held) or any(path.is_relative_to(old) for old in held):
            raise ValueError(f"--overwrite would delete {path}, which this run reads. Pass another --output_dir.")
    return held


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def start(folder: Path, replaced: list[Path], manifest: dict[str, Any]) -> None:
    for path in (path for path in replaced if path.name != MANIFEST):
        remove(path)
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / MANIFEST, manifest)


def digest(content: Any) -> str:
    """Stands for large content in a manifest."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


def changes_since(before: dict[str, Any], settings: dict[str, Any]) -> list[str]:
    """How `settings` differ from stored ones. A setting that only one side has came with another transformers."""
    now = json.loads(json.dumps(settings))
    changed = [name for name in now if before.get(name, now[name]) != now[name]]
    return [f"{name} was {before[name]!r:.60} and is now {now[name]!r:.60}" for name in changed]


def check_resumable(folder: Path, manifest: dict[str, Any], checkpoint: Path | None) -> None:
    """Refuse to resume a run with other data or settings than it began with."""
    if not (folder / MANIFEST).is_file():
        raise FileNotFoundError(f"{folder} holds no run to resume. Leave out --resume_from_checkpoint to start one.")
    stages = [folder, *(folder / name for name in _STAGES)]
    if checkpoint and not (checkpoint.parent in stages and _can_go_on_from(checkpoint)):
        raise ValueError(
            f"{checkpoint} is not a whole checkpoint of the run in {folder}. "
            "Pass --resume_from_checkpoint alone to go on from the last one."
        )
    changes = changes_since(json.loads((folder / MANIFEST).read_bytes()), manifest)
    if manifest["save_only_model"]:
        changes.append("save_only_model leaves no optimiser state to go on from")
    if changes:
        raise ValueError(
            f"Cannot resume the run in {folder}: {'; '.join(changes)}. Restore that or, to start anew, pass "
            "--overwrite in place of --resume_from_checkpoint."
        )


def _can_go_on_from(checkpoint: Path) -> bool:
    # Trainer writes its state last, so a checkpoint that was cut short has none that parses.
    try:
        state = json.loads((checkpoint / "trainer_state.json").read_bytes())
    except (OSError, ValueError):
        return False
    # Trainer forgets that it had stopped early, and would train on. From the best checkpoint it stops again.
    stopped = state["stateful_callbacks"]["TrainerControl"]["args"]["should_training_stop"]
    return not stopped or state["global_step"] >= state["max_steps"]


def last_checkpoint(stage: Path) -> Path | None:
    usable = filter(_can_go_on_from, stage.glob("checkpoint-[0-9]*"))
    return max(usable, key=lambda path: int(path.name.split("-")[1]), default=None)
