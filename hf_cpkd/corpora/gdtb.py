"""GDTB (Liu et al., 2024), as laid out in the GUM repository: stand-off files and a list of splits."""

import logging
import re
from pathlib import Path

from hf_cpkd.corpora.files import Part, download, files_under, not_found
from hf_cpkd.corpora.text import ReadOptions

logger = logging.getLogger(__name__)

GUM_URL = "https://raw.githubusercontent.com/amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316"
_GOLD, _RAW = "rst/gdtb/pdtb/gold/00", "rst/gdtb/pdtb/raw/00"
_SPLITS = {"train": "train", "dev": "validation", "test": "test", "test2": "gentle"}
_ADVICE = "Clone https://github.com/amir-zeldes/gum and pass its folder as data_dir (--data_dir)."


def find(root: Path) -> list[Part]:
    checkouts = [
        path.parent for path in files_under(root) if path.name == "splits.md" and (path.parent / _GOLD).is_dir()
    ]
    if not checkouts:
        raise not_found(root, f"GUM repository (splits.md beside {_GOLD})")
    if len(checkouts) > 1:
        raise ValueError(f"{root} holds several copies of GUM. Set data_dir to one, such as {checkouts[0]}.")
    [checkout] = checkouts
    splits = _read_splits(checkout / "splits.md")
    if differing := sorted(set(splits) ^ {path.name for path in files_under(checkout / _GOLD)}):
        raise ValueError(
            f"{checkout / 'splits.md'} and {checkout / _GOLD} do not list the same documents: only one has "
            f"{', '.join(differing[:3])}. Take both from one version of GUM."
        )
    return [Part(checkout / _GOLD / name, split, checkout / _RAW / name, name) for name, split in splits.items()]


def fetch(url: str | None) -> list[Part]:
    """Download from the root of a copy of the repository, by default GitHub's at the tested commit."""
    base, pinned = (url or GUM_URL).rstrip("/"), url is None
    logger.info("Fetching GDTB from %s, or from the cache.", base)
    splits = _read_splits(download([f"{base}/splits.md"], _ADVICE, pinned)[0])
    gold, raw = (download([f"{base}/{folder}/{name}" for name in splits], _ADVICE, pinned) for folder in (_GOLD, _RAW))
    return [Part(*part) for part in zip(gold, splits.values(), raw, splits, strict=True)]


def _read_splits(path: Path) -> dict[str, str]:
    """Each document's split."""
    documents, split = {}, None
    for _, line in ReadOptions().lines(path):
        if line.startswith("#"):
            split = _SPLITS.get(line.strip("# ").lower())
        elif split and (item := re.fullmatch(r"\s*[*-]\s+(\w[\w-]*)\s*", line)):
            documents[item[1]] = split
    if not documents:
        raise ValueError(f"{path} lists no documents under headings such as `## train`. {_ADVICE}")
    return dict(sorted(documents.items()))
