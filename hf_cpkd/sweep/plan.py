"""Reads a sweep file into the rows of its table, and the runs behind each row."""

import difflib
import hashlib
import itertools
import math
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hf_cpkd.presets import as_flags
from hf_cpkd.presets.files import read_preset

MAX_CELLS = 10_000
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
    """One run: its folder below the sweep's, and the arguments of `hf-cpkd distill` and of any `pretrain` before it."""

    name: str
    argv: list[str]
    pretrain: list[str] | None = None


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
        figures = {key: float(value) for key, value in (paper.get(name) or {}).items()}
        if system in votes:
            voters = tuple(_row_name(voter, point) for voter in votes[system])
            rows.append(Row(name, system, point, [[] for _ in seeds], figures, voters))
        else:
            values = sweep.get("settings", {}) | systems[system] | dict(zip(grid, choice, strict=True))
            rows.append(Row(name, system, point, [[_cell(name, values, s, f) for f in folds] for s in seeds], figures))
    if strays := set(paper) - {row.name for row in rows}:
        raise ValueError(f"The sweep {source} has a figure for {min(strays)!r}, but its rows are named like {name!r}.")
    return rows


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
    # The hash keeps apart names that differ only in what a file name cannot hold.
    row_folder = f"{_slug(row_name)[:80]}-{hashlib.sha256(row_name.encode()).hexdigest()[:6]}"
    run_folder = _slug("-".join(f"{name}-{value}" for name, value in repeat.items())) or "run"
    return Cell(f"{row_folder}/{run_folder}", [*recipe, *as_flags(flags)], as_flags(pretrain) if pretrain else None)


def _slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text).strip("-.")
