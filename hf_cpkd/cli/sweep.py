"""Run a grid of settings, seeds and folds, and tabulate the scores. Other flags of `distill` apply to every cell."""

import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from hf_cpkd.cli import distill, pretrain
from hf_cpkd.cli.parsing import Parser
from hf_cpkd.corpora.catalog import CORPORA
from hf_cpkd.presets.files import bundled_names
from hf_cpkd.sweep.plan import Cell, Row, flag_name, read_sweep, varied_flags
from hf_cpkd.sweep.runner import Runner
from hf_cpkd.sweep.tables import write_tables

logger = logging.getLogger(__name__)

# With any other flag, the runs are no longer the paper's.
_SAME_PROTOCOL = ("--encoding", "--bf16", "--fp16", "--use_cpu", "--disable_tqdm", "--report_to", "--log")


def main(argv: Sequence[str]) -> None:
    parser = Parser("sweep", __doc__, usage="SWEEP --output_dir DIR [flags]")
    parser.add_argument("sweep", help=f"A YAML or JSON file, or one of: {', '.join(bundled_names('sweeps'))}.")
    parser.add_argument("--output_dir", required=True, type=Path, help="Where the cells and the tables go.")
    parser.add_argument("--data_dir", nargs="+", default=[], help="A path or, for several corpora, NAME=PATH for each.")
    parser.add_argument("--mined_pairs", nargs="+", default=[], help="For systems that pre-train: files from `mine`.")
    parser.add_argument("--pretrained_dir", type=Path, help="Keep pre-trained models here, for other sweeps to reuse.")
    parser.add_argument("--keep_weights", action="store_true", help="Keep every student and teacher.")
    flags, overrides = parser.parse_known_args(argv)
    if overrides and not overrides[0].startswith("--"):
        raise ValueError(f"Unexpected {overrides[0]!r}. Name the sweep first, and then the flags.")
    rows = _with_data(_with_pairs(read_sweep(flags.sweep), flags.mined_pairs), flags.data_dir, overrides)
    rows = [row for row in rows if set(row.voters) <= {other.name for other in rows}]
    _check_overrides(rows, overrides)
    _check_votes(rows)
    if any(row.paper for row in rows) and (
        changed := [f for f in overrides if f[:2] == "--" and not f.startswith(_SAME_PROTOCOL)]
    ):
        logger.info("With %s these are not the paper's runs, so its figures are left out.", changed[0])
        rows = [row._replace(paper={}) for row in rows]
    cells = [cell for row in rows for cell in row.cells]
    pretrained_folder = flags.pretrained_dir and flags.pretrained_dir.resolve()
    runner = Runner(distill.parse, pretrain.parse, flags.output_dir.resolve(), flags.keep_weights, pretrained_folder)
    jobs = runner.plan(cells)
    logger.info("%d of %d cells have results already.", len(cells) - len(jobs), len(cells))
    flags.output_dir.mkdir(parents=True, exist_ok=True)
    with redirect_stdout(sys.stderr):  # Trainer prints its log.
        failures = runner.run(jobs)
    print(write_tables(rows, flags.output_dir))
    if failures:
        listed = "".join(f"\n  {name}: {error}" for name, error in failures.items())
        raise ValueError(f"{len(failures)} of {len(cells)} cells failed. Run the sweep again to retry them.{listed}")


def _check_overrides(rows: Sequence[Row], overrides: Sequence[str]) -> None:
    names = {flag_name(word) for word in overrides if word.startswith("--")}
    if names & {"resume_from_checkpoint", "overwrite"}:
        raise ValueError("Repeat a sweep as it was to finish it, or pass another --output_dir to start anew.")
    if clashes := names & varied_flags(rows):
        raise ValueError(
            f"The sweep sets {min(clashes)} for each of its runs, so with --{min(clashes)} its table would be "
            "mislabelled. Change it in a copy of the sweep's file."
        )


def _check_votes(rows: Sequence[Row]) -> None:
    for vote in (row for row in rows if row.voters):
        voters = [distill.parse(row.cells[0].argv) for row in rows if row.name in vote.voters]
        tasks = [(voter.corpus, voter.run.label_set or voter.run.answer_set) for voter in voters]
        if any(task != tasks[0] for task in tasks):
            raise ValueError(f"The systems of the vote {vote.name!r} must have the same corpus and label set.")


def _with_pairs(rows: Sequence[Row], paths: Sequence[str]) -> list[Row]:
    """The rows with the user's mined pairs. With none, the rows that need them are left out."""
    if missing := [path for path in paths if not Path(path).is_file()]:
        raise FileNotFoundError(f"--mined_pairs {missing[0]} is not a file. Pass the output of `hf-cpkd mine`.")
    kept = [row for row in rows if paths or not any(map(_needs_pairs, row.cells))]
    if not any(row.cells for row in kept):
        raise ValueError("Every system of this sweep pre-trains. Pass --mined_pairs, the output of `hf-cpkd mine`.")
    if len(kept) < len(rows):
        logger.warning("Leaving out %d rows that pre-train: there are no --mined_pairs.", len(rows) - len(kept))

    def with_pairs(cell: Cell) -> Cell:
        return cell._replace(pretrain=[*(cell.pretrain or ()), "--train_file", *paths]) if _needs_pairs(cell) else cell

    return [row.with_cells(with_pairs) for row in kept]


def _needs_pairs(cell: Cell) -> bool:
    return cell.pretrain is not None and "train_file" not in map(flag_name, cell.pretrain)


def _with_data(rows: Sequence[Row], data_dirs: Sequence[str], overrides: Sequence[str]) -> list[Row]:
    """The rows with the user's flags and data. Given corpora by name, the rows of other corpora are left out."""
    named = {name: path for name, _, path in (entry.partition("=") for entry in data_dirs) if name in CORPORA and path}
    votes, rows = [row for row in rows if row.voters], [row for row in rows if row.cells]
    corpora = [distill.parse([*row.cells[0].argv, *overrides]).corpus.request().name for row in rows]
    if len(named) < len(data_dirs) and (len(data_dirs) > 1 or len(set(corpora)) > 1):
        raise ValueError(
            f"Pass --data_dir {' '.join(f'{name}=PATH' for name in dict.fromkeys(corpora))}, or some of them."
        )
    kept = []
    for row, corpus in zip(rows, corpora, strict=True):
        if named and corpus not in named:
            logger.warning("Leaving out %s: --data_dir has no %s.", row.name, corpus)
            continue
        extra = [*overrides, *(f"--data_dir={named.get(corpus, path)}" for path in data_dirs[:1])]
        kept.append(row.with_cells(partial(_with_flags, extra)))
    if not kept:
        raise ValueError(f"--data_dir names none of the sweep's corpora ({', '.join(dict.fromkeys(corpora))}).")
    return kept + votes


def _with_flags(flags: Sequence[str], cell: Cell) -> Cell:
    return cell._replace(argv=[*cell.argv, *flags])
