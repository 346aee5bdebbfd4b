"""Reads gold senses and other systems' predictions from files, and lines them up row by row."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hf_cpkd.corpora import conll16
from hf_cpkd.corpora.columns import Row, column_key
from hf_cpkd.corpora.rows import read_rows
from hf_cpkd.corpora.table import list_cell, text_cell
from hf_cpkd.corpora.text import ReadOptions, at_line


class Labelled(NamedTuple):
    """A row of a gold or system file."""

    line: int
    id: str
    senses: list[str]
    type: str = ""


def read_gold_table(path: Path, options: ReadOptions) -> list[Labelled]:
    rows = read_rows(path, options, [("sense", "senses")], "That column holds the gold.")
    return [_labelled(path, number, row, "sense", "senses") for number, row in rows]


def read_system_table(path: Path, options: ReadOptions, column: str | None) -> list[Labelled]:
    """A system's file often holds the gold too, so its column is never guessed."""
    advice, labelled = "Name the system's column with --prediction_column.", []
    for number, row in read_rows(path, options, [column or "label"], advice):
        if column is None and (rivals := [key for key in row if key.startswith("pred")]):
            raise ValueError(f"{path} has both the columns 'label' and {rivals[0]!r}. {advice}")
        labelled.append(_labelled(path, number, row, column_key(column or "label")))
    return labelled


def _labelled(path: Path, number: int, row: Row, key: str, plural_key: str | None = None) -> Labelled:
    with at_line(path, number):
        return Labelled(number, text_cell(row.get("id")), list(filter(None, list_cell(row, key, plural_key))))


def read_conll16(path: Path, options: ReadOptions) -> list[Labelled]:
    relations = conll16.read_relations(path, options)
    return [Labelled(number, str(row["ID"]), row["Sense"], row["Type"]) for number, row in relations]


def _by_id(path: Path, rows: Iterable[Labelled]) -> dict[str, Labelled]:
    found: dict[str, Labelled] = {}
    for row in rows:
        if not row.id or found.setdefault(row.id, row) is not row:
            raise ValueError(f"{path}, line {row.line}: each row needs an id of its own, but this has {row.id!r}.")
    return found


def line_up(gold_path: Path, gold: Sequence[Labelled], path: Path, system: Sequence[Labelled]) -> list[str]:
    """The system's sense for each gold row: by id, or by position if either file has no ids."""
    for row in system:
        if len(row.senses) != 1:
            raise ValueError(f"{path}, line {row.line}: a prediction is exactly one sense, but this is {row.senses}.")
    if not all(any(row.id for row in rows) for rows in (gold, system)):
        if len(gold) != len(system):
            raise ValueError(
                f"{gold_path} has {len(gold)} rows and {path} has {len(system)}. Predict every row in order, or give "
                "both files an `id` column."
            )
        return [row.senses[0] for row in system]
    wanted, given = _by_id(gold_path, gold), _by_id(path, system)
    missing, extra = [name for name in wanted if name not in given], [name for name in given if name not in wanted]
    if missing or extra:
        raise ValueError(
            f"{path} does not predict the rows of {gold_path}: {len(missing)} are missing and {len(extra)} are not in "
            f"the gold, such as the id {(missing or extra)[0]!r}. Use the same split and relation types for both."
        )
    return [given[name].senses[0] for name in wanted]
