"""Label pairs or documents. The output is JSON lines on stdout, or the file in --output."""

import argparse
import io
import logging
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers.hf_argparser import string_to_bool

from hf_cpkd.cli.parsing import Parser, load_pipeline, model_source
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.prediction.inputs import Source, open_source
from hf_cpkd.prediction.job import OUTPUT_SUFFIXES, Job, journal_path

logger = logging.getLogger(__name__)

_FORMATS = ("txt", "csv", "tsv", "jsonl", "parquet", "xlsx")
_PAIR_FIELDS = ("arg1", "arg2", "connective")


def main(argv: Sequence[str]) -> None:
    flags = _parse(argv)
    output = flags.output
    with tempfile.TemporaryDirectory() as scratch:
        paths = {name: _stdin_as_file(Path(scratch)) if name == "-" else Path(name) for name in flags.inputs}
        source = _source(flags, paths, reads_connective=False)
        if flags.per_document and not source.origin:
            raise ValueError("--per_document needs documents. Name the table's column of text with --text_column.")
        if output and output.exists() and any(output.samefile(path) for path in source.paths):
            raise ValueError(f"--output {output} is the input. Choose another name.")
        if output and not flags.overwrite:
            if journal_path(output).exists() and not flags.resume:
                raise FileExistsError(f"{output} has an unfinished job. Pass --resume, or --overwrite to start again.")
            if output.exists() and not journal_path(output).exists():
                if not flags.resume:
                    raise FileExistsError(f"{output} exists. Pass --overwrite to replace it.")
                logger.info("%s is finished already. Pass --overwrite to make it again.", output)
                return
        if isinstance(sys.stdout, io.TextIOWrapper):  # JSON is UTF-8, whatever the terminal's encoding.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        pipe = load_pipeline(flags, device=flags.device, autocast=flags.autocast)
        if pipe.encoder.reads_connective and not source.origin:
            source = _source(flags, paths, reads_connective=True)
        Job(pipe, source, output, flags.level, flags.top_k, flags.per_document, flags.resume).run()


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser("predict", __doc__, usage="[--model MODEL] INPUT [--output FILE] [flags]")
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="A table; or text files, folders, or - for stdin.")
    parser.add_model()
    parser.add_argument("--output", type=Path, help=f"A file that ends in one of {', '.join(OUTPUT_SUFFIXES)}.")
    parser.add_argument("--text_column", help="Read each row of the table as a document, from this column.")
    for field in _PAIR_FIELDS:
        parser.add_argument(f"--{field}_column", help=f"The column of each pair's {field}, if it has another name.")
    parser.add_argument("--per_document", action="store_true", help="Write one row of features for each document.")
    parser.add_argument("--level", type=int, help="Merge senses to this depth. 1 is the top level.")
    parser.add_argument("--top_k", type=int, help="Add a `ranking` of this many senses.")
    parser.add_argument("--input_format", choices=_FORMATS, help="What the input is, if its name does not say.")
    parser.add_argument("--encoding", help="The input's encoding, if it is not UTF-8.")
    parser.add_argument("--device", type=_device, help="Such as cpu or cuda:1. By default a GPU, if there is one.")
    parser.add_argument(
        "--autocast", type=string_to_bool, help="true or false: use half precision. By default, on a CUDA GPU."
    )
    parser.add_argument("--resume", action="store_true", help="Go on with the job that was writing --output.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the output if it exists.")
    flags = parser.parse(argv)
    model_source("--model", flags.model_name_or_path)
    suffix = flags.output.suffix.lower() if flags.output else ".jsonl"
    for name in ("level", "top_k"):
        if getattr(flags, name) is not None and getattr(flags, name) < 1:
            raise ValueError(f"--{name} must be 1 or more, but got {getattr(flags, name)}.")
    if suffix not in OUTPUT_SUFFIXES or (flags.output and flags.output.is_dir()):
        raise ValueError(f"--output must be a file that ends in {', '.join(OUTPUT_SUFFIXES)}, not {flags.output}.")
    if flags.resume and not flags.output:
        raise ValueError("--resume needs the --output of the job.")
    if flags.per_document and (flags.top_k or suffix == ".html"):
        raise ValueError("--per_document gives a table with every sense, so it goes with neither --top_k nor a page.")
    if flags.text_column is not None and any(getattr(flags, f"{field}_column") for field in _PAIR_FIELDS):
        raise ValueError("Pass --text_column for documents, or the columns of pairs, but not both.")
    return flags


def _device(name: str) -> torch.device:
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError):
        raise argparse.ArgumentTypeError(f"this machine has no device {name!r}") from None


def _stdin_as_file(folder: Path) -> Path:
    """The input is read more than once."""
    with (folder / "stdin").open("ab") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return folder / "stdin"


def _source(flags: argparse.Namespace, paths: dict[str, Path], reads_connective: bool) -> Source:
    given = {field: getattr(flags, f"{field}_column") for field in ("text", *_PAIR_FIELDS)}
    fields = ["text"] if flags.text_column else _PAIR_FIELDS[: 3 if reads_connective else 2]
    columns = {field: given[field] or field for field in fields}
    return open_source(paths, flags.input_format, ReadOptions(flags.encoding), columns, any(given.values()))
