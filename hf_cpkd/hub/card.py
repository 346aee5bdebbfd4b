"""Writes a model card from the facts of a run. It quotes no row of the corpus and names no local path."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from hf_cpkd.evaluation.report import sense_table
from hf_cpkd.evaluation.scoring import SCORE_NAMES
from hf_cpkd.markdown import escape, table
from hf_cpkd.modeling.prompt import CONNECTIVE, MASK
from hf_cpkd.presets.files import FOLDER, read_file

_CORPORA: dict[str, dict[str, str]] = read_file(FOLDER / "corpus_terms.yaml")
_SCORE_TITLES = dict(
    zip(SCORE_NAMES, ("Accuracy", "Macro-F1", "Top-level accuracy", "Top-level macro-F1"), strict=True)
)
_ROLES = {
    "student": "a CP-KD student, distilled from a teacher",
    "teacher": "a CP-KD teacher, trained with the gold sense as a hint on a share of its rows",
    "baseline": "a connective prompt model, trained with no teacher and no hints",
    "unknown": "a connective prompt model whose training this card does not record",
}
_CLASSIFIER = "a sequence-pair classifier (Kishimoto et al., 2020)"
_LOCAL_MODEL, _LOCAL_NOTE = 'model="."', "In the model's folder, with torch and transformers installed:"
_LDC_REMINDER = (
    "**To the author of this model:** the Wall Street Journal text and its PDTB and CoNLL annotations are licensed by "
    "the Linguistic Data Consortium (LDC). Check that your LDC licence lets you share weights trained on them, and "
    "share no text of the corpus."
)
_USAGE = f"""{_LOCAL_NOTE}

```python
from transformers import pipeline

pipe = pipeline("implicit-discourse", {_LOCAL_MODEL}, trust_remote_code=True)
pipe({{"arg1": "The road was icy.", "arg2": "Traffic crawled."}})
```

A result has a `label`, a `score` and a `connective`. Pass `top_k=None` for every sense, and `level=1` for top-level
senses. After `import hf_cpkd`, leave out `trust_remote_code`."""


def with_repo_id(card: str, repo_id: str) -> str:
    """The card as it should read on the Hub."""
    return card.replace(_LOCAL_MODEL, f'model="{repo_id}"').replace(
        _LOCAL_NOTE, "With torch and transformers installed:"
    )


def write_card(
    folder: Path,
    config: Any,
    training: Mapping[str, Any],
    results: Sequence[Mapping[str, Any]],
    usage: str = _USAGE,
    **metadata: Any,
) -> None:
    """Write `README.md`. `training` is the content of `train_results.json`, and `results` of the results files."""
    corpus = _terms(training["corpus"])
    backbone = config.backbone or "a local model"
    is_explicit, is_classifier = CONNECTIVE in config.template, MASK not in config.template
    relations = "Explicit" if is_explicit else "Implicit"
    title = f"{relations} discourse relations: {backbone.rpartition('/')[2]} trained on {corpus['title']}"
    header = {
        "library_name": "transformers",
        "language": corpus.get("language"),
        "base_model": config.backbone,
        "tags": ["implicit-discourse", "discourse-relations", *["cp-kd"] * (not is_classifier)],
        "model-index": [{"name": title, "results": [_index_entry(result, relations) for result in results]}]
        if results
        else None,
        **metadata,
    }
    sections = {
        "Usage": usage.replace('crawled."', 'crawled.", "connective": "so"') if is_explicit else usage,
        "Scores": _scores(results, corpus),
        "Senses and connectives": _senses(config),
        "Data and licence": _data(config, training, corpus),
        "Settings": _settings(config, training),
        "Limits": _limits(config, corpus),
        "Citations": f"```bibtex\n{(FOLDER / 'citations.bib').read_text(encoding='utf-8')}```",
    }
    front = yaml.safe_dump(
        {name: value for name, value in header.items() if value}, sort_keys=False, allow_unicode=True
    )
    kind = _CLASSIFIER if is_classifier else f"{_ROLES[training['role']]} (Wu et al., 2023)"
    opening = (
        f"Given two text spans {'and the' if is_explicit else 'with no'} connective between them, this model says how "
        f"they relate. It is {kind}, made with `hf_cpkd` from {escape(backbone)}."
    )
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    (folder / "README.md").write_text(f"---\n{front}---\n\n# {escape(title)}\n\n{opening}\n{body}", encoding="utf-8")


def _terms(corpus: str | None) -> dict[str, str]:
    return _CORPORA.get(corpus or "", _CORPORA["table"])


def _index_entry(result: Mapping[str, Any], relations: str) -> dict[str, Any]:
    protocol = result["protocol"]
    scoring = {name: protocol[name] for name in ("split_scheme", "fold", "label_set", "gold_rule", "rows")}
    return {
        "task": {"type": "text-classification", "name": f"{relations} discourse relation recognition"},
        "dataset": {
            "type": protocol["corpus"] or "table",
            "name": _terms(protocol["corpus"])["title"],
            "config": protocol["label_set"],
            "split": protocol["split"],
            "args": {name: value for name, value in scoring.items() if value is not None},
        },
        "metrics": [
            {"type": name, "name": title, "value": round(result[f"{protocol['split']}_{name}"], 4)}
            for name, title in _SCORE_TITLES.items()
        ],
    }


def _counts(left_out: Mapping[str, int]) -> str:
    """Reasons with their counts. The types that were not asked for are one reason, and a long tail is another."""
    counts: dict[str, int] = defaultdict(int)
    for reason, count in sorted(left_out.items(), key=lambda item: -item[1]):
        reason = "other relation types" if reason.startswith("type ") else reason
        # A misread column could put a sentence of the corpus where a sense belongs.
        counts[reason if len(reason) < 80 and (reason in counts or len(counts) < 8) else "other senses"] += count
    return "; ".join(f"{escape(reason)} ({count:,})" for reason, count in counts.items()) or "none"


def _scores(results: Sequence[Mapping[str, Any]], corpus: Mapping[str, str]) -> str:
    if not results:
        return "This model was not scored."
    rows, notes = [], []
    for result in results:
        protocol, intervals = result["protocol"], result.get("intervals", {})
        cells = [
            f"{result[protocol['split'] + '_' + name]:.3f}"
            + (" ({:.3f} to {:.3f})".format(*intervals[name]) if name in intervals else "")
            for name in SCORE_NAMES
        ]
        rows.append([protocol["split"], f"{protocol['rows']:,}", *cells])
        notes.append(f"- Left out of {escape(protocol['split'])}: {_counts(protocol['left_out'])}.")
        if "balanced_splits" in protocol:
            natural, balanced = (result[f"{protocol['split']}_{name}"] for name in ("f1", "balanced_f1"))
            notes.append(f"- Its one-versus-all F1 is {natural:.3f}, and {balanced:.3f} on a balanced subset.")
    scheme = (
        f" The split scheme is {protocol['split_scheme']}." if protocol["split_scheme"] not in (None, "given") else ""
    )
    fold = f" The fold is {protocol['fold']}." if protocol["fold"] is not None else ""
    matched = "the first gold sense" if protocol["gold_rule"] == "first" else "any gold sense"
    method = (
        f"One seed. The label set is {escape(protocol['label_set'])}.{scheme}{fold} A prediction is right if it equals "
        f"{matched}, and macro-F1 averages over the senses in the gold."
        + (" In brackets are 95% bootstrap intervals." if intervals else "")
    )
    paragraphs = [
        table(["Split", "Rows", *_SCORE_TITLES.values()], rows),
        corpus.get("scores"),
        method,
        "\n".join(notes),
        *(
            f"By sense on test, in percent:\n\n{sense_table(result['per_sense'], result['test_macro_f1'])}"
            for result in results
            if result["protocol"]["split"] == "test" and "per_sense" in result
        ),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _senses(config: Any) -> str:
    words: dict[str, list[str]] = {label: [] for label in config.id2label.values()}
    for answer, label_id in zip(config.answers, config.answer_label_ids, strict=True):
        words[config.id2label[label_id]].append(answer["text"])
    if not config.answers:
        return table(["Sense"], [[sense] for sense in words])
    if MASK not in config.template:  # A classifier's connectives come from the corpus, so they are only counted.
        return table(["Sense", "Connectives"], [[sense, len(texts)] for sense, texts in words.items()])
    return table(["Sense", "Connectives"], [[sense, ", ".join(texts)] for sense, texts in words.items()])


def _data(config: Any, training: Mapping[str, Any], corpus: Mapping[str, str]) -> str:
    paragraphs = [corpus["terms"]]
    if "rows" in training:
        left_out = _counts(training["left_out"])
        paragraphs.insert(0, f"Trained on {training['rows']:,} rows of {corpus['title']}. Left out: {left_out}.")
    if {"explicit_pairs", "unlabelled_pairs"} & training["settings"].keys():
        paragraphs.append(
            corpus.get("raw_text", "This card does not record the licence of any raw text it learnt from.")
        )
    paragraphs += [f"It started from, or was taught by, {escape(credit)}." for credit in config.credits]
    if corpus.get("ldc") or training["from_wsj"]:
        paragraphs.append(_LDC_REMINDER)
    return "\n\n".join(paragraphs)


def _settings(config: Any, training: Mapping[str, Any]) -> str:
    names = ("template", "sense_pooling", "connective_head", "sense_head", "max_seq_length", "pretraining")
    model = {name: value for name in names if (value := getattr(config, name, None))}
    if config.normalization != "none":
        model["normalization"] = config.normalization
    settings = model | {"layers": config.num_hidden_layers} | training["settings"]
    if MASK not in config.template:
        settings.pop("connective_rule", None)
        settings["icp"] = bool(config.answers)
    return table(["Setting", "Value"], list(settings.items()))


def _limits(config: Any, corpus: Mapping[str, str]) -> str:
    is_calibrated = config.calibration_temperature != 1 or config.calibration_bias
    calibration = "was calibrated on validation" if is_calibrated else "is not calibrated"
    limits = [
        "It names one of its senses for every pair, even where the spans have no relation.",
        f"Its `score` {calibration}, and accuracy may be lower on text unlike its training data.",
        f"A pair of more than {config.max_seq_length} tokens is shortened.",
    ]
    if config.calibration_bias:
        limits.append("Calibration also shifted its senses, so its validation scores are a little too high.")
    if corpus.get("language") == "en":
        limits.append("It was trained on English only.")
    if "limit" in corpus:
        limits.append(corpus["limit"])
    if unreachable := [label for label in config.label_set if label not in config.label2id]:
        limits.append(f"It has no answer word for {escape(', '.join(unreachable))}, and such rows count as errors.")
    return "\n".join(f"- {limit}" for limit in limits)
