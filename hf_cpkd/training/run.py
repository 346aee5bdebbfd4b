"""A whole run: check everything, train the teacher, distil the student, score it, and push it."""

import copy
import gc
import json
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import datasets
from transformers import AutoConfig, AutoTokenizer, PretrainedConfig, pipeline, set_seed

from hf_cpkd import corpora, presets
from hf_cpkd.corpora import files
from hf_cpkd.corpora.overlap import overlap_warnings
from hf_cpkd.corpora.record import Record
from hf_cpkd.evaluation.report import check_connectives, write_json, write_reports
from hf_cpkd.hub.card import write_card
from hf_cpkd.hub.upload import Destination
from hf_cpkd.modeling.checkpoint import is_adapter
from hf_cpkd.modeling.configuration import TASK
from hf_cpkd.modeling.models import load_model, model_class
from hf_cpkd.training import extra_pairs, folder, lora, summary
from hf_cpkd.training.backbone import classifier_config, prompt_config
from hf_cpkd.training.hardware import release_freed_memory
from hf_cpkd.training.settings import Settings
from hf_cpkd.training.steps import missing_packages_explained
from hf_cpkd.training.targets import annotated_connectives
from hf_cpkd.training.trainer import DistillationTrainer

logger = logging.getLogger(__name__)

_FIRST_ROLE = "model of connectives"


class Stage(NamedTuple):
    role: str
    backbone: str
    folder: Path
    hint_ratio: float = 0.0
    teachers: Sequence[str] = ()
    num_layers: int | None = None
    # The folder of the stage that this one goes on from.
    start: Path | None = None


class Run:
    """Whatever can be checked is checked before the output folder is touched or any training starts."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.options, self.args = settings, settings.run, settings.training
        self.request = settings.corpus.request()
        self.folder = Path(self.args.output_dir).resolve()
        self.processes = self.args.distributed_state
        self.resumes = self.args.resume_from_checkpoint not in (None, "false", "False")
        named = self.resumes and self.args.resume_from_checkpoint not in ("true", "True")
        checkpoint = Path(self.args.resume_from_checkpoint).resolve() if named else None
        self.checkpoint = None if checkpoint == self.folder else checkpoint
        self.answer_set = self.options.answer_set or self.request.corpus.answer_set
        self.explicit: list[Record] = []
        self.unlabelled: list[Record] = []
        self.rows_of_other_documents = 0

    def execute(self) -> dict[str, float]:
        """Returns the student's scores; in every process but the first, none."""
        replaced = [] if self.resumes else folder.files_to_replace(self.folder, self.options.overwrite, self._inputs())
        destination = Destination.of(self.args) if self.args.push_to_hub else None
        with self.processes.local_main_process_first():
            data = self._load_data()
            if self.options.explicit_pairs:
                self.explicit = extra_pairs.explicit_pairs(self.options, self.request, self.answer_set)
        if self.options.unlabelled_pairs:
            self.unlabelled = extra_pairs.unlabelled_pairs(self.options)
        elif self.options.text_dir and not self.explicit:
            logger.warning("--text_dir is not read without --explicit_pairs or --unlabelled_pairs.")
        manifest = self.settings.that_decide_the_result() | self._rehearse(data) | _digests(data)
        if self.resumes:
            folder.check_resumable(self.folder, manifest, self.checkpoint)
        if destination and self.processes.is_main_process:
            destination.create()
        self.processes.wait_for_everyone()
        if not self.resumes and self.args.should_save:
            folder.start(self.folder, replaced, manifest)
        self.processes.wait_for_everyone()

        for stage in self._stages():
            _free_memory()
            self._train(stage, data)
        _free_memory()
        if not self.processes.is_main_process:
            return {}
        scores = self._score(data)
        logger.info("The student is in %s.", self.args.output_dir)
        if destination:
            logger.info("Pushed to %s", destination.push(self.folder).commit_url)
        return scores

    def _inputs(self) -> list[Path]:
        options = self.options
        sources = [options.model_name_or_path, *(options.teacher_model_name_or_path or ()), options.teacher_backbone]
        return [Path(source) for source in sources if source and Path(source).exists()]

    def _load_data(self) -> dict[str, datasets.Dataset]:
        data = corpora.load(self.request)
        if "train" not in data:
            raise ValueError(f"The corpus has no train split, only {', '.join(data)}. Pass one with --train_file.")
        for pattern in self.options.train_documents or ():
            if not len(extra_pairs.of_documents(data["train"], [pattern])):
                example = data["train"][0]["doc_id"]
                raise ValueError(f"--train_documents {pattern} matches no training document. One is named {example!r}.")
        chosen = extra_pairs.of_documents(data["train"], self.options.train_documents)
        self.rows_of_other_documents, data["train"] = len(data["train"]) - len(chosen), chosen
        wanted = {"train": True, "validation": self.args.do_eval}
        kept = {}
        for split, rows in data.items():
            limit = self.options.max_train_samples if split == "train" else self.options.max_eval_samples
            if wanted.get(split, self.args.do_predict):
                kept[split] = rows.select(range(min(limit or len(rows), len(rows))))
        if self.options.calibration != "none" and "validation" not in kept:
            raise ValueError("--calibration needs the validation split, and this run has none.")
        for warning in overlap_warnings(kept):
            logger.warning("%s", warning)
        if left_out := corpora.provenance(data["train"])["left_out"].get("train"):
            logger.info("Left out of train on loading: %s.", ", ".join(f"{why} ({n})" for why, n in left_out.items()))
        return kept

    def _stages(self) -> list[Stage]:
        options = self.options
        student = Stage("student", options.model_name_or_path, self.folder, num_layers=options.num_layers)
        if options.explicit_pairs:
            student = student._replace(start=self.folder / folder.CONNECTIVES)
        if not self.settings.has_teacher:
            return _with_starts(student)
        if options.teacher_model_name_or_path:
            return _with_starts(student._replace(teachers=options.teacher_model_name_or_path))
        hint_ratio = self.request.corpus.hint_ratio if self.args.hint_ratio is None else self.args.hint_ratio
        teacher = Stage(
            "teacher", options.teacher_backbone or student.backbone, self.folder / folder.TEACHER, hint_ratio
        )
        if student.start:
            is_alike = teacher.backbone == student.backbone and not student.num_layers
            teacher = teacher._replace(start=student.start if is_alike else self.folder / folder.TEACHER_CONNECTIVES)
        return _with_starts(teacher, student._replace(teachers=(str(teacher.folder),)))

    def _config(self, stage: Stage, train: datasets.Dataset) -> Any:
        options, answer_set = self.options, self.answer_set
        shared = {name: getattr(options, name) for name in ("template", "max_seq_length", "normalization")}
        if stage.num_layers:
            if stage.num_layers > (depth := AutoConfig.from_pretrained(stage.backbone).num_hidden_layers):
                raise ValueError(f"--num_layers is {stage.num_layers}, but {stage.backbone} has only {depth}.")
            shared["num_hidden_layers"] = stage.num_layers
        if not options.is_classifier:
            return prompt_config(
                stage.backbone,
                answer_set,
                label_set=options.label_set,
                sense_pooling=options.sense_pooling,
                connective_head=options.teacher_head if stage.role == "teacher" else "mask",
                sense_head=options.sense_head,
                **shared,
            )
        scored = presets.load_label_set(options.label_set or presets.usual_label_set(answer_set))
        connectives = annotated_connectives(train.to_list(), scored.labels) if options.icp else {}
        if options.icp and len(connectives) < 2:
            raise ValueError("--icp needs training rows with annotated connectives (--connective_column for a table).")
        return classifier_config(stage.backbone, scored, connectives=connectives, **shared)

    def _model(self, stage: Stage, config: Any) -> Any:
        options, kind = self.options, model_class(config.model_type)
        if not options.use_peft:
            return kind.from_pretrained(stage.start or stage.backbone, config=config)
        if is_adapter(source := stage.start / "adapter" if stage.start else stage.backbone):
            return lora.resume_lora(kind, source, config)
        model = kind.from_pretrained(source, config=config)
        return lora.add_lora(model, options.lora_r, options.lora_alpha, options.lora_dropout)

    def _trainer(self, stage: Stage, data: dict[str, datasets.Dataset]) -> DistillationTrainer:
        args = copy.copy(self.args)
        args.output_dir, args.hint_ratio, args.push_to_hub = str(stage.folder), stage.hint_ratio, False
        config = self._config(stage, data["train"])
        train = data["train"]
        if stage.role == _FIRST_ROLE:
            train, args.connective_rule, args.balance_train = self.explicit, "sense", False
            args.num_train_epochs, args.max_steps = 1, -1
        set_seed(args.seed)
        return DistillationTrainer(
            self._model(stage, config),
            args,
            teacher_model=stage.teachers,
            train_dataset=train,
            unlabelled_dataset=self.unlabelled if stage.teachers else None,
            eval_dataset=data.get("validation"),
            processing_class=AutoTokenizer.from_pretrained(stage.backbone),
        )

    def _rehearse(self, data: dict[str, datasets.Dataset]) -> dict[str, Any]:
        """Set up every stage without training it, so that its faults show now. Returns what a resume must match."""
        given = self.options.teacher_model_name_or_path or []
        for source in given:
            if "answers" not in PretrainedConfig.get_config_dict(source)[0]:
                raise ValueError(
                    f"{source} is not an hf_cpkd checkpoint, so it is no trained teacher. Pass the `teacher` folder "
                    "of a run or, to train a teacher from a pretrained model, --teacher_backbone."
                )
        for stage in self._stages():
            with tempfile.TemporaryDirectory() as scratch, missing_packages_explained():
                untrained = stage._replace(folder=Path(scratch), teachers=given and stage.teachers, start=None)
                trainer = self._trainer(untrained, data)
                trainer.create_optimizer_and_scheduler(num_training_steps=1000)
            if stage.hint_ratio:
                trainer.get_train_dataloader()  # Refuses a hint that does not fit.
        if given and self.args.hint_ratio not in (None, trainer.hints.ratio):
            logger.warning("The teacher was trained with hint_ratio %s, and is read with that.", trainer.hints.ratio)
        for rows in data.values():
            check_connectives(trainer.encoder, rows)
        config = trainer.model.config
        weights = [file for source in given for file in sorted(Path(source).glob("*model*"))]
        return {
            "extra pairs": folder.digest([record["id"] for record in self.explicit + self.unlabelled]),
            "answer_set": folder.digest([(answer["text"], answer["sense"]) for answer in config.answers]),
            "label_set": folder.digest(config.label_set),
            "teacher weights": files.digest(weights) if given else None,
        }

    def _train(self, stage: Stage, data: dict[str, datasets.Dataset]) -> None:
        if (stage.folder / folder.FINISHED).exists():
            logger.info("The %s has finished training already.", stage.role)
            return
        chosen = self.checkpoint if self.checkpoint and self.checkpoint.parent == stage.folder else None
        checkpoint = chosen or folder.last_checkpoint(stage.folder)
        logger.info("Training the %s from %s.", stage.role, checkpoint or stage.backbone)
        trainer = self._trainer(stage, data)
        output = trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        if stage.role == "student" and self.options.calibration != "none":
            trainer.calibrate(with_bias=self.options.calibration == "bias")
        trainer.save_model()
        trainer.save_state()
        if self.args.should_save:
            facts = summary.describe(trainer)
            if stage.start:
                facts["settings"]["explicit_pairs"] = len(self.explicit)
            if self.options.train_documents:
                facts["settings"]["train_documents"] = " ".join(self.options.train_documents)
            if self.rows_of_other_documents and stage.role != _FIRST_ROLE:
                facts["left_out"]["outside the chosen documents"] = self.rows_of_other_documents
            write_json(stage.folder / folder.FINISHED, facts | output.metrics)
        self.processes.wait_for_everyone()
        trainer.accelerator.free_memory()

    def _score(self, data: dict[str, datasets.Dataset]) -> dict[str, float]:
        """Score the saved student as `hf-cpkd evaluate` does: through the pipeline, in fp32."""
        model = load_model(self.folder).to(self.args.device)
        tokenizer = AutoTokenizer.from_pretrained(self.folder)
        pipe = pipeline(TASK, model, tokenizer=tokenizer, device=self.args.device, autocast=False)
        splits = {
            split: (rows, DistillationTrainer.gold(rows.to_list(), model.config, self.args))
            for split, rows in data.items()
            if split != "train"
        }
        reports = write_reports(pipe, self.request, splits, self.folder)
        write_card(self.folder, model.config, json.loads((self.folder / folder.FINISHED).read_bytes()), reports)
        return {name: value for report in reports for name, value in report.items() if isinstance(value, float)}


def _with_starts(*stages: Stage) -> list[Stage]:
    """The stages, after those that they start from."""
    starts = [Stage(_FIRST_ROLE, s.backbone, s.start, num_layers=s.num_layers) for s in stages if s.start]
    return [*dict.fromkeys(starts), *stages]


def _free_memory() -> None:
    """A trainer is in reference cycles, and its weights and optimiser must go before the next one's come."""
    gc.collect()
    release_freed_memory()


def _digests(data: dict[str, datasets.Dataset]) -> dict[str, str]:
    return {
        f"{split} data": f"{len(data[split])} rows, digest {folder.digest(data[split].to_list())}"
        if split in data
        else "none"
        for split in ("train", "validation")
    }
