"""The trainer's settings."""

import math
import os
from dataclasses import dataclass

import torch
from transformers import TrainingArguments

from hf_cpkd.corpora.arguments import flag
from hf_cpkd.evaluation.scoring import GOLD_RULES, SCORE_NAMES
from hf_cpkd.training.hardware import fastest_precision
from hf_cpkd.training.hints import HINT_STYLES
from hf_cpkd.training.losses import KL_DIRECTIONS
from hf_cpkd.training.targets import CONNECTIVE_RULES

_CHOICES = {
    "kl_direction": KL_DIRECTIONS,
    "hint_style": HINT_STYLES,
    "connective_rule": CONNECTIVE_RULES,
    "gold_rule": GOLD_RULES,
}
_FIXED = {"dataloader_drop_last": False, "batch_eval_metrics": False, "eval_do_concat_batches": True}
_INTERVALS = ("no", "steps", "epoch")
BEST_MODEL_METRICS = (*SCORE_NAMES, "loss")


@dataclass
class HardwareArguments(TrainingArguments):
    """`TrainingArguments` that choose the device and the precision from the machine."""

    bf16: bool | None = flag(None, "Train in bf16. By default, where the hardware makes it faster.")
    fp16: bool | None = flag(None, "Train in fp16. By default, on a GPU without bf16.")
    use_cpu: bool | None = flag(None, "Train on the CPU. By default, where there is no accelerator.")

    def __post_init__(self) -> None:
        self._choose_hardware()
        super().__post_init__()

    def _choose_hardware(self) -> None:
        if self.use_cpu is None:
            # Without use_cpu, accelerate would neither allow bf16 nor join several CPU processes.
            self.use_cpu = not torch.accelerator.is_available()
        launcher_chose = os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no"
        if self.bf16 is None and not self.fp16 and not launcher_chose:
            precision = fastest_precision(self.use_cpu)
            self.bf16, self.fp16 = precision == "bf16", precision == "fp16" and self.fp16 is None
        self.bf16, self.fp16 = bool(self.bf16), bool(self.fp16)


@dataclass
class DistillationArguments(HardwareArguments):
    """`TrainingArguments` with the settings of CP-KD, and with defaults that suit it."""

    alpha: float = flag(0.4, "The weight of the cross-entropy. The teacher's term has the rest.")
    temperature: float = flag(1.0, "Softens the teacher's and the student's distributions.")
    kl_direction: str = flag("teacher_student", "The paper's direction, or its code's.", choices=KL_DIRECTIONS)
    hint_ratio: float | None = flag(None, "The share of a teacher's rows with a hint. In a run, 0.1 (CoNLL: 0.4).")
    hint_style: str = flag("top", "Hint at the top-level sense, or at the full label.", choices=HINT_STYLES)
    connective_rule: str = flag(
        "sense",
        "Train on an annotated answer word if it is the gold sense's; always, as the paper does; or credit any word of "
        "any gold sense.",
        choices=CONNECTIVE_RULES,
    )
    gold_rule: str = flag("first", "Score against the first gold sense, or any of them.", choices=GOLD_RULES)
    balance_train: bool = flag(False, "Train on as many rows of each label as the rarest has, drawn by seed.")
    early_stopping_patience: int | None = flag(None, "Stop after this many evaluations without a better score.")

    learning_rate: float = flag(3e-5, "The peak learning rate. With --use_peft the default is 5e-4.")
    warmup_steps: float = flag(0.1, "Steps of warm-up or, below 1, their share of all steps.")
    label_smoothing_factor: float = flag(0.05, "Label smoothing of the cross-entropy.")
    per_device_train_batch_size: int = flag(16, "Rows in a training batch on each device.")
    per_device_eval_batch_size: int = flag(16, "Rows in an evaluation batch on each device.")
    train_sampling_strategy: str = flag(
        "group_by_length", "The order of the training rows.", choices=("group_by_length", "random", "sequential")
    )
    eval_strategy: str | None = flag(None, "When to validate. By default when saving.", choices=_INTERVALS)
    save_strategy: str | None = flag(None, "When to save. By default each epoch.", choices=(*_INTERVALS, "best"))
    save_steps: float | None = flag(None, "Steps between checkpoints. By default eval_steps, or 500.")
    save_total_limit: int | None = flag(1, "Checkpoints to keep. While training, the last and the best both stay.")
    load_best_model_at_end: bool | None = flag(None, "Keep the best validated model. By default, where one is saved.")
    metric_for_best_model: str | None = flag("accuracy", f"One of {', '.join(BEST_MODEL_METRICS)}.")
    restore_callback_states_from_checkpoint: bool = flag(True, "Resume callbacks too, such as early stopping.")
    logging_steps: float = flag(50, "Steps between log lines.")
    ddp_find_unused_parameters: bool | None = flag(False, "Needed only if a subclass leaves weights unused.")
    hub_strategy: str = flag("end", "The model is uploaded once, at the end.", choices=("end",))

    def __post_init__(self) -> None:
        self._check_values()
        self._align_saving_with_validation()
        super().__post_init__()

    def _check_values(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, but got {getattr(self, name)!r}.")
        for name in ("alpha", "hint_ratio", "label_smoothing_factor"):
            if not 0 <= (getattr(self, name) or 0) <= 1:
                raise ValueError(f"{name} must be from 0 to 1, but got {getattr(self, name)}.")
        for name in (
            "temperature",
            "num_train_epochs",
            "per_device_train_batch_size",
            "per_device_eval_batch_size",
            "gradient_accumulation_steps",
            "early_stopping_patience",
        ):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be above 0, but got {getattr(self, name)}.")
        if not 0 <= self.learning_rate < math.inf:
            raise ValueError(f"learning_rate must be 0 or more, but got {self.learning_rate}.")
        for name, needed in _FIXED.items():
            if getattr(self, name) != needed:
                raise ValueError(f"{name} must be {needed}: this trainer uses every row, and scores them together.")
        if self.hub_strategy != "end":
            raise ValueError("hub_strategy must be 'end'. The others would upload the teacher and the predictions too.")

    def _align_saving_with_validation(self) -> None:
        """The best model can be kept only if saving and validation coincide, so one that is unset follows the other."""
        given = self.eval_strategy or self.save_strategy or ("steps" if self.eval_steps or self.save_steps else "epoch")
        interval = "steps" if given == "steps" else "epoch"
        self.eval_strategy, self.save_strategy = self.eval_strategy or interval, self.save_strategy or interval
        self.save_steps = self.save_steps or self.eval_steps or 500
        if self.eval_strategy == "steps":
            self.eval_steps: float | None = self.eval_steps or self.save_steps
        if self.load_best_model_at_end is None:
            self.load_best_model_at_end = self.eval_strategy != "no" and self.save_strategy in (
                self.eval_strategy,
                "best",
            )
