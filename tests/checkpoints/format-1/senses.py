"""Senses are dotted paths from general to specific, such as `Contingency.Cause.Reason`."""

from collections.abc import Iterable


def at_level(sense: str, level: int | None) -> str:
    """The sense cut to its first `level` parts; whole if `level` is None."""
    return ".".join(sense.split(".")[:level])


def falls_under(sense: str, label: str) -> bool:
    """Whether `sense` is `label` or a kind of it, in any letter case."""
    return f"{sense}.".casefold().startswith(f"{label}.".casefold())


def label_of(sense: str, labels: Iterable[str]) -> str | None:
    """The most specific of `labels` that `sense` falls under."""
    return max((label for label in labels if falls_under(sense, label)), key=len, default=None)
