"""The connective prompt model."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import RobertaModel, RobertaPreTrainedModel
from transformers.utils import ModelOutput

from .checkpoint import CheckpointMixin
from .configuration import ConnectivePromptConfig
from .pipeline import ImplicitDiscoursePipeline  # noqa: F401  (imported, so that it is copied into checkpoints)


@dataclass
class ConnectivePromptOutput(ModelOutput):
    """`logits` are over the senses in `config.id2label`, `connective_logits` over `config.answers`."""

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    connective_logits: torch.Tensor | None = None
    hidden_states: tuple[torch.Tensor, ...] | None = None
    attentions: tuple[torch.Tensor, ...] | None = None


class AnswerHead(nn.Module):
    """RoBERTa's LM head, under its own weight names, computed for the answer words alone."""

    def __init__(self, config: ConnectivePromptConfig) -> None:
        super().__init__()
        self.dense = nn.Linear(config.hidden_size, config.hidden_size)
        self.layer_norm = nn.LayerNorm(config.hidden_size, eps=config.layer_norm_eps)
        self.bias = nn.Parameter(torch.zeros(config.vocab_size))
        self.token_ids = [token for answer in config.answers for token in answer["token_ids"]]
        self.token_counts = [len(answer["token_ids"]) for answer in config.answers]

    def forward(self, mask_states: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        features = self.layer_norm(functional.gelu(self.dense(mask_states)))
        ids = torch.tensor(self.token_ids, device=features.device)
        # In bf16, logits of this size are rounded enough to tie.
        with torch.autocast(features.device.type, enabled=False):
            logits = functional.linear(features.float(), embeddings[ids].float(), self.bias[ids].float())
        # An answer of several tokens gets their mean.
        return torch.stack([tokens.mean(-1) for tokens in logits.split(self.token_counts, dim=-1)], dim=-1)


class RobertaForConnectivePrompt(CheckpointMixin, RobertaPreTrainedModel):
    """Predicts the connective at the mask of a prompt, and from it the sense (Wu et al., 2023, section 3.1)."""

    config_class = ConnectivePromptConfig
    accepts_loss_kwargs = False  # Our losses are means, so Trainer must scale them for gradient accumulation.
    _keys_to_ignore_on_load_unexpected = [r"roberta\.pooler\.", r"lm_head\.decoder\."]

    def __init__(self, config: ConnectivePromptConfig) -> None:
        super().__init__(config)
        self.roberta = RobertaModel(config, add_pooling_layer=False)
        self.lm_head = AnswerHead(config)
        self.answer_label_ids = list(config.answer_label_ids)
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        **kwargs: Any,
    ) -> ConnectivePromptOutput | tuple[Any, ...]:
        """Each row of `input_ids` holds one mask. With `labels`, ids of senses, `loss` is their cross-entropy."""
        is_mask = input_ids == self.config.mask_token_id
        if not torch.compiler.is_compiling() and (is_mask.sum(-1) != 1).any():
            raise ValueError(
                f"Each input needs exactly one mask token, as in the template {self.config.template!r}. "
                "pipeline('implicit-discourse') builds the prompt from a pair."
            )
        return_dict = kwargs.pop("return_dict", None)
        encoded = self.roberta(input_ids, attention_mask=attention_mask, return_dict=True, **kwargs)
        rows = torch.arange(len(input_ids), device=input_ids.device)
        mask_states = encoded.last_hidden_state[rows, is_mask.int().argmax(-1)]
        connective_logits = self.lm_head(mask_states, self.roberta.get_input_embeddings().weight)
        logits = self.sense_logits(connective_logits)
        output = ConnectivePromptOutput(
            loss=None if labels is None else functional.cross_entropy(logits, labels),
            logits=logits,
            connective_logits=connective_logits,
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
        )
        return output.to_tuple() if return_dict is False else output

    def sense_logits(self, connective_logits: torch.Tensor) -> torch.Tensor:
        """Pool the logits of each sense's answers."""
        device = connective_logits.device
        senses = torch.arange(self.config.num_labels, device=device)
        belongs = torch.tensor(self.answer_label_ids, device=device) == senses[:, None]
        by_sense = connective_logits[:, None, :].masked_fill(~belongs, -torch.inf)
        pooled = by_sense.amax(-1) if self.config.sense_pooling == "max" else by_sense.logsumexp(-1)
        return pooled / self.config.calibration_temperature
