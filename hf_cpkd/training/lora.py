"""LoRA through peft."""

import copy
from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel

LEARNING_RATE = 5e-4
# Not the whole LM head, whose bias has the size of the vocabulary.
_TRAINED_IN_FULL = (
    *("lm_head.dense", "lm_head.layer_norm", "pooler.dense"),
    *("connective_classifier", "sense_classifier", "marker_embeddings"),
)


class _AdaptedModel(PeftModel):
    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        # Or peft would fetch the base's config at each save, to see whether the vocabulary grew, and warn of its type.
        super().save_pretrained(*args, **kwargs | {"save_embedding_layers": False})


def add_lora(model: Any, rank: int, alpha: int, dropout: float) -> Any:
    """Adapt every linear layer of the encoder, and train the small layers around it in full."""
    config = LoraConfig(
        base_model_name_or_path=model.name_or_path or None,
        r=rank,
        lora_alpha=alpha,
        lora_dropout=dropout,
        target_modules=r"(roberta|bert)\.encoder\..*\.(query|key|value|dense)",
        modules_to_save=[name for name in _TRAINED_IN_FULL if any(n.endswith(name) for n, _ in model.named_modules())],
    )
    return _AdaptedModel(model, config)


def resume_lora(model_class: Any, adapter: str | Path, config: Any) -> Any:
    """Go on training a saved adapter, so that the result is still one adapter over the same base."""
    base = model_class.from_pretrained(LoraConfig.from_pretrained(str(adapter)).base_model_name_or_path, config=config)
    return _AdaptedModel.from_pretrained(base, str(adapter), is_trainable=True)


def complete_adapter(model: PeftModel, folder: Path) -> None:
    """Add what a saved adapter needs to load by itself, from any working directory."""
    model.get_base_model().save_config_and_code(folder)
    config = copy.copy(model.active_peft_config)
    if config.base_model_name_or_path and Path(config.base_model_name_or_path).is_dir():
        config.base_model_name_or_path = str(Path(config.base_model_name_or_path).resolve())
    config.inference_mode = True
    config.save_pretrained(str(folder))
    (folder / "README.md").unlink(missing_ok=True)  # peft's card is a blank form.


def merged(model: PeftModel) -> Any:
    """A plain model with the adapter merged in. `model` stays as it is."""
    return copy.deepcopy(model).merge_and_unload()
