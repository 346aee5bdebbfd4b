"""Builds the configs that turn a pretrained masked language model into one of ours."""

import logging
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from transformers import AddedToken, AutoConfig, AutoTokenizer

from hf_cpkd import presets
from hf_cpkd.modeling.configuration import ConnectivePromptConfig, PairClassifierConfig, answer_token_ids
from hf_cpkd.modeling.exported import is_export
from hf_cpkd.modeling.prompt import MARKERS
from hf_cpkd.modeling.senses import falls_under, label_of

logger = logging.getLogger(__name__)

ROBERTA_TYPES = ("roberta", "xlm-roberta", "camembert")
_NOT_INHERITED = (
    *("model_type", "architectures", "auto_map", "custom_pipelines", "_name_or_path"),
    *("hints", "normalization", "calibration_temperature", "calibration_bias", "balanced_training"),
)


def prompt_config(
    model_name_or_path: str | os.PathLike[str],
    answer_set: presets.AnswerSetSource = "pdtb3",
    template: str = "cpkd",
    *,
    label_set: presets.LabelSetSource | None = None,
    sense_pooling: str = "max",
    connective_head: str = "mask",
    sense_head: bool = False,
    max_seq_length: int = 256,
    **overrides: Any,
) -> ConnectivePromptConfig:
    """The config to pass to `RobertaForConnectivePrompt.from_pretrained` with the same name.

    Args:
        model_name_or_path: A RoBERTa or XLM-RoBERTa masked language model, or a checkpoint of this package.
        answer_set: `pdtb2`, `pdtb3`, `pdtb3-wide`, `conll16`, `conll16-15`, or senses with their connectives in a dict
            or a file.
        template: `cpkd`, `connprompt2`, `connprompt3`, `pcp`, `edrr`, or your own with `{arg1}`, `{arg2}` and `<mask>`.
        label_set: The senses to train on and score, by name, or in a list or a file. By default the answer set's.
        sense_pooling: `max` or `sum`: a sense gets the probability of its best connective, or of all of them.
        connective_head: `first_token` predicts connectives with a new layer, as the teacher of "w/o MLM" does.
        sense_head: Predict the sense with a new layer on the first token, as KD-EDRR does.
        max_seq_length: The most tokens in a prompt, if the backbone can take so many.
        overrides: Other values of the config, such as `normalization` or `hidden_dropout_prob`.
    """
    source = os.fspath(model_name_or_path)
    senses = presets.load_answer_set(answer_set)
    scored = presets.usual_label_set(answer_set) if label_set is None else presets.load_label_set(label_set)
    labels = _predicted_labels(list(dict.fromkeys(senses.values())), scored)
    backbone = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if (
        backbone.model_type not in (*ROBERTA_TYPES, ConnectivePromptConfig.model_type)
        or not backbone.tie_word_embeddings
    ):
        raise ValueError(
            f"{source} (model_type {backbone.model_type!r}) is not a RoBERTa or XLM-RoBERTa model with tied "
            "embeddings. Pass one such as FacebookAI/roberta-base or, for BERT, --architecture classifier."
        )
    tokenizer, template = (
        AutoTokenizer.from_pretrained(source, trust_remote_code=False),
        presets.load_template(template),
    )
    settings = _shared_settings(source, backbone, scored, [*scored.labels, *labels] if sense_head else labels)
    settings.update(
        template=template,
        answers=_answers(senses, tokenizer),
        sense_pooling=sense_pooling,
        connective_head=connective_head,
        sense_head=sense_head,
        # RoBERTa counts positions from just after its padding id.
        max_seq_length=min(max_seq_length, backbone.max_position_embeddings - backbone.pad_token_id - 1),
        mask_token_id=tokenizer.mask_token_id,
        marker_token_ids=add_markers(tokenizer) if any(marker in template for marker in MARKERS) else [],
    )
    config = _with_room(ConnectivePromptConfig(**settings | overrides), tokenizer)
    if isinstance(backbone, ConnectivePromptConfig):
        _warn_of_changes(source, backbone, config)
    return config


def classifier_config(
    model_name_or_path: str | os.PathLike[str],
    label_set: presets.LabelSetSource | presets.LabelSet = "pdtb3-17",
    template: str = "pair",
    *,
    connectives: Mapping[str, str] | None = None,
    max_seq_length: int = 128,
    **overrides: Any,
) -> PairClassifierConfig:
    """The config to pass to `BertForPairClassification.from_pretrained` with the same name.

    Args:
        model_name_or_path: A BERT model, or a classifier of this package.
        label_set: The senses to predict and score, by name, or in a list or a file.
        template: `pair`, or your own with `{arg1}` and `{arg2}`.
        connectives: Each connective with its usual sense, for a second head that predicts them (ICP).
        max_seq_length: The most tokens in an input, if the backbone can take so many.
        overrides: Other values of the config, such as `hidden_dropout_prob`.
    """
    source, scored = os.fspath(model_name_or_path), presets.load_label_set(label_set)
    backbone = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if backbone.model_type not in ("bert", PairClassifierConfig.model_type):
        raise ValueError(
            f"The classifier needs a BERT model, but {source} has the model_type {backbone.model_type!r}. "
            "Pass one such as google-bert/bert-base-uncased."
        )
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    settings = _shared_settings(source, backbone, scored, scored.labels)
    settings.update(
        template=presets.load_template(template),
        answers=[{"text": text, "sense": sense, "token_ids": []} for text, sense in (connectives or {}).items()],
        max_seq_length=min(max_seq_length, backbone.max_position_embeddings),
        probe_token_ids=tokenizer.encode(PairClassifierConfig.PROBE),
        separator_token_id=tokenizer.sep_token_id,
    )
    return _with_room(PairClassifierConfig(**settings | overrides), tokenizer)


def add_markers(tokenizer: Any) -> list[int]:
    """Teach the tokenizer the two tokens that KD-EDRR puts around a connective. Returns their ids."""
    tokenizer.add_tokens([AddedToken(marker, lstrip=True, special=True) for marker in MARKERS], special_tokens=True)
    return tokenizer.convert_tokens_to_ids(list(MARKERS))


def _shared_settings(source: str, backbone: Any, scored: presets.LabelSet, labels: list[str]) -> dict[str, Any]:
    if is_export(source):
        raise ValueError(f"{source} is an ONNX export, which cannot be trained. Pass the model that it was made from.")
    inherited = {name: value for name, value in backbone.to_dict().items() if name not in _NOT_INHERITED}
    id2label = dict(enumerate(dict.fromkeys(labels)))
    return inherited | {
        "label_set": scored.labels,
        "label_set_name": scored.name,
        "id2label": id2label,
        "label2id": {label: index for index, label in id2label.items()},
        "backbone": inherited.get("backbone", None if Path(source).exists() else source),
        "dtype": "float32",
    }


def _warn_of_changes(source: str, trained: ConnectivePromptConfig, config: ConnectivePromptConfig) -> None:
    """A trained model passes on its weights and not its settings, which is easy to miss."""
    names = ("template", "normalization", "sense_pooling")
    changed = {name: getattr(trained, name) for name in names if getattr(trained, name) != getattr(config, name)}
    if trained.answers != config.answers:
        changed["answer_set"] = presets.answer_set_name(trained.answers)
    if changed:
        flags = " ".join(f"--{name} {shlex.quote(value)}" for name, value in changed.items())
        logger.warning("%s was trained with other settings than these. To keep its own, pass %s.", source, flags)


def _with_room(config: Any, tokenizer: Any) -> Any:
    config.prompt_encoder(tokenizer).encode([("a", "b", "c")])  # Refuses a template that leaves no room.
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
