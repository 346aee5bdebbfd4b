"""A strict parser of flags."""

import argparse
import difflib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from transformers import AutoTokenizer, HfArgumentParser, pipeline
from transformers.hf_argparser import string_to_bool

from hf_cpkd import presets
from hf_cpkd.modeling.configuration import TASK
from hf_cpkd.modeling.models import load_model

BUNDLED = "bundled"


class Parser(HfArgumentParser):
    """Refuses abbreviations, so that a new flag breaks no script, and names the nearest flag to an unknown one."""

    def __init__(self, command: str, description: str | None, *dataclass_types: type, usage: str = "[flags]") -> None:
        prog = f"hf-cpkd {command}"
        super().__init__(
            dataclass_types, prog=prog, usage=f"{prog} {usage}", description=description, allow_abbrev=False
        )
        for action in self._actions:
            if action.type is string_to_bool:  # Let `--bf16` stand alone, though its default is None.
                action.nargs, action.const = "?", True

    def add_model(self) -> None:
        """The flags of a command that runs a trained model."""
        self.add_argument(
            "--model_name_or_path", "--model", default=BUNDLED, help="A folder or Hub id. By default the bundled model."
        )
        self.add_argument("--trust_remote_code", action="store_true", help="Run the code in a subclass's checkpoint.")

    def action(self, name: str) -> argparse.Action | None:
        return self._option_string_actions.get(f"--{name}")

    def nearest(self, name: str) -> str:
        """A suggestion to follow the mention of an unknown name."""
        names = [
            option[2:] for option in self._option_string_actions if option.startswith("--") and "-" not in option[2:]
        ]
        close = difflib.get_close_matches(name, names, 1, 0.7) or [known for known in names if known.startswith(name)]
        return f"Did you mean --{close[0]}?" if close else f"See `{self.prog} --help`."

    def parse(self, argv: Sequence[str]) -> argparse.Namespace:
        for flag in (word.partition("=")[0] for word in argv if word.startswith("--")):
            if self.action(flag[2:]) is None:
                self.error(f"unknown flag {flag}. {self.nearest(flag[2:])}")
        return self.parse_args(argv)

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def fill(dataclass_type: Any, flags: argparse.Namespace) -> Any:
    """An instance of the dataclass, from its flags."""
    return dataclass_type(
        **{name: value for name, value in vars(flags).items() if name in dataclass_type.__dataclass_fields__}
    )


def model_source(flag: str, source: str) -> str:
    """The model's folder or Hub id. transformers takes a missing folder for a Hub id, and then complains of the id."""
    if Path(source, "config.json").is_file():
        return source
    if source == BUNDLED:
        return str(presets.BUNDLED_MODEL)
    if Path(source).exists():
        raise ValueError(f"{flag} {source} is not a model's folder: it has no config.json.")
    if source.startswith((".", "/", "~")) or source.count("/") > 1:
        raise FileNotFoundError(f"{flag} {source} does not exist. Pass a model's folder or its Hub id.")
    return source


def load_pipeline(flags: argparse.Namespace, **options: Any) -> Any:
    """The pipeline that the flags of `add_model` name."""
    source = model_source("--model", flags.model_name_or_path)
    model = load_model(source, trust_remote_code=flags.trust_remote_code)
    return pipeline(TASK, model, tokenizer=AutoTokenizer.from_pretrained(source), **options)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2))
