"""The trainer."""

import copy
import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader
from transformers import EarlyStoppingCallback, IntervalStrategy

from hf_cpkd.corpora.record import Record
from hf_cpkd.evaluation.scoring import Gold, balanced_rows
from hf_cpkd.modeling.configuration import require_own_config
from hf_cpkd.presets import LabelSet
from hf_cpkd.training import losses, summary
from hf_cpkd.training.arguments import DistillationArguments
from hf_cpkd.training.backbone import add_markers
from hf_cpkd.training.calibration import fit_calibration
from hf_cpkd.training.data import (
    MODEL_INPUTS,
    Batch,
    Collator,
    Example,
    SortedExamples,
    StepSampler,
    as_records,
    pairs_of,
)
from hf_cpkd.training.hints import Hints
from hf_cpkd.training.publishing import PublishingTrainer
from hf_cpkd.training.steps import SteppingTrainer
from hf_cpkd.training.targets import Targets
from hf_cpkd.training.teacher import Teacher, averaged

logger = logging.getLogger(__name__)


class DistillationTrainer(PublishingTrainer, SteppingTrainer):
    """Trains a model of this package on records, with or without a teacher.

    Takes the arguments of `Trainer`, and:

    Args:
        teacher_model: A trained teacher, its folder or Hub id, or a list of them, whose probabilities are averaged.
            Without one this fits a baseline or, given `args.hint_ratio`, a teacher.
        unlabelled_dataset: More pairs to train on, from which the student learns what the teacher says.
        teacher_processing_class: The tokenizer of a teacher given as a model, if it is not the student's.
    """

    def __init__(
        self,
        model: Any = None,
        args: DistillationArguments | None = None,
        *,
        teacher_model: Any = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        unlabelled_dataset: Any = None,
        processing_class: Any = None,
        teacher_processing_class: Any = None,
        **kwargs: Any,
    ) -> None:
        args = copy.copy(args or DistillationArguments())
        if not isinstance(args, DistillationArguments):
            raise ValueError(f"args must be hf_cpkd.DistillationArguments, but is {type(args).__name__}.")
        if not isinstance(model, torch.nn.Module):
            raise ValueError("model must be a loaded model of hf_cpkd, not a name or a model_init.")
        config: Any = model.config
        require_own_config(config, "The model")
        self.encoder = config.prompt_encoder(processing_class)
        if getattr(config, "marker_token_ids", None):
            add_markers(processing_class := copy.deepcopy(processing_class))
        records = [] if train_dataset is None else as_records(train_dataset, "train_dataset")
        self.targets = Targets(config, records, args.connective_rule)
        self.train_records, self.left_out = ([], {}) if train_dataset is None else self.targets.trainable(records)
        if args.balance_train and self.train_records:
            kept = balanced_rows([self.targets.label(record) or "" for record in self.train_records], args.seed)
            self.left_out["surplus rows of a commoner label"] = len(self.train_records) - len(kept)
            self.train_records = [self.train_records[index] for index in kept]

        self.hints = Hints(args.hint_ratio or 0.0, args.seed, args.hint_style)
        self._teachers = [
            Teacher(teacher, teacher_processing_class or processing_class, config, self.hints)
            for teacher in (teacher_model if isinstance(teacher_model, list | tuple) else [teacher_model])
            if teacher is not None
        ]
        self.teacher_backbones = [teacher.model.config.backbone for teacher in self._teachers]
        self._teacher_credits = [credit for teacher in self._teachers for credit in teacher.model.config.credits]
        self.distils = bool(self._teachers)
        if self.distils:
            self.hints = self._teachers[0].hints
        self.unlabelled = [] if unlabelled_dataset is None else as_records(unlabelled_dataset, "unlabelled_dataset")
        if self.unlabelled and not (self.distils and args.alpha < 1):
            raise ValueError("unlabelled_dataset needs a teacher_model to label it, and an alpha below 1.")
        for record in self.unlabelled:
            record["senses"], record["connectives"] = [], []
        self._train_examples: list[Example] = []

        if eval_dataset is None:
            args.eval_strategy, args.load_best_model_at_end = IntervalStrategy.NO, False
        elif not isinstance(eval_dataset, dict):
            self.gold(as_records(eval_dataset, "eval_dataset"), config, args).require_rows("eval_dataset")
        args.label_names = ["labels"]
        kwargs.setdefault("data_collator", Collator(self.encoder))
        super().__init__(
            model,
            args,
            train_dataset=train_dataset,
            eval_dataset=eval_dataset,
            processing_class=processing_class,
            **kwargs,
        )
        if args.early_stopping_patience and args.eval_strategy != "no":
            self.add_callback(EarlyStoppingCallback(args.early_stopping_patience))

    def loss_terms(self, outputs: Any, batch: Batch) -> dict[str, torch.Tensor]:
        """The `loss` to minimise, a mean over the batch, and any other terms to log. Override it to change the loss.

        Args:
            outputs: The model's `logits` over senses and, if it has answers, `connective_logits` over them.
            batch: `labels` and `connective_labels`, the gold index in each (-100 where a row has none);
                `teacher_logits` over answers when training with a teacher; and under the connective rule `any`,
                `credited`, which marks the answers of every gold sense.
        """
        args, logits, targets = self.args, outputs.connective_logits, batch["connective_labels"]
        terms = {}
        if "credited" in batch:
            smoothing = args.label_smoothing_factor
            terms["loss"] = terms["ce_loss"] = losses.any_answer_loss(logits, batch["credited"], smoothing)
        elif logits is not None:
            terms["loss"] = terms["ce_loss"] = losses.cross_entropy(logits, targets, args.label_smoothing_factor)
        if "teacher_logits" in batch:
            # A row whose sense has no answer word is its own teacher, which makes its term and its gradient zero.
            is_wordless = (targets == losses.NO_TARGET) & (batch["labels"] != losses.NO_TARGET)
            taught = torch.where(is_wordless[:, None], logits, batch["teacher_logits"])
            terms["kd_loss"] = losses.distillation_loss(logits, taught, args.temperature, args.kl_direction)
            terms["loss"] = losses.cpkd_loss(terms["ce_loss"], terms["kd_loss"], args.alpha, args.temperature)
        if self.model.config.sense_head:
            terms["sense_loss"] = losses.cross_entropy(outputs.logits, batch["labels"], args.label_smoothing_factor)
            terms["loss"] = terms["sense_loss"] + terms.get("loss", 0)
        return terms if len(terms) > 2 else {"loss": terms["loss"]}  # A lone term is the loss itself.

    def run_batch(self, model: Any, batch: Batch) -> tuple[Any, dict[str, torch.Tensor]]:
        outputs = model(**{name: batch[name] for name in MODEL_INPUTS})
        return outputs, dict(self.loss_terms(outputs, batch))

    def train(self, *args: Any, **kwargs: Any) -> Any:
        logger.info(
            "Training on %s in %s, %d process(es): %d rows%s.",
            self.args.device,
            summary.precision(self.args),
            self.args.world_size,
            len(self.train_records),
            "".join(f"; left out {count}: {reason}" for reason, count in self.left_out.items()),
        )
        trained_labels = set(map(self.targets.label, self.train_records))
        if unseen := [label for label in self.model.config.label2id if label not in trained_labels]:
            logger.warning("No training row has the sense %s.", ", ".join(unseen))
        if not self.args.load_best_model_at_end:
            logger.info("The last epoch will be kept: keeping the best needs validation and saving at the same steps.")
        self.model.config.hints = dataclasses.asdict(Hints() if self.distils else self.hints)
        self.model.config.credits = list(dict.fromkeys(self.model.config.credits + self._teacher_credits))
        # Any calibration was fitted to the weights as they were.
        self.model.config.calibration_temperature, self.model.config.calibration_bias = 1.0, []
        self.model.config.balanced_training = self.args.balance_train
        output = super().train(*args, **kwargs)
        # accelerate leaves its autocast around `forward`, and prediction is to be in fp32.
        self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False)
        return output

    def calibrate(self, with_bias: bool = False) -> None:
        """Fit the model's temperature and, if asked, a bias for each sense, to `eval_dataset`."""
        if self.eval_dataset is None or isinstance(self.eval_dataset, dict):
            raise ValueError("Calibration needs one eval_dataset.")
        config = self.model.config
        config.calibration_temperature, config.calibration_bias = 1.0, []
        logits = self.predict(self.eval_dataset).predictions
        records = as_records(self.eval_dataset, "eval_dataset")
        labels = np.array([config.label2id.get(self.targets.label(record), losses.NO_TARGET) for record in records])
        config.calibration_temperature, config.calibration_bias = fit_calibration(logits, labels, with_bias)

    def get_train_dataloader(self) -> DataLoader:
        if not self.train_records:
            raise ValueError("Training needs a train_dataset.")
        self._train_examples = self._train_examples or self._encode_for_training()
        sampler = StepSampler(
            [len(example["input_ids"]) for example in self._train_examples],
            self.get_total_train_batch_size(self.args),
            self.args.train_sampling_strategy,
            self.args.seed if self.args.data_seed is None else self.args.data_seed,
            epoch=lambda: int(self.state.epoch or 0),
        )
        return self._loader(self._train_examples, self._train_batch_size, sampler)

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        dataset = self.eval_dataset[eval_dataset] if isinstance(eval_dataset, str) else eval_dataset
        return self.get_test_dataloader(self.eval_dataset if dataset is None else dataset)

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader:
        records = as_records(test_dataset, "the dataset to evaluate")
        return self._loader(SortedExamples(self._encode(records), records), self.args.eval_batch_size)

    def _encode_for_training(self) -> list[Example]:
        records = self.train_records + self.unlabelled
        labels = [self.targets.label(record) or "" for record in records]
        if not self.distils:
            return self._encode(records, list(map(self.hints.text, (record["id"] for record in records), labels)))
        logger.info("Reading the teacher's logits.")
        logits = averaged([teacher.read_logits(records, labels, self.accelerator) for teacher in self._teachers])
        self._teachers.clear()
        return [example | {"teacher_logits": row} for example, row in zip(self._encode(records), logits, strict=True)]

    def _encode(self, records: Sequence[Record], hints: Sequence[str] | None = None) -> list[Example]:
        rows = self.encoder.encode(pairs_of(records, self.encoder), hints)
        label_ids = self.model.config.label2id
        credits_any = self.args.connective_rule == "any" and self.model.config.answers
        return [
            {
                "input_ids": input_ids,
                "labels": label_ids.get(self.targets.label(record), losses.NO_TARGET),
                "connective_labels": losses.NO_TARGET if (answer := self.targets.answer(record)) is None else answer,
            }
            | ({"credited": self.targets.credited(record)} if credits_any else {})
            for record, input_ids in zip(records, rows, strict=True)
        ]

    def _loader(self, examples: Any, batch_size: int, sampler: StepSampler | None = None) -> DataLoader:
        loader = DataLoader(
            examples,
            batch_size,
            sampler=sampler,
            collate_fn=self.data_collator,
            num_workers=self.args.dataloader_num_workers,
            pin_memory=self.args.dataloader_pin_memory,
            generator=torch.Generator(),  # Or each pass would draw from the generator that dropout uses.
        )
        return self.accelerator.prepare(loader)

    @staticmethod
    def gold(records: Sequence[Record], config: Any, args: DistillationArguments) -> Gold:
        label_set = LabelSet(config.label_set_name, config.label_set)
        return Gold([record["senses"] for record in records], label_set, args.gold_rule)

    def evaluation_loop(
        self,
        dataloader: DataLoader,
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> Any:
        """Puts the outputs back in input order, and adds the scores."""
        examples, config = dataloader.dataset, self.model.config
        assert isinstance(examples, SortedExamples)
        compute_metrics = self.compute_metrics
        if compute_metrics:
            self.compute_metrics = lambda found: compute_metrics(examples.prediction_in_input_order(found))
        try:
            output = super().evaluation_loop(dataloader, description, False, ignore_keys, metric_key_prefix)
        finally:
            self.compute_metrics = compute_metrics
        predictions, label_ids = map(examples.in_input_order, (output.predictions, output.label_ids))
        logits = predictions[0] if isinstance(predictions, tuple) else predictions
        gold = self.gold(examples.records, config, self.args)
        # `preprocess_logits_for_metrics` may have taken the argmax already.
        best = logits if np.ndim(logits) == 1 else logits.argmax(-1)
        scores = gold.score([config.id2label[index] for index in best.tolist()]) if gold.rows else {}
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in scores.items()} | output.metrics
        return output._replace(predictions=predictions, label_ids=label_ids, metrics=metrics)
