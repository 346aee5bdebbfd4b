"""Turn raw English text into explicit argument pairs, as JSON lines."""

import argparse
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import datasets

from hf_cpkd.cli.parsing import Parser, print_json
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.mining import passages
from hf_cpkd.mining.miner import mine

logger = logging.getLogger(__name__)

_OUTPUT_ENDINGS = (".jsonl", ".jsonl.gz", ".jsonl.bz2", ".jsonl.xz")


def main(argv: Sequence[str]) -> None:
    parser = Parser("mine", __doc__, usage="[DIR] --output FILE [flags]")
    parser.add_argument("source", nargs="?", help="A folder, an archive or a file of text, compressed or not.")
    parser.add_argument("--output", required=True, type=Path, help=f"The file to write: {', '.join(_OUTPUT_ENDINGS)}.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the output if it exists.")
    parser.add_argument("--encoding", default="utf-8", help="The files' encoding.")
    parser.add_argument("--dataset_name", help="In place of DIR, what `datasets` should stream: a Hub id or a folder.")
    parser.add_argument("--dataset_config_name", help="The dataset's configuration.")
    parser.add_argument("--split", default="train", help="The dataset's split.")
    parser.add_argument("--text_column", default="text", help="The dataset's column of text.")
    parser.add_argument("--num_shards", type=int, default=1, help="Jobs that share the input.")
    parser.add_argument("--shard_index", type=int, help="Which of them this is, from 0.")
    parser.add_argument(
        "--num_proc", type=int, default=_usable_cores(), help="Processes. By default one for each core."
    )
    flags = parser.parse(argv)
    if (flags.source is None) == (flags.dataset_name is None):
        raise ValueError("Pass either a folder of text or --dataset_name.")
    if flags.num_shards == 1 and flags.shard_index is None:
        flags.shard_index = 0
    if flags.shard_index not in range(flags.num_shards):
        raise ValueError(f"--shard_index must be from 0 to {flags.num_shards - 1}, but got {flags.shard_index}.")
    if flags.num_proc < 1:
        raise ValueError(f"--num_proc must be 1 or more, but got {flags.num_proc}.")
    if not flags.output.name.endswith(_OUTPUT_ENDINGS):
        raise ValueError(f"--output must end in one of {', '.join(_OUTPUT_ENDINGS)}, but is {flags.output.name}.")
    if flags.output.exists() and not flags.overwrite:
        raise FileExistsError(f"{flags.output} exists. Pass --overwrite to replace it.")
    ReadOptions(flags.encoding)  # Refuses an unknown one.
    counts = mine(_stream(flags) if flags.dataset_name else _files(flags), flags.output, flags.num_proc)
    if not counts["pairs"]:
        logger.warning("Found no pairs. Mining needs English prose with its punctuation.")
    print_json(counts)


def _usable_cores() -> int:
    # A cluster gives a job only some of its node's cores.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _files(flags: argparse.Namespace) -> Iterator[list[passages.Passage]]:
    root, paths = passages.text_files(Path(flags.source), flags.output)
    if flags.num_shards > 1 and flags.output.resolve().is_relative_to(root.resolve()):
        raise ValueError(f"Every shard must see the same files, so put --output outside {flags.source}.")
    if len(paths) >= flags.num_shards:  # Then no job needs to read another's part.
        return passages.in_batches(
            passages.from_files(root, paths[flags.shard_index :: flags.num_shards], flags.encoding)
        )
    return passages.in_batches(passages.from_files(root, paths, flags.encoding), flags.shard_index, flags.num_shards)


def _stream(flags: argparse.Namespace) -> Iterator[list[passages.Passage]]:
    rows = datasets.load_dataset(flags.dataset_name, flags.dataset_config_name, split=flags.split, streaming=True)
    name, shard = Path(flags.dataset_name).name, (flags.shard_index, flags.num_shards)
    if rows.num_shards >= flags.num_shards > 1:
        rows, name, shard = rows.shard(flags.num_shards, flags.shard_index), f"{name}:{flags.shard_index}", (0, 1)
    return passages.in_batches(passages.from_dataset(rows, flags.text_column, name), *shard)
