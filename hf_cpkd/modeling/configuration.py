"""The configs: with the weights and the tokenizer, all that a checkpoint needs."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from transformers import BertConfig, RobertaConfig

from .normalization import NORMALIZATIONS
from .prompt import PromptEncoder, split_template
from .senses import label_of

TASK = "implicit-discourse"
FORMAT_VERSION = 1
CONNECTIVE_HEADS = ("mask", "first_token")
_WRONG_TOKENIZER = (
    "The tokenizer is missing or is not this model's: it must give the ids in the model's config to {}. "
    "Load it from the same place as the model."
)


class _SharedConfig:
    """What the configs of both models hold.

    Args:
        template: The input, with `{arg1}` and `{arg2}`.
        answers: The connectives that the model chooses from: each a dict of `text`, `sense` and `token_ids`.
        label_set: The senses that are scored. `id2label` holds those that the model can predict.
        label_set_name: The name of that set in reports.
        normalization: How text is rewritten before encoding: `none`, or `natural` for English.
        calibration_temperature: Divides the sense logits.
        calibration_bias: Added to each sense's logit before that; empty for none.
        max_seq_length: The most tokens in an input.
        backbone: The Hub id of the pretrained model; None if it came from a folder.
        credits: The models that it owes credit to. A model that starts from it or learns from it gets them too.
        pretraining: What `hf-cpkd pretrain` did to the backbone, if anything.
        hints: The `ratio`, `seed` and `style` of the hints in training; None before training.
        balanced_training: Whether each label had as many training rows.
        format_version: The checkpoint format.
    """

    keys_to_ignore_at_inference = ["connective_logits", "hidden_states", "attentions"]
    id2label: dict[int, str]

    def __init__(
        self,
        template: str,
        answers: Sequence[dict[str, Any]] = (),
        label_set: Sequence[str] = (),
        label_set_name: str = "custom",
        normalization: str = "none",
        calibration_temperature: float = 1.0,
        calibration_bias: Sequence[float] = (),
        max_seq_length: int = 256,
        backbone: str | None = None,
        credits: Sequence[str] = (),
        pretraining: str | None = None,
        hints: dict[str, Any] | None = None,
        balanced_training: bool = False,
        format_version: int = FORMAT_VERSION,
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format {format_version}, and this hf_cpkd reads up to format {FORMAT_VERSION}. "
                "Upgrade hf_cpkd."
            )
        if normalization not in NORMALIZATIONS:
            raise ValueError(
                f"This hf_cpkd does not know the text normalization {normalization!r}, only "
                f"{' and '.join(NORMALIZATIONS)}. If it is a checkpoint's, upgrade hf_cpkd."
            )
        if not calibration_temperature > 0:
            raise ValueError(f"calibration_temperature must be above 0, but got {calibration_temperature}.")
        # With this key, pipeline() demands trust_remote_code. Only the copy inside a checkpoint should need that.
        if not __name__.startswith("transformers_modules"):
            kwargs.pop("custom_pipelines", None)
        super().__init__(**kwargs)
        self.template = template
        self.answers = list(answers)
        self.label_set = list(label_set)
        self.label_set_name = label_set_name
        self.normalization = normalization
        self.calibration_temperature = calibration_temperature
        self.calibration_bias = list(calibration_bias)
        self.max_seq_length = max_seq_length
        self.backbone = backbone
        self.credits = list(credits)
        self.pretraining = pretraining
        self.hints = hints
        self.balanced_training = balanced_training
        self.format_version = format_version

    @property
    def answer_label_ids(self) -> tuple[int, ...]:
        """For each answer, the index of its sense among the logits."""
        labels = tuple(self.id2label[index] for index in range(len(self.id2label)))
        return _label_ids(tuple(answer["sense"] for answer in self.answers), labels)

    def to_dict(self) -> dict[str, Any]:
        task = {"impl": "pipeline.ImplicitDiscoursePipeline", "pt": ["AutoModelForSequenceClassification"]}
        return {**super().to_dict(), "custom_pipelines": {TASK: {**task, "type": "text"}}}  # type: ignore[misc]


class ConnectivePromptConfig(_SharedConfig, RobertaConfig):
    """A RoBERTa config with a prompt and its answers. `hf_cpkd.prompt_config` builds one.

    Args:
        template: The prompt, with `{arg1}`, `{arg2}` and `<mask>`, and for explicit relations `{connective}`.
        sense_pooling: A sense's logit is the best of its answers' (`max`), or that of their summed probability (`sum`).
        connective_head: Connectives come from the LM head at the `mask`, or from a new layer on the `first_token`.
        sense_head: Senses come from a new layer on the first token, and not from the connectives.
        mask_token_id: The tokenizer's mask.
        marker_token_ids: The ids of `<start>` and `<end>`, if the template has them.
    """

    model_type = "roberta-connective-prompt"

    def __init__(
        self,
        template: str = "{arg1} <mask> {arg2}",
        sense_pooling: str = "max",
        connective_head: str = "mask",
        sense_head: bool = False,
        mask_token_id: int | None = None,
        marker_token_ids: Sequence[int] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(template, **kwargs)
        if sense_pooling not in ("max", "sum"):
            raise ValueError(f"sense_pooling must be 'max' or 'sum', but got {sense_pooling!r}.")
        if connective_head not in CONNECTIVE_HEADS:
            raise ValueError(f"connective_head must be 'mask' or 'first_token', but got {connective_head!r}.")
        split_template(template)
        self.sense_pooling = sense_pooling
        self.connective_head = connective_head
        self.sense_head = sense_head
        self.mask_token_id = mask_token_id
        self.marker_token_ids = list(marker_token_ids)

    def prompt_encoder(self, tokenizer: Any) -> PromptEncoder:
        """The encoder of this model's prompts. Refuses a tokenizer that is not the model's."""
        if (
            tokenizer is None
            or tokenizer.mask_token_id != self.mask_token_id
            or any(answer_token_ids(tokenizer, answer["text"]) != answer["token_ids"] for answer in self.answers)
        ):
            raise ValueError(_WRONG_TOKENIZER.format("the mask and the answer words"))
        return PromptEncoder(tokenizer, self.template, self.max_seq_length, self.marker_token_ids, self.normalization)


class PairClassifierConfig(_SharedConfig, BertConfig):
    """A BERT config for the sequence-pair classifier. `hf_cpkd.classifier_config` builds one.

    Args:
        template: The input, with `{arg1}` and `{arg2}` and no mask.
        probe_token_ids: The tokens of a fixed phrase, by which the model knows its tokenizer.
        separator_token_id: The tokenizer's separator, after which the second segment starts.
    """

    model_type = "bert-pair-classifier"
    sense_head = True
    PROBE = "Because of this"

    def __init__(
        self,
        template: str = "{arg1}</s>{arg2}",
        probe_token_ids: Sequence[int] = (),
        separator_token_id: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(template, **kwargs)
        split_template(template, has_mask=False)
        self.probe_token_ids = list(probe_token_ids)
        self.separator_token_id = separator_token_id

    def prompt_encoder(self, tokenizer: Any) -> PromptEncoder:
        """The encoder of this model's inputs. Refuses a tokenizer that is not the model's."""
        if tokenizer is None or tokenizer.encode(self.PROBE) != self.probe_token_ids:
            raise ValueError(_WRONG_TOKENIZER.format(repr(self.PROBE)))
        return PromptEncoder(tokenizer, self.template, self.max_seq_length, normalization=self.normalization)


@cache
def _label_ids(senses: tuple[str, ...], labels: tuple[str, ...]) -> tuple[int, ...]:
    if strays := [sense for sense in senses if label_of(sense, labels) is None]:
        raise ValueError(f"id2label lacks the senses {strays} of the answers. Build the config with prompt_config.")
    return tuple(labels.index(label_of(sense, labels)) for sense in senses)


def answer_token_ids(tokenizer: Any, text: str) -> list[int]:
    """The tokens of an answer as it stands inside a sentence, after a space."""
    return tokenizer.encode(f" {text}", add_special_tokens=False)


def require_own_config(config: Any, name: str) -> None:
    """Refuse a model that was not made by this package."""
    if not getattr(config, "label_set", None):
        raise ValueError(
            f"{name} is not an hf_cpkd checkpoint: its config (model_type {config.model_type!r}) has no label set. "
            "Pass the output folder or Hub id of an `hf-cpkd distill` run. To start from a pretrained model in "
            "Python, pass config=hf_cpkd.prompt_config(name) or classifier_config(name)."
        )
