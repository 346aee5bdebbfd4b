"""The stock pre-training models, with the LM head run at the masked tokens alone, and a head for connectives."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import BertForPreTraining, RobertaForMaskedLM

from hf_cpkd.modeling.models import segment_ids
from hf_cpkd.training.losses import NO_TARGET, cross_entropy


class _PairPretraining:
    accepts_loss_kwargs = False
    config: Any
    connective_classifier: nn.Linear | None

    def add_connective_head(self, count: int) -> None:
        """ECP's head, or with a count of 0 none."""
        self.connective_classifier = nn.Linear(self.config.hidden_size, count) if count else None

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        # Some releases of transformers would write legacy names for LayerNorm, which Trainer then fails to load.
        super().save_pretrained(*args, **kwargs | {"save_original_format": False})  # type: ignore[misc]

    def _losses(
        self, lm_head: nn.Module, states: torch.Tensor, first: torch.Tensor, batch: dict[str, torch.Tensor]
    ) -> dict[str, torch.Tensor]:
        is_masked = batch["labels"] != NO_TARGET
        total = functional.cross_entropy(lm_head(states[is_masked]), batch["labels"][is_masked], reduction="sum")
        terms = {"mlm_loss": total / is_masked.sum().clamp(min=1)}  # A small batch may have no masked token.
        if self.connective_classifier:
            terms["connective_loss"] = cross_entropy(self.connective_classifier(first), batch["connective_labels"])
        return terms


class BertForPairPretraining(_PairPretraining, BertForPreTraining):
    separator_token_id: int

    def forward(self, **batch: torch.Tensor) -> dict[str, torch.Tensor]:
        segments = segment_ids(batch["input_ids"], self.separator_token_id)
        encoded = self.bert(batch["input_ids"], batch["attention_mask"], segments)
        next_loss = cross_entropy(self.cls.seq_relationship(encoded.pooler_output), batch["next_sentence_label"])
        terms = self._losses(self.cls.predictions, encoded.last_hidden_state, encoded.pooler_output, batch)
        return terms | {"next_sentence_loss": next_loss}


class RobertaForPairPretraining(_PairPretraining, RobertaForMaskedLM):
    def forward(self, **batch: torch.Tensor) -> dict[str, torch.Tensor]:
        states = self.roberta(batch["input_ids"], batch["attention_mask"]).last_hidden_state
        return self._losses(self.lm_head, states, states[:, 0], batch)
