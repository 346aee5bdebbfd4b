"""Everything that `hf-cpkd pretrain` can be told."""

from dataclasses import dataclass

from hf_cpkd.corpora.arguments import flag
from hf_cpkd.training.arguments import HardwareArguments


@dataclass
class PretrainingArguments(HardwareArguments):
    """The defaults are those of Kishimoto et al. (2020) or, where they give none, BERT's for more pre-training."""

    train_file: list[str] | None = flag(None, "One or more files from `hf-cpkd mine`, compressed or not.")
    model_name_or_path: str = flag("google-bert/bert-base-uncased", "A BERT or RoBERTa model.", aliases=["--model"])
    objective: str = flag("ecp", "dt is the model's own pre-training; ecp adds the connective.", choices=("dt", "ecp"))
    max_seq_length: int = flag(512, "The most tokens in a pair. Longer arguments are shortened.")
    overwrite: bool = flag(False, "Replace the run that output_dir holds.")

    num_train_epochs: float = flag(1.0, "Passes over the pairs, unless max_steps is given.")
    learning_rate: float = flag(2e-5, "The peak learning rate.")
    warmup_steps: float = flag(0.1, "Steps of warm-up or, below 1, their share of all steps.")
    weight_decay: float = flag(0.01, "The weight decay of AdamW.")
    save_total_limit: int | None = flag(1, "Checkpoints to keep.")
    logging_steps: float = flag(50, "Steps between log lines.")
    ddp_find_unused_parameters: bool | None = flag(False, "Every weight is used.")

    def __post_init__(self) -> None:
        if not self.train_file or not self.output_dir:
            raise ValueError("Pass --train_file, the output of `hf-cpkd mine`, and --output_dir.")
        for name in ("num_train_epochs", "per_device_train_batch_size", "gradient_accumulation_steps"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0, but got {getattr(self, name)}.")
        if self.push_to_hub or self.eval_strategy != "no":
            raise ValueError("Pre-training neither evaluates nor pushes. Fine-tune its model with `hf-cpkd distill`.")
        super().__post_init__()
        self.remove_unused_columns = False
        self.accelerator_config.dispatch_batches = False  # That would join batches of different lengths.
