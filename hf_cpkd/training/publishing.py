"""How the trainer saves a finished model and pushes it."""

from pathlib import Path
from typing import Any

from peft import PeftModel
from transformers import Trainer
from transformers.trainer import TRAINING_ARGS_NAME

from hf_cpkd.hub import card, upload
from hf_cpkd.training import lora, summary


class PublishingTrainer(Trainer):
    """The part of `DistillationTrainer` that replaces Trainer's card, and its upload of the whole output folder."""

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """Save the model with its tokenizer, code and card. LoRA is merged in, and also saved in `adapter/`."""
        if _internal_call:  # A checkpoint, to resume from.
            return super().save_model(output_dir, _internal_call=True)
        folder = Path(output_dir or self.args.output_dir)
        self._save_finished(folder)
        if self.args.push_to_hub and self.is_world_process_zero():
            self._upload(folder)

    def _save_finished(self, folder: Path, **card_metadata: Any) -> None:
        has_adapter = isinstance(self.model, PeftModel)
        saved = folder / "adapter" if has_adapter else folder
        super().save_model(str(saved), _internal_call=True)
        if not self.args.should_save:
            return
        (saved / TRAINING_ARGS_NAME).unlink(missing_ok=True)  # A pickle, and it can hold the Hub token.
        if has_adapter:
            lora.complete_adapter(self.model, saved)
            lora.merged(self.model).save_pretrained(folder)
            self.processing_class.save_pretrained(folder)
        self.create_model_card(folder, **card_metadata)

    def create_model_card(self, folder: Path | None = None, **metadata: Any) -> None:
        """Write `README.md` from the run. Keywords such as `license` go into its metadata."""
        if self.args.should_save:
            training, results = summary.describe(self), summary.validation_results(self)
            card.write_card(Path(folder or self.args.output_dir), self.model.config, training, results, **metadata)

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        if self.is_world_process_zero():
            self.hub_model_id = upload.Destination.of(self.args, token=token, private=private).create()

    def push_to_hub(
        self,
        commit_message: str = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **card_metadata: Any,
    ) -> Any:
        """Save the model, and upload it with its tokenizer, code and card, and nothing else."""
        self._save_finished(Path(self.args.output_dir), **card_metadata)
        if self.is_world_process_zero():
            return self._upload(
                Path(self.args.output_dir), commit_message, blocking, token=token, revision=revision, private=private
            )

    def _upload(self, folder: Path, message: str = "End of training", blocking: bool = True, **overrides: Any) -> Any:
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        return upload.Destination.of(self.args, **overrides).push(folder, message, blocking)
