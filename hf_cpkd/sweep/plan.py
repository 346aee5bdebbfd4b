"""Reads a sweep file into the rows of its table, and the runs behind each row."""

import difflib
import hashlib
import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from hf_cpkd.evaluation.scoring import SCORE_NAMES
from hf_cpkd.presets import as_flags, load_recipe
from hf_cpkd.presets.files import read_preset

MAX_CELLS = 10_000
SPLITS = ("validation", "test", "blind", "gentle")
SENSE_MEASURES = ("precision", "recall", "f1")
_SCORES = [
    f"{split}_{name}" for split in SPLITS for name in (*SCORE_NAMES, "f1", "balanced_f1") if "level1" not in name
]
_SECTIONS = {
    "settings": dict,
    "systems": dict,
    "grid": dict,
    "seeds": list,
    "folds": list,
    "votes": dict,
    "paper": dict,
}


class Cell(NamedTuple):
    """One run: its folder below the sweep's, and the arguments of `hf-cpkd distill` and of any `pretrain` before it.

    `values` has each flag that the file and its recipe set, and `repeat` the run's seed and fold.
    """

    name: str
    argv: list[str]
    pretrain: list[str] | None
    values: dict[str, str]
    repeat: dict[str, Any]


class Row(NamedTuple):
    """A system at a point of the grid. `seeds` has, for each seed, the cells of its folds. A vote has `voters`."""

    name: str
    system: str
    point: dict[str, str]
    seeds: list[list[Cell]]
    paper: dict[str, float]
    voters: tuple[str, ...] = ()

    @property
    def cells(self) -> list[Cell]:
        return [cell for folds in self.seeds for cell in folds]

    def with_cells(self, change: Callable[[Cell], Cell]) -> "Row":
        return self._replace(seeds=[list(map(change, folds)) for folds in self.seeds])


def read_sweep(source: str) -> list[Row]:
    sweep = {name: value for name, value in read_preset("sweeps", source, "sweep").items() if value not in ("", None)}
    _check_shape(source, sweep)
    grid, paper = sweep.get("grid", {}), sweep.get("paper", {})
    systems = {name: values or {} for name, values in (sweep.get("systems") or {"run": {}}).items()}
    seeds, folds = sweep.get("seeds") or [None], sweep.get("folds") or [None]
    if (count := math.prod(map(len, (systems, seeds, folds, *grid.values())))) > MAX_CELLS:
        raise ValueError(f"The sweep {source} has {count:,} cells, over the limit of {MAX_CELLS:,}. Shrink its grid.")
    votes, rows = sweep.get("votes", {}), []
    for system, choice in itertools.product([*systems, *votes], itertools.product(*grid.values())):
        point = dict(zip(grid, map(str, choice), strict=True))
        name = _row_name(system, point)
        figures = {key: _figure(key, value) for key, value in (paper.get(name) or {}).items()}
        if system in votes:
            voters = tuple(_row_name(voter, point) for voter in votes[system])
            rows.append(Row(name, system, point, [[] for _ in seeds], figures, voters))
        else:
            values = sweep.get("settings", {}) | systems[system] | dict(zip(grid, choice, strict=True))
            rows.append(Row(name, system, point, [[_cell(name, values, s, f) for f in folds] for s in seeds], figures))
    if strays := set(paper) - {row.name for row in rows}:
        raise ValueError(f"The sweep {source} has a figure for {min(strays)!r}, but its rows are named like {name!r}.")
    return rows


def varied_flags(rows: Sequence[Row]) -> set[str]:
    """The flags that tell cells apart, and those that a cell's name states."""
    cells = [cell for row in rows for cell in row.cells]
    stated = {*map(flag_name, rows[0].point), *cells[0].repeat}
    return stated | {name for cell in cells for name, _ in cell.values.items() ^ cells[0].values.items()}


def flag_name(spelling: str) -> str:
    """One name for a flag, however a file or a command line spells it."""
    name = spelling.partition("=")[0].removeprefix("--").replace("-", "_")
    return "model" if name == "model_name_or_path" else name


def _figure(score: str, value: Any) -> float:
    if score not in _SCORES and score.rpartition(" ")[2] not in SENSE_MEASURES:
        raise ValueError(f"Under `paper`, {score!r} is no score. Write a name such as test_accuracy or `Temporal f1`.")
    if not re.fullmatch(r"\d+(\.\d*)?", str(value)):
        raise ValueError(f"Under `paper`, {score} needs a percentage, such as 64.0, but has {value!r}.")
    return float(value)


def _row_name(system: str, point: Mapping[str, str]) -> str:
    return ", ".join([system, *(f"{flag}={value}" for flag, value in point.items())])


def _check_shape(source: str, sweep: Mapping[str, Any]) -> None:
    for name, value in sweep.items():
        if name not in _SECTIONS:
            nearest = difflib.get_close_matches(name, _SECTIONS, 1)
            advice = f"Did you mean {nearest[0]}?" if nearest else f"Its keys are {', '.join(_SECTIONS)}."
            raise ValueError(f"The sweep {source} has the unknown key {name!r}. {advice}")
        if not isinstance(value, _SECTIONS[name]):
            raise ValueError(
                f"In the sweep {source}, {name} must be a {'list' if _SECTIONS[name] is list else 'mapping'}."
            )
    for name, values in [*sweep.get("systems", {}).items(), *sweep.get("paper", {}).items()]:
        if not isinstance(values or {}, dict):
            raise ValueError(f"In the sweep {source}, {name!r} needs a mapping, such as {{alpha: 0.4}}.")
    systems = sweep.get("systems", {})
    for name, voters in sweep.get("votes", {}).items():
        if name in systems or not isinstance(voters, list) or len(voters) < 2 or set(map(str, voters)) - set(systems):
            raise ValueError(
                f"In the sweep {source}, the vote {name!r} needs a name of its own, and a list of two or more of the "
                f"systems: {', '.join(systems)}."
            )
    axes = sweep.get("grid", {}) | {name: sweep[name] for name in ("seeds", "folds") if name in sweep}
    for name, values in axes.items():
        if not isinstance(values, list) or not values or len(set(map(str, values))) < len(values):
            raise ValueError(f"In the sweep {source}, {name} needs a list of values, each once.")


def _cell(row_name: str, values: Mapping[str, Any], seed: Any, fold: Any) -> Cell:
    repeat = {name: value for name, value in {"seed": seed, "fold": fold}.items() if value is not None}
    flags = {**values, **repeat}
    recipe = [str(flags.pop("recipe"))] if "recipe" in flags else []
    pretrain = flags.pop("pretrain", None)
    if pretrain is not None and not (isinstance(pretrain, dict) and as_flags(pretrain)):
        raise ValueError(f"In the row {row_name!r}, pretrain needs a mapping of flags, such as {{objective: ecp}}.")
    for name in flags:
        if meant := difflib.get_close_matches(name, ("recipe", "pretrain"), 1, 0.8):
            raise ValueError(f"The row {row_name!r} has the unknown key {name!r}. Did you mean {meant[0]}?")
    # The hash keeps apart names that differ only in what a file name cannot hold.
    row_folder = f"{_slug(row_name)[:80]}-{hashlib.sha256(row_name.encode()).hexdigest()[:6]}"
    run_folder = _slug("-".join(f"{name}-{value}" for name, value in repeat.items())) or "run"
    given = [*(load_recipe(*recipe) if recipe else {}).items(), *flags.items()]
    return Cell(
        f"{row_folder}/{run_folder}",
        [*recipe, *as_flags(flags)],
        as_flags(pretrain) if pretrain else None,
        {flag_name(name): str(value) for name, value in given},
        repeat,
    )


def _slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text).strip("-.")
