"""Reads the YAML and JSON files of presets, bundled or a user's own."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(__file__).parent
MAX_BYTES = 1_000_000


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    if repeated := [key for key, count in Counter(str(key) for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"{repeated[0]!r} is given twice")
    return {str(key): value for key, value in pairs}


class _TextLoader(yaml.BaseLoader):
    """Leaves every value a string, since YAML's own typing reads the word `no` as false and `1e-5` as text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        return _without_repeats(self.construct_pairs(node, deep=True))


def read_file(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a settings file. Is it the right file?")
    try:
        if path.suffix.lower() == ".json":
            return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        return yaml.load(path.read_bytes(), _TextLoader)
    except (ValueError, yaml.YAMLError) as error:
        raise ValueError(f"{path} is not valid UTF-8 YAML or JSON: {error}") from None


def bundled_names(folder: str) -> list[str]:
    return sorted(path.stem for path in (FOLDER / folder).glob("*.yaml"))


def read_preset(folder: str, name: str | os.PathLike[str], kind: str) -> dict[str, Any]:
    """The mapping in a bundled file of that name, or else in the user's file at that path."""
    names = bundled_names(folder)
    path = FOLDER / folder / f"{name}.yaml" if name in names else Path(name).expanduser()
    if not path.is_file():
        raise ValueError(f"Unknown {kind} {os.fspath(name)!r}. Pass one of {', '.join(names)}, or a YAML or JSON file.")
    content = read_file(path)
    if not isinstance(content, dict) or not content:
        raise ValueError(f"The {kind} in {path} must be a mapping, with entries of the form `name: value`.")
    return content
