"""Finds a corpus's files: in a folder, in an archive or behind a URL."""

import hashlib
import logging
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import datasets
from datasets.utils.extract import Extractor

logger = logging.getLogger(__name__)

# A corpus is read in memory. PDTB 3.0 is some 30 MB.
MAX_BYTES = 2_000_000_000
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_SHARD = re.compile(r"\d+-of-\d+")
_SPLIT_WORDS = {"blind": "blind", "gentle": "gentle"} | {
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("train", "training"), "train"),
}


class Part(NamedTuple):
    """A file of relations, with what is known of it from outside: its split, its raw text and its document."""

    path: Path
    split: str | None = None
    text_path: Path | None = None
    doc_id: str | None = None


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVES)


def download(urls: Sequence[str], advice: str, immutable: bool = False) -> list[Path]:
    """Cached copies of `urls`. Immutable ones need no network after the first time."""
    config = datasets.DownloadConfig(use_etag=not immutable, disable_tqdm=True)
    manager = datasets.DownloadManager(download_config=config, record_checksums=False)
    try:
        return [Path(path) for path in manager.download(list(urls))]
    except Exception as error:  # The HTTP clients beneath datasets share no base class of errors.
        raise ConnectionError(f"Could not download from {urls[0].rpartition('/')[0]} ({error}). {advice}") from None


def local_root(source: str | os.PathLike[str]) -> Path:
    """The folder or file that `source` names. An archive is downloaded if need be, and unpacked into the cache."""
    name = os.fspath(source)
    if is_url(name):
        if not is_archive(name):
            raise ValueError(f"{name} is not the URL of an archive. Download the files and pass their folder.")
        return _unpack(download([name], "Download it yourself and pass its path as data_dir.")[0], name)
    path = Path(name).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{name} does not exist. Check the path given as data_dir or as a split's file.")
    return _unpack(path, name) if path.is_file() and is_archive(name) else path


def _unpack(archive: Path, name: str) -> Path:
    # Named by content, so that an edited archive is unpacked anew, and only when whole, so that a killed run is too.
    folder = Path(datasets.config.EXTRACTED_DATASETS_PATH, digest([archive]))
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            try:
                Extractor.extract(archive, Path(scratch, "root"), "zip" if name.lower().endswith(".zip") else "tar")
            except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise ValueError(f"{name} is not a whole archive ({error}). Download it again.") from None
            with suppress(OSError):  # Another process got there first.
                Path(scratch, "root").rename(folder)
    return folder


def files_under(root: Path) -> list[Path]:
    """`root` if it is a file, else the files below it, without hidden ones and what archivers and editors leave."""
    if root.is_file():
        return [root]
    found = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        found += [Path(folder, name) for name in names if not name.startswith((".", "~$")) and name != "Thumbs.db"]
    return sorted(found)


def not_found(root: Path, expected: str) -> FileNotFoundError:
    held = [root.name] if root.is_file() else sorted(path.name for path in root.iterdir())
    archives = [name for name in held if is_archive(name)]
    return FileNotFoundError(
        f"Found no {expected} in {root}, which holds {', '.join(held[:6]) or 'nothing'}{', ...' * (len(held) > 6)}. "
        + (f"To read an archive, pass {root / archives[0]}." if archives else "Set data_dir to the corpus's root.")
    )


def split_named_in(name: str) -> str | None:
    """The split that a file or folder name stands for, as in `eng.pdtb.gum_dev` or `en.blind-test`."""
    words = [word for word in re.findall("[a-z]+", name.lower()) if word in _SPLIT_WORDS]
    return "blind" if "blind" in words else _SPLIT_WORDS[words[-1]] if words else None


def parts_by_name(root: Path, paths: Sequence[Path]) -> list[Part]:
    """Each file in the split that its name or its folder's name gives. A lone file with no such name is `train`."""
    parts = [
        Part(path, split_named_in(path.stem) or (None if path == root else split_named_in(path.absolute().parent.name)))
        for path in paths
    ]
    if len(parts) == 1:
        return [parts[0]._replace(split=parts[0].split or "train")]
    if unnamed := ", ".join(str(part.path.relative_to(root)) for part in parts if not part.split):
        logger.warning("Not reading %s in %s: the name gives no split (train, dev, test).", unnamed, root)
    return [part for part in parts if part.split]


def one_source_per_split(root: Path, parts: Sequence[Part]) -> list[Part]:
    """Refuse to merge unrelated files into a split. Numbered shards of one file are fine."""
    sources: dict[str | None, Path] = {}
    for part in parts:
        first = sources.setdefault(part.split, part.path)
        if first.parent != part.path.parent or _SHARD.sub("", first.name) != _SHARD.sub("", part.path.name):
            raise ValueError(
                f"In {root}, both {first.relative_to(root)} and {part.path.relative_to(root)} could be the "
                f"{part.split} split. Pass one corpus's folder, or name the files with data_files (--train_file, "
                "--validation_file, --test_file)."
            )
    return list(parts)


def digest(paths: Iterable[Path], *settings: object) -> str:
    """A short hash of the files' contents and of `settings`."""
    hashed = hashlib.sha256(repr(settings).encode())
    for path in paths:
        with path.open("rb") as file:
            hashed.update(hashlib.file_digest(file, "sha256").digest())
    return hashed.hexdigest()[:20]


def check_size(paths: Sequence[Path]) -> None:
    if (size := sum(path.stat().st_size for path in paths)) > MAX_BYTES:
        raise ValueError(
            f"The files from {paths[0]} on hold {size / 1e9:.1f} GB, over the limit of {MAX_BYTES / 1e9:.0f} GB for "
            "a corpus. Pass a part of them."
        )
