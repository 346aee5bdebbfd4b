"""Builds the config that turns a pretrained masked language model into a connective prompt model."""

import logging
import os
from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoTokenizer

from hf_cpkd import presets
from hf_cpkd.modeling.configuration import ConnectivePromptConfig, answer_token_ids
from hf_cpkd.modeling.senses import falls_under, label_of

logger = logging.getLogger(__name__)

_BACKBONE_TYPES = ("roberta", "xlm-roberta", "camembert", ConnectivePromptConfig.model_type)
_NOT_INHERITED = (
    "model_type",
    "architectures",
    "auto_map",
    "_name_or_path",
    "dtype",
    "hints",
    "calibration_temperature",
)


def prompt_config(
    model_name_or_path: str | os.PathLike[str],
    answer_set: presets.AnswerSetSource = "pdtb3",
    template: str = "cpkd",
    *,
    label_set: presets.LabelSetSource | None = None,
    sense_pooling: str = "max",
    max_seq_length: int = 256,
    **overrides: Any,
) -> ConnectivePromptConfig:
    """The config to pass to `RobertaForConnectivePrompt.from_pretrained` with the same name.

    Args:
        model_name_or_path: A RoBERTa or XLM-RoBERTa masked language model, or a checkpoint of this package.
        answer_set: `pdtb2`, `pdtb3`, `conll16`, `conll16-15`, or senses with their connectives in a dict or a file.
        template: `cpkd`, `connprompt2`, `connprompt3`, `pcp`, or your own with `{arg1}`, `{arg2}` and `<mask>`.
        label_set: The senses to train on and score, by name, or in a list or a file. By default the answer set's.
        sense_pooling: `max` or `sum`: a sense gets the probability of its best connective, or of all of them.
        max_seq_length: The most tokens in a prompt, if the backbone can take so many.
        overrides: Other values of the config, such as `hidden_dropout_prob`.
    """
    source = os.fspath(model_name_or_path)
    senses = presets.load_answer_set(answer_set)
    scored = presets.usual_label_set(answer_set) if label_set is None else presets.load_label_set(label_set)
    labels = _predicted_labels(list(dict.fromkeys(senses.values())), scored)
    backbone = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if backbone.model_type not in _BACKBONE_TYPES or not backbone.tie_word_embeddings:
        raise ValueError(
            f"{source} (model_type {backbone.model_type!r}) is not a RoBERTa or XLM-RoBERTa model with tied "
            "embeddings. Pass one such as FacebookAI/roberta-base."
        )
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    settings = {name: value for name, value in backbone.to_dict().items() if name not in _NOT_INHERITED}
    settings.update(
        template=presets.load_template(template),
        answers=_answers(senses, tokenizer),
        label_set=scored.labels,
        label_set_name=scored.name,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        sense_pooling=sense_pooling,
        # RoBERTa counts positions from just after its padding id.
        max_seq_length=min(max_seq_length, backbone.max_position_embeddings - backbone.pad_token_id - 1),
        mask_token_id=tokenizer.mask_token_id,
        backbone=settings.get("backbone", None if Path(source).exists() else source),
        dtype="float32",
    )
    config = ConnectivePromptConfig(**settings | overrides)
    config.prompt_encoder(tokenizer).encode([("a", "b")])  # Refuses a template that leaves no room.
    return config


def _predicted_labels(senses: list[str], scored: presets.LabelSet) -> list[str]:
    """The answers' senses, merged to the level of the label set."""
    outside = [sense for sense in senses if label_of(sense, scored.labels) is None]
    too_coarse = [sense for sense in outside if any(falls_under(label, sense) for label in scored.labels)]
    if too_coarse or outside == senses:
        raise ValueError(
            f"The answer set does not fit the label set {scored.name}: {', '.join((too_coarse or outside)[:3])} "
            "falls under none of its senses. Choose an answer set and a label set that go together."
        )
    if outside:
        logger.warning("The label set %s lacks %s, so predicting that is an error.", scored.name, ", ".join(outside))
    return list(dict.fromkeys(label_of(sense, scored.labels) or sense for sense in senses))


def _answers(senses: dict[str, str], tokenizer: Any) -> list[dict[str, Any]]:
    answers, words = [], dict[tuple[int, ...], str]()
    for word, sense in senses.items():
        token_ids = answer_token_ids(tokenizer, word)
        if not token_ids or set(token_ids) & set(tokenizer.all_special_ids):
            raise ValueError(
                f"The tokenizer cannot spell the answer {word!r}. Check that the model's folder has its tokenizer, "
                "and that the model knows the language."
            )
        if (twin := words.setdefault(tuple(sorted(token_ids)), word)) != word:
            raise ValueError(f"The answers {twin!r} and {word!r} have the same tokens. Remove one from the answer set.")
        answers.append({"text": word, "sense": sense, "token_ids": token_ids})
    return answers
