"""Answer sets, label sets, templates and recipes: bundled ones by name, or a user's own. And the bundled model."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hf_cpkd.presets.files import FOLDER, bundled_names, read_file, read_preset
from hf_cpkd.presets.spelling import spell_sense

AnswerSetSource = str | os.PathLike[str] | Mapping[str, Sequence[str]]
LabelSetSource = str | os.PathLike[str] | Sequence[str]

BUNDLED_MODEL = FOLDER / "model"
LABEL_SETS: dict[str, list[str]] = read_file(FOLDER / "label_sets.yaml")
TEMPLATES: dict[str, str] = read_file(FOLDER / "templates.yaml")
# What is scored with each bundled answer set.
_USUAL_LABEL_SETS = {
    "pdtb2": "pdtb2-11",
    "pdtb3": "pdtb3-17",
    "pdtb3-wide": "pdtb3-17",
    "conll16": "conll16-14",
    "conll16-15": "conll16-15",
}


class LabelSet(NamedTuple):
    name: str
    labels: list[str]


def _is_words(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and all(isinstance(w, str) and w.strip() for w in value)


def load_answer_set(source: AnswerSetSource) -> dict[str, str]:
    """Each connective with its sense, in the order given."""
    entries = source if isinstance(source, Mapping) else read_preset("answer_sets", source, "answer set")
    spellings: dict[str, str] = {}
    senses: dict[str, str] = {}
    seen: dict[str, str] = {}
    for name, value in entries.items():
        words = [word for word in re.split("[,;]", value) if word.strip()] if isinstance(value, str) else value
        if not str(name).strip() or not _is_words(words):
            raise ValueError(f"In the answer set, the sense {name!r} needs a list of connectives, such as [so, thus].")
        sense = spellings.setdefault(spell_sense(str(name)).casefold(), spell_sense(str(name)))
        for word in (" ".join(word.split()) for word in words):
            if word.casefold() not in seen:
                seen[word.casefold()] = senses[word] = sense
            elif seen[word.casefold()] != sense:
                raise ValueError(
                    f"In the answer set, both {seen[word.casefold()]} and {sense} claim the word {word!r}. "
                    "A word stands for one sense, so remove it from one of them."
                )
    if len(spellings) < 2:
        raise ValueError(f"An answer set needs at least two senses, but has {list(spellings.values())}.")
    return senses


def answer_set_name(answers: Sequence[Mapping[str, Any]]) -> str:
    """What `--answer_set` takes to give a config's answers, for a message."""
    senses = {answer["text"]: answer["sense"] for answer in answers}
    return next((name for name in bundled_names("answer_sets") if load_answer_set(name) == senses), "<its file>")


def load_label_set(source: LabelSetSource | LabelSet) -> LabelSet:
    """A bundled label set, a list of senses, or a file with such a list."""
    if isinstance(source, LabelSet):
        return source
    if isinstance(source, str) and source in LABEL_SETS:
        return LabelSet(source, list(LABEL_SETS[source]))
    labels: Any = source
    if isinstance(source, str | os.PathLike):
        if not Path(source).is_file():
            raise ValueError(
                f"Unknown label set {os.fspath(source)!r}. Pass one of {', '.join(LABEL_SETS)}, "
                "or a YAML or JSON file with a list of senses."
            )
        labels = read_file(Path(source))
    if not _is_words(labels):
        raise ValueError("A label set must be a list of senses, such as [Comparison, Expansion].")
    return LabelSet("custom", list({label.casefold(): label for label in map(spell_sense, labels)}.values()))


def usual_label_set(answer_set: AnswerSetSource) -> LabelSet:
    """The label set that goes with a bundled answer set; for a user's own, its senses."""
    usual = _USUAL_LABEL_SETS.get(answer_set) if isinstance(answer_set, str) else None
    return load_label_set(usual or list(load_answer_set(answer_set).values()))


def load_template(source: str) -> str:
    """A bundled template, or the template that `source` spells out."""
    if source not in TEMPLATES and "{" not in source:
        raise ValueError(
            f"Unknown template {source!r}. Pass one of {', '.join(TEMPLATES)}, "
            "or your own, such as '{arg1}, <mask> {arg2}'."
        )
    return TEMPLATES.get(source, source)


def load_recipe(source: str) -> dict[str, Any]:
    """A recipe's flags with their values, over those of the bundled recipe that it `extends`."""
    values = read_preset("recipes", source, "recipe")
    if (parent := values.pop("extends", None)) is None:
        return values
    if parent not in (names := bundled_names("recipes")):
        raise ValueError(f"The recipe {source} extends {parent!r}, but can extend only one of {', '.join(names)}.")
    return load_recipe(parent) | values


def as_flags(values: Mapping[str, Any]) -> list[str]:
    """The values of a recipe or a sweep as a command line. An empty value leaves its flag out."""
    flags = []
    for name, value in values.items():
        if isinstance(value, list):
            flags += [f"--{name}", *map(str, value)]
        elif value not in (None, "", "null", "~"):
            flags.append(f"--{name}={json.dumps(value) if isinstance(value, dict) else value}")
    return flags
