"""A whole run: check everything, train the teacher, distil the student, score it, and push it."""

import copy
import gc
import hashlib
import json
import logging
from pathlib import Path
from typing import Any

import datasets
from transformers import AutoTokenizer, PretrainedConfig, pipeline, set_seed

from hf_cpkd import corpora
from hf_cpkd.corpora.overlap import overlap_warnings
from hf_cpkd.evaluation.report import write_conll16_output, write_json, write_report
from hf_cpkd.hub.card import write_card
from hf_cpkd.hub.upload import Destination
from hf_cpkd.modeling.configuration import TASK
from hf_cpkd.modeling.models import RobertaForConnectivePrompt
from hf_cpkd.training import folder, lora, summary
from hf_cpkd.training.backbone import prompt_config
from hf_cpkd.training.hardware import release_freed_memory
from hf_cpkd.training.settings import Settings
from hf_cpkd.training.targets import Targets
from hf_cpkd.training.teacher import Teacher
from hf_cpkd.training.trainer import DistillationTrainer

logger = logging.getLogger(__name__)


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
        self.trains_teacher = self.args.alpha < 1 and not self.options.teacher_model_name_or_path
        self.teacher_backbone = self.options.teacher_backbone or self.options.model_name_or_path

    def execute(self) -> dict[str, float]:
        """Returns the student's scores; in every process but the first, none."""
        replaced = [] if self.resumes else folder.files_to_replace(self.folder, self.options.overwrite, self._inputs())
        destination = Destination.of(self.args) if self.args.push_to_hub else None
        with self.processes.local_main_process_first():
            data = self._load_data()
            manifest = self.settings.that_decide_the_result() | self._check_models(data) | _digests(data)
        if self.resumes:
            folder.check_resumable(self.folder, manifest, self.checkpoint)
        if destination and self.processes.is_main_process:
            destination.create()
        self.processes.wait_for_everyone()
        if not self.resumes and self.args.should_save:
            folder.start(self.folder, replaced, manifest)
        self.processes.wait_for_everyone()

        teacher = self.options.teacher_model_name_or_path if self.args.alpha < 1 else None
        if self.trains_teacher:
            teacher = str(self.folder / folder.TEACHER)
            hint_ratio = self.request.corpus.hint_ratio if self.args.hint_ratio is None else self.args.hint_ratio
            self._stage("teacher", self.teacher_backbone, Path(teacher), data, hint_ratio=hint_ratio)
        self._stage("student", self.options.model_name_or_path, self.folder, data, teacher=teacher)
        if not self.processes.is_main_process:
            return {}
        scores = self._score(data)
        logger.info("The student is in %s.", self.args.output_dir)
        if destination:
            logger.info("Pushed to %s", destination.push(self.folder).commit_url)
        return scores

    def _inputs(self) -> list[Path]:
        options = self.options
        sources = [options.model_name_or_path, options.teacher_model_name_or_path, options.teacher_backbone]
        return [Path(source) for source in sources if source and Path(source).exists()]

    def _load_data(self) -> dict[str, datasets.Dataset]:
        data = corpora.load(self.request)
        if "train" not in data:
            raise ValueError(f"The corpus has no train split, only {', '.join(data)}. Pass one with --train_file.")
        wanted = {"train": True, "validation": self.args.do_eval}
        kept = {}
        for split, rows in data.items():
            limit = self.options.max_train_samples if split == "train" else self.options.max_eval_samples
            if wanted.get(split, self.args.do_predict):
                kept[split] = rows.select(range(min(limit or len(rows), len(rows))))
        for warning in overlap_warnings(kept):
            logger.warning("%s", warning)
        if "validation" not in kept:
            logger.warning("With no validation split, the last epoch is kept, not the best.")
        return kept

    def _config(self, backbone: str) -> Any:
        options = self.options
        return prompt_config(
            backbone,
            options.answer_set or self.request.corpus.answer_set,
            options.template,
            label_set=options.label_set,
            sense_pooling=options.sense_pooling,
            max_seq_length=options.max_seq_length,
        )

    def _check_models(self, data: dict[str, datasets.Dataset]) -> dict[str, Any]:
        """Load each model once, since the student's fault should not show after the teacher has trained."""
        config = self._config(self.options.model_name_or_path)
        records = data["train"].to_list()
        Targets(config, records, self.args.connective_rule).trainable(records)
        if "validation" in data:
            DistillationTrainer.gold(data["validation"].to_list(), config, self.args).require_rows("validation")
        if teacher := self.options.teacher_model_name_or_path:
            if "answers" not in PretrainedConfig.get_config_dict(teacher)[0]:
                raise ValueError(
                    f"{teacher} is not an hf_cpkd checkpoint, so it is no trained teacher. Pass the `teacher` folder "
                    "of a run or, to train a teacher from a pretrained model, --teacher_backbone."
                )
            hints = Teacher(teacher, None, config).model.config.hints
            if hints and self.args.hint_ratio not in (None, hints["ratio"]):
                logger.warning("The teacher was trained with hint_ratio %s, and is read with that.", hints["ratio"])
        for backbone in {self.options.model_name_or_path, self.teacher_backbone}:
            RobertaForConnectivePrompt.from_pretrained(backbone, config=self._config(backbone))
        answers = [(answer["text"], answer["sense"]) for answer in config.answers]
        return {"answer_set": _digest(answers), "label_set": _digest(config.label_set)}

    def _stage(
        self,
        role: str,
        backbone: str,
        stage: Path,
        data: dict[str, datasets.Dataset],
        teacher: str | None = None,
        hint_ratio: float = 0.0,
    ) -> None:
        if (stage / folder.FINISHED).exists():
            logger.info("The %s has finished training already.", role)
            return
        chosen = self.checkpoint if self.checkpoint and self.checkpoint.parent == stage else None
        checkpoint = chosen or folder.last_checkpoint(stage)
        logger.info("Training the %s from %s.", role, checkpoint or backbone)
        args = copy.copy(self.args)
        args.output_dir, args.hint_ratio, args.push_to_hub = str(stage), hint_ratio, False
        set_seed(args.seed)
        model = RobertaForConnectivePrompt.from_pretrained(backbone, config=self._config(backbone))
        if self.options.use_peft:
            model = lora.add_lora(model, self.options.lora_r, self.options.lora_alpha, self.options.lora_dropout)
        trainer = DistillationTrainer(
            model,
            args,
            teacher_model=teacher,
            train_dataset=data["train"],
            eval_dataset=data.get("validation"),
            processing_class=AutoTokenizer.from_pretrained(backbone),
        )
        output = trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        trainer.save_model()
        trainer.save_state()
        if args.should_save:
            write_json(stage / folder.FINISHED, summary.describe(trainer) | output.metrics)
        self.processes.wait_for_everyone()
        # The trainer is in reference cycles, and its weights and optimiser must go before the next stage's come.
        accelerator = trainer.accelerator
        del trainer, model
        accelerator.free_memory()
        gc.collect()
        release_freed_memory()

    def _score(self, data: dict[str, datasets.Dataset]) -> dict[str, float]:
        """Score the saved student as its users will run it: through the pipeline, in fp32."""
        model = RobertaForConnectivePrompt.from_pretrained(self.folder).to(self.args.device)
        pipe = pipeline(TASK, model, tokenizer=AutoTokenizer.from_pretrained(self.folder), device=self.args.device)
        reports = []
        for split in (split for split in data if split != "train"):
            gold = DistillationTrainer.gold(data[split].to_list(), model.config, self.args)
            reports.append(write_report(pipe, data[split], split, gold, self.folder))
            output = self.folder / ("output.json" if split == "test" else f"{split}_output.json")
            write_conll16_output(pipe, self.request, split, output)
        training = json.loads((self.folder / folder.FINISHED).read_bytes())
        write_card(self.folder, model.config, training, list(filter(None, reports)))
        return {name: value for report in reports for name, value in report.items() if isinstance(value, float)}


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


def _digests(data: dict[str, datasets.Dataset]) -> dict[str, str]:
    return {
        f"{split} data": f"{len(data[split])} rows, digest {_digest(data[split].to_list())}"
        if split in data
        else "none"
        for split in ("train", "validation")
    }
