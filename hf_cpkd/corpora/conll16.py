"""The CoNLL-2016 shared task's `relations.json`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hf_cpkd.corpora.files import Part, files_under, not_found, one_source_per_split, parts_by_name
from hf_cpkd.corpora.record import Record, make_record, spell_type
from hf_cpkd.corpora.table import list_cell, text_cell
from hf_cpkd.corpora.text import ReadOptions, at_line

_SPANS = ("Arg1", "Arg2", "Connective")


def find(root: Path) -> list[Part]:
    paths = [
        path
        for path in files_under(root)
        if path == root
        or path.name == "relations.json"
        or (path.name == "relations-no-senses.json" and not path.with_name("relations.json").exists())
    ]
    if not (parts := parts_by_name(root, paths)):
        raise not_found(root, "relations.json in a folder named after its split")
    return one_source_per_split(root, parts)


def read_relations(path: Path, options: ReadOptions) -> Iterator[tuple[int, dict[str, Any]]]:
    """The relations of a gold or system file, checked, with `Sense` a list and `Type` filled in."""
    for number, relation in options.json_objects(path):
        with at_line(path, number):
            if missing := [key for key in ("DocID", "ID", *_SPANS) if relation.get(key) in (None, "")]:
                raise ValueError(f"the relation has no {', '.join(missing)}. Is this a CoNLL-2016 file?")
            if "Sense" not in relation or "Type" not in relation:
                raise ValueError("the relation needs the keys Sense and Type, even if they are empty.")
            if wrong := [key for key in _SPANS if not isinstance(relation[key], dict)]:
                raise ValueError(f"{wrong[0]} must be an object with RawText and TokenList.")
            # Where the type is withheld, only an explicit connective has tokens.
            inferred = "Explicit" if relation["Connective"].get("TokenList") else "Implicit"
            relation["Type"] = spell_type(text_cell(relation["Type"]) or inferred)
            relation["Sense"] = list(filter(None, list_cell(relation, "Sense", None)))
            relation["ID"], relation["DocID"] = _identifier(relation["ID"]), text_cell(relation["DocID"])
        yield number, relation


def _identifier(value: Any) -> int | str:
    text = text_cell(value)
    return int(text) if text.isdecimal() else text


def read(part: Part, options: ReadOptions) -> Iterator[Record]:
    for number, relation in read_relations(part.path, options):
        with at_line(part.path, number):
            arg1, arg2, connective = (relation[key].get("RawText") or "" for key in _SPANS)
            if not all(isinstance(text, str) for text in (arg1, arg2, connective)):
                raise ValueError("RawText must be text.")
            # A connective is kept only beside its sense, so a file without senses cannot leak it. The format has room
            # for one implicit connective, which is the first sense's.
            labels = [
                (sense, connective if index == 0 or relation["Type"] != "Implicit" else "")
                for index, sense in enumerate(relation["Sense"])
            ]
            yield make_record(relation["DocID"], relation["Type"], arg1, arg2, labels, str(relation["ID"]))


def system_relation(relation: dict[str, Any], sense: str) -> dict[str, Any]:
    """A line of `output.json`, where a token is its index in the document."""
    tokens = {
        key: {
            "TokenList": [
                token[2] if isinstance(token, list) else token for token in relation[key].get("TokenList") or []
            ]
        }
        for key in _SPANS
    }
    return {"DocID": relation["DocID"], "ID": relation["ID"], "Type": relation["Type"], "Sense": [sense], **tokens}
