"""The `hf-cpkd` command. Results go to stdout; messages and progress go to stderr."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import datasets
import transformers

from hf_cpkd.version import __version__

logger = logging.getLogger("hf_cpkd")

COMMANDS = {
    "predict": "label pairs or documents, as relations, features or a page",
    "distill": "train a teacher, distil a student from it, and score the student",
    "evaluate": "score a model on a split of a corpus",
    "score": "score the predictions of any system, or compare two systems",
    "corpus": "count the rows of a corpus, or write it as Parquet",
    "mine": "turn raw text into explicit argument pairs",
    "pretrain": "pre-train a model further on mined pairs",
    "sweep": "run a grid of settings, seeds and folds, and tabulate the scores",
    "export": "write a model as ONNX, in int8 if asked, to label faster on a CPU",
    "push": "upload a trained model to the Hugging Face Hub",
}
_USAGE = "usage: hf-cpkd COMMAND [--help]\n\n" + "\n".join(f"  {name:10}{text}" for name, text in COMMANDS.items())


def main(argv: Sequence[str] | None = None) -> int:
    command, *arguments = (sys.argv[1:] if argv is None else argv) or [""]
    if command in ("-h", "--help", "--version"):
        print(__version__ if command == "--version" else _USAGE)
        return 0
    if command not in COMMANDS:
        print(f"{_USAGE}\n\nerror: {f'unknown command {command!r}' if command else 'name a command'}.", file=sys.stderr)
        return 2
    debugging = os.environ.get("TRANSFORMERS_VERBOSITY") == "debug"
    handler = logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    transformers.utils.logging.disable_progress_bar()
    datasets.disable_progress_bars()
    try:
        import_module(f"{__name__}.{command}").main(arguments)
    except BrokenPipeError:  # As after `| head`. Python would fail once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, FloatingPointError, ImportError) as error:
        if debugging:
            raise
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
