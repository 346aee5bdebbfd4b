"""GDTB's raw documents with their stand-off rows, for benchmarks that need the offsets."""

from collections.abc import Iterator

from hf_cpkd.corpora.request import Request


def documents(data_dir: str | None, split: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each document's text, and the fields of each of its rows."""
    for part in Request("gdtb", data_dir).parts:
        if part.split == split and "_reddit_" not in part.path.name and part.text_path:  # Reddit's text is masked.
            rows = [line.split("|") for line in part.path.read_text(encoding="utf-8").splitlines()]
            yield part.text_path.read_text(encoding="utf-8"), rows
