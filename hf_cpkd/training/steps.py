"""The training step that fine-tuning and pre-training share."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from transformers import Trainer

from hf_cpkd.training.data import Batch, split_by_tokens
from hf_cpkd.training.hardware import release_freed_memory

# The few batches of long rows set a run's peak memory, and a CPU gains no speed from more tokens at once.
CPU_TOKENS_AT_ONCE = 1536
_STEPS_BETWEEN_RELEASES = 5


@contextmanager
def missing_packages_explained() -> Iterator[None]:
    """These are the errors with which transformers asks for an optional package."""
    try:
        yield
    except (ImportError, RuntimeError) as error:
        raise ValueError(f"Cannot set up training: {error}") from error


class SteppingTrainer(Trainer):
    """Logs the terms of a loss apart, stops when it is not finite, and bounds memory on a CPU."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._share_of_batch = 1.0
        self._logged_terms: dict[str, Any] = defaultdict(float)
        self._logged_batches = 0

    def run_batch(self, model: Any, batch: Batch) -> tuple[Any, dict[str, torch.Tensor]]:
        """The model's outputs, and the `loss` with any other terms to log."""
        raise NotImplementedError

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs, terms = self.run_batch(model, inputs)
        loss = terms.pop("loss")
        if not torch.isfinite(loss):
            raise FloatingPointError(
                f"The loss is {loss.item()} at step {self.state.global_step}, so training has stopped. "
                "Lower the learning rate, or train in fp32 (--bf16 false --fp16 false)."
            )
        if model.training:
            loss = loss * self._share_of_batch
            for name, value in terms.items():
                self._logged_terms[name] += value.detach() * self._share_of_batch
        return (loss, outputs) if return_outputs else loss

    def training_step(self, model: Any, inputs: Batch, num_items_in_batch: Any = None) -> torch.Tensor:
        """On a CPU, a batch of long rows is run in pieces, whose gradients add up to the batch's."""
        pieces = split_by_tokens(inputs, CPU_TOKENS_AT_ONCE) if self.args.device.type == "cpu" else [inputs]
        if self.state.global_step % _STEPS_BETWEEN_RELEASES == 0:
            release_freed_memory()
        shares = []
        for piece in pieces:
            self._share_of_batch = len(piece["input_ids"]) / len(inputs["input_ids"])
            with nullcontext() if piece is pieces[-1] else self.accelerator.no_sync(model):
                shares.append(super().training_step(model, piece, num_items_in_batch))
        self._share_of_batch = 1.0
        self._logged_batches += 1
        return torch.stack(shares).sum()

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            for name, total in self._logged_terms.items():
                logs[name] = self.accelerator.reduce(total / self._logged_batches, "mean").item()
        if "loss" in logs or "train_loss" in logs:
            self._logged_terms.clear()
            self._logged_batches = 0
        super().log(logs, start_time)
