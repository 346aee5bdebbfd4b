"""Pre-train a BERT or RoBERTa model further on mined pairs, with DT or ECP."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from hf_cpkd.cli.parsing import Parser, fill, model_source, print_json
from hf_cpkd.pretraining.run import pretrain
from hf_cpkd.pretraining.settings import PretrainingArguments


def main(argv: Sequence[str]) -> None:
    args = parse(argv)
    with redirect_stdout(sys.stderr):  # Trainer prints its log.
        facts = pretrain(args)
    if facts:
        print_json(facts)


def parse(argv: Sequence[str]) -> PretrainingArguments:
    parser = Parser("pretrain", __doc__, PretrainingArguments, usage="--train_file FILE --output_dir DIR [flags]")
    if resume := parser.action("resume_from_checkpoint"):
        resume.nargs, resume.const, resume.choices = "?", "true", ("true", "false")
        resume.help = "Finish the run in output_dir, from its last checkpoint."
    flags = parser.parse(argv)
    flags.model_name_or_path = model_source("--model", flags.model_name_or_path)
    return fill(PretrainingArguments, flags)
