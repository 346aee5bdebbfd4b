"""Score a model on a split, and write its results, predictions, table per sense and confusion matrix."""

import logging
from collections.abc import Sequence
from pathlib import Path

from hf_cpkd import corpora
from hf_cpkd.cli.parsing import Parser, fill, load_pipeline, model_source, print_json
from hf_cpkd.corpora.arguments import CorpusArguments
from hf_cpkd.corpora.files import is_archive
from hf_cpkd.evaluation.report import check_connectives, write_reports
from hf_cpkd.evaluation.scoring import GOLD_RULES, Gold
from hf_cpkd.modeling.senses import label_of
from hf_cpkd.presets import LabelSet, load_label_set

logger = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> None:
    parser = Parser("evaluate", __doc__, CorpusArguments, usage="[--model MODEL] --output_dir DIR [flags]")
    parser.add_model()
    parser.add_argument("--output_dir", required=True, type=Path, help="Where to write the report.")
    parser.add_argument("--split", help="The split to score. By default test, or the only one.")
    parser.add_argument("--label_set", help="A name or a file. By default the one that the model was trained with.")
    parser.add_argument("--gold_rule", choices=GOLD_RULES, default="first", help="Which gold senses count as right.")
    parser.add_argument("--max_eval_samples", type=int, help="Score the first rows only.")
    flags = parser.parse(argv)
    model_source("--model", flags.model_name_or_path)
    if flags.max_eval_samples is not None and flags.max_eval_samples < 1:
        raise ValueError(f"--max_eval_samples must be 1 or more, but got {flags.max_eval_samples}.")

    request = fill(CorpusArguments, flags).request()
    if (
        request.scheme == "given"
        and flags.data_dir
        and Path(flags.data_dir).is_file()
        and not is_archive(flags.data_dir)
    ):
        # A lone file is scored whole. Taken as training data, it would lose a part to validation.
        request.data_dir, request.data_files = None, {flags.split or "test": flags.data_dir}
    data = corpora.load(request)
    split = flags.split or (next(iter(data)) if len(data) == 1 else "test")
    if split not in data:
        raise ValueError(f"The corpus has no split {split!r}. Pass --split with one of {', '.join(data)}.")
    dataset = data[split].select(range(min(flags.max_eval_samples or len(data[split]), len(data[split]))))

    pipe = load_pipeline(flags, autocast=False)
    config = pipe.model.config
    label_set = (
        load_label_set(flags.label_set) if flags.label_set else LabelSet(config.label_set_name, config.label_set)
    )
    if strays := [label for label in config.id2label.values() if label_of(label, label_set.labels) is None]:
        if len(strays) == config.num_labels:
            raise ValueError(
                f"None of the model's senses ({', '.join(strays[:4])}) is in the label set {label_set.name}."
            )
        logger.warning("The label set %s lacks %s, so predicting that is an error.", label_set.name, ", ".join(strays))
    sense_lists = list(dataset["senses"])
    gold = Gold(sense_lists, label_set, flags.gold_rule)
    if any(sense_lists):
        gold.require_rows(split)
    for reason, count in gold.left_out.most_common(10):
        logger.info("Not scored: %s (%d).", reason, count)

    check_connectives(pipe.encoder, dataset)
    flags.output_dir.mkdir(parents=True, exist_ok=True)
    for report in write_reports(pipe, request, {split: (dataset, gold)}, flags.output_dir):
        print_json({name: value for name, value in report.items() if name not in ("per_sense", "protocol")})
    logger.info("The report is in %s.", flags.output_dir)
