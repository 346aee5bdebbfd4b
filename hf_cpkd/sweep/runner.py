"""Runs the cells of a sweep, training each distinct teacher and pre-trained model once."""

import dataclasses
import json
import logging
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hf_cpkd import presets
from hf_cpkd.corpora import files
from hf_cpkd.evaluation.report import write_json
from hf_cpkd.mining.passages import text_files
from hf_cpkd.pretraining.run import pretrain
from hf_cpkd.pretraining.settings import PretrainingArguments
from hf_cpkd.sweep.plan import Cell
from hf_cpkd.training import folder as run_folder
from hf_cpkd.training.run import Run
from hf_cpkd.training.settings import Settings, deciding_the_result

logger = logging.getLogger(__name__)

DONE = "cell.json"
_STUDENT_ONLY = (
    "alpha",
    "temperature",
    "kl_direction",
    "do_predict",
    "model_name_or_path",
    "num_layers",
    "unlabelled_pairs",
    "the text for unlabelled_pairs",
    "calibration",
)
_READ_THE_TEXT = ("explicit_pairs", "unlabelled_pairs")
# These are compared by content, so that a moved file is the same and an edited one is not.
_PATHS = ("data_dir", "train_file", "validation_file", "test_file")
_ALSO_FOR_PRETRAINING = ("use_cpu", "bf16", "fp16", "disable_tqdm")
_WEIGHTS = ("model*.safetensors", "checkpoint-*", "adapter", run_folder.CONNECTIVES, run_folder.TEACHER_CONNECTIVES)


class Job(NamedTuple):
    """A cell, with the folders of what it shares with other cells."""

    cell: Cell
    pretrained: Path | None
    teacher: Path | None


@dataclasses.dataclass
class Runner:
    """`parse` and `parse_pretraining` turn the arguments of the two commands into their settings."""

    parse: Callable[[Sequence[str]], Settings]
    parse_pretraining: Callable[[Sequence[str]], PretrainingArguments]
    folder: Path
    keep_weights: bool
    # Where pre-trained models go if they are to outlast the sweep.
    pretrained_folder: Path | None = None
    _digests: dict[tuple[Any, ...], str] = dataclasses.field(default_factory=dict)

    def plan(self, cells: Sequence[Cell]) -> list[Job]:
        """Check every cell, and return those that have no results."""
        jobs = []
        for cell in cells:
            try:
                settings = self.parse(cell.argv)
                identity = self._identity(cell, settings)
            except ValueError as error:
                raise ValueError(f"In the cell {cell.name}: {error}") from None
            if settings.training.world_size > 1 or settings.training.push_to_hub:
                raise ValueError("A sweep runs in one process and pushes nothing. Use `hf-cpkd distill` for that.")
            if (done := self.folder / cell.name / DONE).exists():
                if changes := run_folder.changes_since(json.loads(done.read_bytes()), identity):
                    raise ValueError(
                        f"{done.parent} was run with other settings: {changes[0]}. Pass another --output_dir."
                    )
                continue
            pretrained = (self.pretrained_folder or self.folder / "pretrained") / identity["pretraining"]
            of_teacher = {name: value for name, value in identity.items() if name not in _STUDENT_ONLY}
            of_teacher["teacher_backbone"] = settings.run.teacher_backbone or settings.run.model_name_or_path
            trains_teacher = settings.has_teacher and not settings.run.teacher_model_name_or_path
            teacher = self.folder / "teachers" / run_folder.digest(of_teacher) if trains_teacher else None
            jobs.append(Job(cell, pretrained if cell.pretrain else None, teacher))
        # Cells that share a model go together, so that only one such model is on disk at a time.
        return sorted(jobs, key=lambda job: (str(job.pretrained), str(job.teacher)))

    def _identity(self, cell: Cell, settings: Settings) -> dict[str, Any]:
        run, corpus = settings.run, dataclasses.asdict(settings.corpus)
        sources = (corpus["dataset_name"], *(corpus.pop(name) for name in _PATHS))
        content = {
            "do_predict": settings.training.do_predict,
            "answer_set": run.answer_set and run_folder.digest(presets.load_answer_set(run.answer_set)),
            "label_set": run.label_set and run_folder.digest(presets.load_label_set(run.label_set).labels),
            "the corpus's digest": self._files_digest(sources, lambda: settings.corpus.request().paths),
            "pretraining": "none",
        }
        if text := run.text_dir:
            digest = self._files_digest((text,), lambda: text_files(Path(text))[1])
            content |= {f"the text for {name}": digest for name in _READ_THE_TEXT if getattr(run, name)}
        if cell.pretrain:
            args = self._pretraining(cell, settings, self.folder)
            names = tuple(args.train_file or ())
            pairs = self._files_digest(names, lambda: map(Path, names))
            recipe = deciding_the_result(args.to_dict()) | {"train_file": pairs}
            content["pretraining"] = f"{args.objective}-{run_folder.digest(recipe)}"
        return settings.that_decide_the_result() | corpus | content

    def _files_digest(self, sources: tuple[Any, ...], paths: Callable[[], Iterable[Path]]) -> str:
        """Files are read once, however many cells name them."""
        if sources not in self._digests:
            self._digests[sources] = files.digest(paths())
        return self._digests[sources]

    def _pretraining(self, cell: Cell, settings: Settings, folder: Path, *flags: str) -> PretrainingArguments:
        """It starts from the cell's model, on the cell's hardware."""
        hardware = [f"--{name}={getattr(settings.training, name)}" for name in _ALSO_FOR_PRETRAINING]
        start = f"--model={settings.run.model_name_or_path}"
        return self.parse_pretraining([start, *hardware, *(cell.pretrain or ()), f"--output_dir={folder}", *flags])

    def run(self, jobs: Sequence[Job]) -> dict[str, str]:
        """Returns the error of each cell that failed."""
        failures, still_needed = {}, set[Path | None]()
        for index, job in enumerate(jobs, 1):
            logger.info("Cell %d of %d: %s", index, len(jobs), job.cell.name)
            shared = {job.teacher, None if self.pretrained_folder else job.pretrained}
            try:
                self._run_cell(*job)
            except Exception as error:  # One cell's fault must not cost the days of the others.
                failures[job.cell.name] = f"{type(error).__name__}: {error}"
                still_needed |= shared
                logger.warning("The cell failed, and the sweep goes on. %s", failures[job.cell.name])
            used_next = {path for later in jobs[index : index + 1] for path in (later.pretrained, later.teacher)}
            for path in shared - still_needed - used_next:
                if path and not self.keep_weights:
                    shutil.rmtree(path)
        return failures

    def _run_cell(self, cell: Cell, pretrained: Path | None, teacher: Path | None) -> None:
        folder = self.folder / cell.name
        settings = self.parse([*cell.argv, f"--output_dir={folder}", "--overwrite"])
        identity = self._identity(cell, settings)
        if pretrained:
            if not (pretrained / run_folder.FINISHED).exists():
                resume = f"--resume_from_checkpoint={str((pretrained / run_folder.MANIFEST).exists()).lower()}"
                pretrain(self._pretraining(cell, settings, pretrained, resume))
            settings.run.model_name_or_path = str(pretrained)
        if teacher and teacher.exists():
            settings.run.teacher_model_name_or_path, settings.run.teacher_backbone = [str(teacher)], None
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
