"""Senses are dotted paths from general to specific, such as `Contingency.Cause.Reason`."""

from collections.abc import Iterable

TOP_LEVEL = ("Comparison", "Contingency", "Expansion", "Temporal")
# The negative label of each one-versus-all task, with the senses that it covers.
ALL_BUT = {f"All but {top}": [other for other in TOP_LEVEL if other != top] for top in TOP_LEVEL}


def at_level(sense: str, level: int | None) -> str:
    """The sense cut to its first `level` parts; whole if `level` is None."""
    return ".".join(sense.split(".")[:level])


def falls_under(sense: str, label: str) -> bool:
    """Whether `sense` is `label` or a kind of it, in any letter case."""
    return any(f"{sense}.".casefold().startswith(f"{kind}.".casefold()) for kind in (label, *ALL_BUT.get(label, ())))


def label_of(sense: str, labels: Iterable[str]) -> str | None:
    """The most specific of `labels` that `sense` falls under."""
    return max((label for label in labels if falls_under(sense, label)), key=len, default=None)
