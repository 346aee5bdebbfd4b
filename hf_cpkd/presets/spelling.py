"""One spelling for each PDTB sense, whatever letter case a file uses."""

from functools import cache

from hf_cpkd.modeling.senses import at_level
from hf_cpkd.presets.files import FOLDER, read_file

_KNOWN = {
    sense.casefold(): sense
    for parent, kinds in read_file(FOLDER / "senses.yaml").items()
    for sense in (at_level(parent, 1), parent, *(f"{parent}.{kind}" for kind in kinds))
}


@cache
def spell_sense(sense: str) -> str:
    """The sense in PDTB spelling as far down as PDTB knows it, and as written from there."""
    parts = [" ".join(part.split()) for part in sense.split(".")]
    for depth in range(len(parts), 0, -1):
        if known := _KNOWN.get(".".join(parts[:depth]).casefold()):
            return ".".join([known, *parts[depth:]])
    return ".".join(parts)


def is_pdtb_sense(sense: str) -> bool:
    return sense.casefold() in _KNOWN
