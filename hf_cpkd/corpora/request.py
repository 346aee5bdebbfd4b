"""What a user asks to load, and the splits of records that answer it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hf_cpkd.corpora import files, splits, table
from hf_cpkd.corpora.catalog import get_corpus
from hf_cpkd.corpora.files import Part
from hf_cpkd.corpora.record import TYPES, Record, is_masked, spell_type
from hf_cpkd.corpora.text import ReadOptions
from hf_cpkd.presets.files import FOLDER
from hf_cpkd.presets.spelling import is_pdtb_sense

Source = str | os.PathLike[str]
DataFiles = Source | Mapping[str, Source | Sequence[Source]]

MASKED = "text masked with underscores"
_SPLIT_ORDER = ("train", "validation", "test")


class NoRowsError(ValueError):
    """The files were read, and hold no row that was asked for."""


@dataclass
class Request:
    """The arguments of `load_corpus`, checked, with the corpus's defaults filled in."""

    name: str
    data_dir: Source | None = None
    data_files: DataFiles | None = None
    split_scheme: str | None = None
    fold: int | None = None
    split_seed: int = 0
    types: str | Sequence[str] | None = None
    encoding: str | None = None
    columns: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        self.corpus = get_corpus(self.name)
        self.scheme = self.split_scheme or ("given" if self.data_files else self.corpus.split_scheme)
        splits.check_scheme(self.scheme, self.fold)
        names = [self.types] if isinstance(self.types, str) else self.types or ["Implicit"]
        wanted = TYPES if "all" in names else [spell_type(name) for name in names]
        self.kept_types = [name for name in TYPES if name in wanted]
        if self.columns and (self.name != "table" or set(self.columns) - set(table.FIELDS)):
            raise ValueError(f"`columns` is for the corpus `table`, and its keys are among {', '.join(table.FIELDS)}.")
        if any((self.columns or {}).get(name) == "" for name in ("arg1", "arg2")):
            raise ValueError("A table's arg1 and arg2 cannot be ignored. Give their columns' names.")
        if self.name == "sample" and (self.data_dir or self.data_files):
            raise ValueError("The corpus `sample` is bundled and takes no files. Your own files are a `table`.")
        self.options = ReadOptions(self.encoding, self.corpus.encoding, dict(self.columns or {}))

    @cached_property
    def parts(self) -> list[Part]:
        if self.data_files:
            named = self.data_files if isinstance(self.data_files, Mapping) else {"train": self.data_files}
            return [
                part._replace(split=str(split))
                for split, sources in named.items()
                for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)
                for part in self.corpus.find(files.local_root(self._beside_data_dir(source)))
            ]
        source = None if self.data_dir is None else os.fspath(self.data_dir)
        if self.corpus.fetch and (source is None or (files.is_url(source) and not files.is_archive(source))):
            return self.corpus.fetch(source)
        if source is None:
            raise ValueError(f"The corpus {self.name} needs your copy: pass data_dir (--data_dir) or a split's file.")
        return self.corpus.find(files.local_root(source))

    def _beside_data_dir(self, source: Source) -> Source:
        return source if self.data_dir is None else files.local_root(self.data_dir) / Path(source).expanduser()

    @property
    def paths(self) -> list[Path]:
        paths = [path for part in self.parts for path in (part.path, part.text_path) if path and path.exists()]
        files.check_size(paths)
        return paths

    def digest(self) -> str:
        """Changes when the files, the options or the readers do, so that the cache is never stale."""
        readers = [*sorted(Path(__file__).parent.glob("*.py")), FOLDER / "senses.yaml", FOLDER / "spelling.py"]
        names = [(part.path.name, part.split) for part in self.parts]
        settings = (self.name, self.scheme, self.fold, self.split_seed, self.kept_types, self.options)
        return files.digest([*self.paths, *readers], names, settings)

    def read(self) -> tuple[dict[str, list[Record]], dict[str, Any]]:
        """The splits that have rows, and their provenance: how they were made, and what was left out."""
        by_split: dict[str, list[Record]] = defaultdict(list)
        left_out: dict[str, Counter[str]] = defaultdict(Counter)
        readable, masked_documents = set[str](), set[str]()
        for split, record in self._records():
            masked = is_masked(record)
            if record["type"] in TYPES:
                (masked_documents if masked else readable).add(record["doc_id"])
            if record["type"] not in self.kept_types:
                left_out[split][f"type {record['type']}"] += 1
            elif split == splits.UNUSED:
                left_out[split][f"section outside the {self.scheme} scheme"] += 1
            elif masked:
                left_out[split][MASKED] += 1
            else:
                by_split[split].append(record)
        if not by_split:
            raise NoRowsError(
                self._why_empty(sum(left_out.values(), Counter()), bool(masked_documents and not readable))
            )
        self._divide(by_split)
        senses = Counter(sense for rows in by_split.values() for record in rows for sense in record["senses"])
        provenance = {
            "corpus": self.name,
            "split_scheme": self.scheme,
            "fold": self.fold,
            "split_seed": self.split_seed,
            "types": self.kept_types,
            "left_out": left_out,
            "masked_documents": len(masked_documents - readable),
            "unknown_senses": {sense: count for sense, count in senses.items() if not is_pdtb_sense(sense)},
        }
        order = dict.fromkeys([*_SPLIT_ORDER, *sorted(by_split)])
        return {split: by_split[split] for split in order if by_split[split]}, provenance

    def _records(self) -> Iterator[tuple[str, Record]]:
        """Every record with its split; under `cv10` that is `train`, until `_divide` deals them out."""
        sources: dict[tuple[str, str], Path] = {}
        unnamed: Counter[str | None] = Counter()
        for part in self.parts:
            records = list(self.corpus.read(part, self.options))
            if not records and part.split and not part.text_path:
                raise ValueError(f"{part.path} has no rows. Fill it in, or leave the file out.")
            for split, record in zip(self._splits_of(part, records), records, strict=True):
                unnamed[part.split] += 1
                record["id"] = record["id"] or f"{part.split}:{unnamed[part.split]}"
                if (split, record["id"]) in sources:
                    first = sources[split, record["id"]]
                    where = f"twice in {first}" if first == part.path else f"in both {first} and {part.path}"
                    raise ValueError(f"The id {record['id']!r} is {where}. Keep one copy, or give each row its own id.")
                sources[split, record["id"]] = part.path
                yield split, record

    def _splits_of(self, part: Part, records: Sequence[Record]) -> list[str]:
        if self.scheme in ("none", "cv10"):
            return ["train"] * len(records)
        if self.scheme != "given":
            return splits.wsj_splits([record["doc_id"] for record in records], self.scheme, self.fold or 0)
        if part.split is None:
            raise ValueError(f"The corpus {self.name} gives no splits. Use a split_scheme such as ji or none.")
        return [part.split] * len(records)

    def _divide(self, by_split: dict[str, list[Record]]) -> None:
        if self.scheme == "cv10":
            pooled = by_split.pop("train")
            dealt = splits.cross_validation_splits(pooled, self.fold or 0, self.split_seed)
            for split, record in zip(dealt, pooled, strict=True):
                by_split[split].append(record)
        elif self.name == "table" and self.scheme == "given" and "validation" not in by_split:
            by_split["train"], by_split["validation"] = splits.hold_out(by_split["train"], self.split_seed)

    def _why_empty(self, left_out: Counter[str], wholly_masked: bool) -> str:
        where = self.data_dir or self.parts[0].path
        if wholly_masked:
            return (
                f"All text in {where} is masked with underscores, as licensed corpora are distributed, so it cannot "
                "be trained on or scored. Restore the text from your licensed copy, with the script that comes with "
                "the files."
            )
        reasons = ", ".join(f"{reason} ({count})" for reason, count in left_out.items())
        return f"No {' or '.join(self.kept_types)} rows in {where}. " + (
            f"Left out: {reasons}. Check `types` and `split_scheme`." if reasons else "Its files are empty."
        )
