"""The two models: the connective prompt of CP-KD, and the sequence-pair classifier."""

import os
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import BertModel, BertPreTrainedModel, PretrainedConfig, RobertaModel, RobertaPreTrainedModel
from transformers.models.roberta.modeling_roberta import RobertaLayer
from transformers.utils import ModelOutput

from .checkpoint import CheckpointMixin
from .configuration import ConnectivePromptConfig, PairClassifierConfig
from .pipeline import ImplicitDiscoursePipeline  # noqa: F401  (imported, so that it is copied into checkpoints)

_DROPPED_LAYERS = r"encoder\.layer\."  # A config may keep only the first ones.
_WHOLE_OUTPUTS = ("output_hidden_states", "output_attentions")


@dataclass
class RelationOutput(ModelOutput):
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


class LastLayer(RobertaLayer):
    """Given `read_at`, the positions that the heads read, it skips the feed-forward work for all the others."""

    def forward(
        self, states: torch.Tensor, mask: Any = None, *args: Any, read_at: torch.Tensor | None = None, **kwargs: Any
    ) -> torch.Tensor:
        if read_at is None:
            return super().forward(states, mask, *args, **kwargs)
        return self.feed_forward_chunk(_states_at(self.attention(states, mask)[0], read_at))


def _states_at(states: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[-1]))


class RobertaForConnectivePrompt(CheckpointMixin, RobertaPreTrainedModel):
    """Predicts the connective at the mask of a prompt, and from it the sense (Wu et al., 2023, section 3.1)."""

    config_class = ConnectivePromptConfig
    accepts_loss_kwargs = False  # Our losses are means, so Trainer must scale them for gradient accumulation.
    _keys_to_ignore_on_load_unexpected = [r"roberta\.pooler\.", r"lm_head\.", _DROPPED_LAYERS]

    def __init__(self, config: ConnectivePromptConfig) -> None:
        super().__init__(config)
        self.roberta = RobertaModel(config, add_pooling_layer=False)
        self.roberta.encoder.layer[-1] = LastLayer(config, layer_idx=config.num_hidden_layers - 1)
        if config.connective_head == "mask":
            self.lm_head = AnswerHead(config)
        else:
            self.connective_classifier = nn.Linear(config.hidden_size, len(config.answers))
        if config.sense_head:
            self.sense_classifier = nn.Linear(config.hidden_size, config.num_labels)
        if config.marker_token_ids:
            # Kept apart from the pretrained embeddings, which so keep their shape, and can stay frozen under LoRA.
            self.marker_embeddings = nn.Embedding(len(config.marker_token_ids), config.hidden_size)
        self.answer_label_ids = list(config.answer_label_ids)
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        **kwargs: Any,
    ) -> RelationOutput | tuple[Any, ...]:
        """Each row of `input_ids` holds one mask. With `labels`, ids of senses, `loss` is their cross-entropy."""
        is_mask = input_ids == self.config.mask_token_id
        if not torch.compiler.is_compiling() and (is_mask.sum(-1) != 1).any():
            raise ValueError(
                f"Each input needs exactly one mask token, as in the template {self.config.template!r}. "
                "pipeline('implicit-discourse') builds the prompt from a pair."
            )
        return_dict = kwargs.pop("return_dict", None)
        mask_at = is_mask.int().argmax(-1)
        read_at = torch.stack([torch.zeros_like(mask_at), mask_at], dim=-1)
        wants_all = any(kwargs.get(name, getattr(self.config, name)) for name in _WHOLE_OUTPUTS)
        kwargs |= self._embed(input_ids) | ({} if wants_all else {"read_at": read_at})
        encoded = self.roberta(attention_mask=attention_mask, return_dict=True, **kwargs)
        states = _states_at(encoded.last_hidden_state, read_at) if wants_all else encoded.last_hidden_state
        first_states, mask_states = states.unbind(1)
        if self.config.connective_head == "mask":
            connective_logits = self.lm_head(mask_states, self.roberta.get_input_embeddings().weight)
        else:
            connective_logits = self.connective_classifier(first_states).float()
        if self.config.sense_head:
            logits = self.sense_classifier(first_states).float()
        else:
            logits = self.sense_logits(connective_logits)
        return _output(_calibrated(logits, self.config), connective_logits, labels, encoded, return_dict)

    def _embed(self, input_ids: torch.Tensor) -> dict[str, torch.Tensor]:
        if not self.config.marker_token_ids:
            return {"input_ids": input_ids}
        matches = input_ids[..., None] == torch.tensor(self.config.marker_token_ids, device=input_ids.device)
        is_marker = matches.any(-1)
        words = self.roberta.get_input_embeddings()(input_ids.masked_fill(is_marker, self.config.pad_token_id))
        markers = self.marker_embeddings(matches.int().argmax(-1))
        return {"inputs_embeds": torch.where(is_marker[..., None], markers, words)}

    def sense_logits(self, connective_logits: torch.Tensor) -> torch.Tensor:
        """Pool the logits of each sense's answers."""
        device = connective_logits.device
        senses = torch.arange(self.config.num_labels, device=device)
        belongs = torch.tensor(self.answer_label_ids, device=device) == senses[:, None]
        by_sense = connective_logits[:, None, :].masked_fill(~belongs, -torch.inf)
        return by_sense.amax(-1) if self.config.sense_pooling == "max" else by_sense.logsumexp(-1)


class BertForPairClassification(CheckpointMixin, BertPreTrainedModel):
    """Predicts the sense, and with ICP the connective, from the first token (Kishimoto et al., 2020)."""

    config_class = PairClassifierConfig
    accepts_loss_kwargs = False
    _keys_to_ignore_on_load_unexpected = [r"^cls\.", _DROPPED_LAYERS]

    def __init__(self, config: PairClassifierConfig) -> None:
        super().__init__(config)
        self.bert = BertModel(config)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.sense_classifier = nn.Linear(config.hidden_size, config.num_labels)
        if config.answers:
            self.connective_classifier = nn.Linear(config.hidden_size, len(config.answers))
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        **kwargs: Any,
    ) -> RelationOutput | tuple[Any, ...]:
        if token_type_ids is None:
            token_type_ids = segment_ids(input_ids, self.config.separator_token_id)
        return_dict = kwargs.pop("return_dict", None)
        encoded = self.bert(input_ids, attention_mask, token_type_ids, return_dict=True, **kwargs)
        pooled = self.dropout(encoded.pooler_output)
        logits = _calibrated(self.sense_classifier(pooled).float(), self.config)
        connective_logits = self.connective_classifier(pooled).float() if self.config.answers else None
        return _output(logits, connective_logits, labels, encoded, return_dict)


def segment_ids(input_ids: torch.Tensor, separator_id: int) -> torch.Tensor:
    """BERT's token types: the second segment starts after the first separator."""
    is_separator = (input_ids == separator_id).long()
    return (is_separator.cumsum(-1) - is_separator).clamp(max=1)


def _calibrated(logits: torch.Tensor, config: Any) -> torch.Tensor:
    return (logits + logits.new_tensor(config.calibration_bias or 0.0)) / config.calibration_temperature


def _output(
    logits: torch.Tensor,
    connective_logits: torch.Tensor | None,
    labels: torch.Tensor | None,
    encoded: Any,
    return_dict: bool | None,
) -> RelationOutput | tuple[Any, ...]:
    loss = None if labels is None else functional.cross_entropy(logits, labels)
    output = RelationOutput(loss, logits, connective_logits, encoded.hidden_states, encoded.attentions)
    return output.to_tuple() if return_dict is False else output


def model_class(model_type: str | None) -> Any:
    """The class for a config's `model_type`. For a stranger's, one whose `from_pretrained` says what is wrong."""
    return BertForPairClassification if model_type == PairClassifierConfig.model_type else RobertaForConnectivePrompt


def load_model(source: str | os.PathLike[str], **options: Any) -> Any:
    """A trained model of either class."""
    saved, _ = PretrainedConfig.get_config_dict(os.fspath(source))
    return model_class(saved.get("model_type")).from_pretrained(source, **options)
