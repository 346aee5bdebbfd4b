"""Score a system's predictions against the gold. Given a second system, also test their difference."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hf_cpkd.cli.parsing import Parser, print_json
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.evaluation import statistics, systems
from hf_cpkd.evaluation.conll16 import SENSES, compare_conll16, score_conll16
from hf_cpkd.evaluation.scoring import GOLD_RULES, Gold, second_level_labels
from hf_cpkd.presets import load_label_set
from hf_cpkd.presets.spelling import spell_sense

logger = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> None:
    parser = Parser("score", __doc__, usage="[flags] GOLD SYSTEM [SECOND]")
    parser.add_argument("gold", type=Path, help="A table with `sense` or `senses`, or CoNLL's relations.json.")
    parser.add_argument("systems", type=Path, nargs="+", help="One or two tables with `label`, or output.json files.")
    parser.add_argument("--format", choices=("table", "conll16"), default="table", help="The files' format.")
    parser.add_argument("--prediction_column", help="The column of a system's table, if it is not `label`.")
    parser.add_argument("--label_set", help="A name or a file. By default the second level of the gold senses.")
    parser.add_argument("--gold_rule", choices=GOLD_RULES, help="Which gold senses count as right. By default first.")
    parser.add_argument("--encoding", help="The files' encoding, if it is not UTF-8.")
    flags = parser.parse(argv)
    if len(flags.systems) > 2:
        raise ValueError(f"Pass one system or two, not {len(flags.systems)}.")
    for path in (flags.gold, *flags.systems):
        if not path.is_file():
            raise FileNotFoundError(f"{path} is not a file. Pass the gold file, then one or two files of predictions.")
    options, is_conll = ReadOptions(flags.encoding), flags.format == "conll16"
    if is_conll and (flags.label_set or flags.gold_rule):
        raise ValueError("With --format conll16 the official rules apply. Leave out --label_set and --gold_rule.")

    rows = (systems.read_conll16 if is_conll else systems.read_gold_table)(flags.gold, options)
    if not any(row.senses for row in rows):
        raise ValueError(f"{flags.gold} has no gold senses to score against.")
    read_system = (
        systems.read_conll16 if is_conll else partial(systems.read_system_table, column=flags.prediction_column)
    )
    predictions = [systems.line_up(flags.gold, rows, path, read_system(path, options)) for path in flags.systems]
    senses = [row.senses for row in rows]
    if is_conll:
        types = [row.type for row in rows]
        _warn_of_strays(flags.systems, predictions, SENSES)
        scores: list[Any] = [score_conll16(predicted, senses, types) for predicted in predictions]
        comparison = compare_conll16(predictions[0], predictions[1], senses, types) if len(scores) == 2 else None
        protocol = {}
    else:
        label_set = load_label_set(flags.label_set) if flags.label_set else second_level_labels(senses)
        gold = Gold(senses, label_set, flags.gold_rule or "first")
        gold.require_rows(str(flags.gold))
        selected = [gold.select(predicted) for predicted in predictions]
        _warn_of_strays(flags.systems, selected, label_set.labels)
        scores = [
            {**gold.score(predicted), "intervals": statistics.intervals(labels, gold.labels)}
            for predicted, labels in zip(predictions, selected, strict=True)
        ]
        comparison = statistics.compare(selected[0], selected[1], gold.labels) if len(scores) == 2 else None
        protocol = {"protocol": gold.protocol()}
    both = {"first": scores[0], "second": scores[-1], "second_minus_first": comparison}
    print_json((both if comparison else scores[0]) | protocol)


def _warn_of_strays(paths: Sequence[Path], predictions: Sequence[Sequence[str]], labels: Sequence[str]) -> None:
    for path, predicted in zip(paths, predictions, strict=True):
        if strays := Counter(sense for sense in map(spell_sense, predicted) if sense not in labels):
            listed = ", ".join(f"{sense} ({count})" for sense, count in strays.most_common(5))
            logger.warning("%s predicts senses outside the label set: %s.", path, listed)
