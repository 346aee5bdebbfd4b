"""A job of prediction. It reads its input through once, so that a fault shows at the start, and then labels it."""

import hashlib
import json
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet
from tqdm.auto import tqdm

from hf_cpkd.corpora import files
from hf_cpkd.corpora.columns import column_key
from hf_cpkd.modeling.documents import DocumentLabeller
from hf_cpkd.modeling.exported import ExportedModel
from hf_cpkd.modeling.predict import Arrays, Reader, windows
from hf_cpkd.modeling.prompt import Pair
from hf_cpkd.modeling.senses import at_level
from hf_cpkd.prediction import journal, page, writers
from hf_cpkd.prediction.inputs import Item, Source, Table
from hf_cpkd.prediction.layouts import Labelled, Layout, label_documents, label_pairs

logger = logging.getLogger(__name__)

OUTPUT_SUFFIXES = (".jsonl", ".csv", ".tsv", ".parquet", ".html")


def journal_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.unfinished")


@dataclass
class Job:
    pipe: Any
    source: Source
    output: Path | None = None
    level: int | None = None
    top_k: int | None = None
    per_document: bool = False
    resumes: bool = False

    def __post_init__(self) -> None:
        self.config = self.pipe.model.config
        self.labeller = DocumentLabeller(self.config, self.level) if self.source.origin else None
        self.suffix = self.output.suffix.lower() if self.output else ".jsonl"
        self.counts, self.columns, self.pairs_digest = Counter[str](), dict[str, None](), hashlib.sha256()

    def run(self) -> None:
        with self._marked_unfinished():
            self._survey()
        with _quiet("hf_cpkd.corpora"), _quiet("hf_cpkd.prediction.inputs"):  # The survey gave the readers' warnings.
            if self.output:
                self._write(self.output)
            else:
                layout = self._layout()
                writers.write_json_lines(self._rows(layout, self._labelled(self._in_windows)), sys.stdout)
                sys.stdout.flush()
        self._report()

    @contextmanager
    def _marked_unfinished(self) -> Iterator[None]:
        """After a kill, --resume must not take the output that was to be replaced for this job's."""
        mark = self.output and self.output.exists() and journal_path(self.output)
        is_new = mark and not mark.exists()
        if mark:
            mark.touch()
        try:
            yield
        except (ValueError, OSError):
            if mark and is_new:
                mark.unlink()
            raise

    def _survey(self) -> None:
        for item in tqdm(self.source, "Checking", unit=" inputs", leave=False, disable=None, delay=1):
            self.columns |= dict.fromkeys(item.fields)
            self.counts.update(inputs=1, errors=bool(item.error), characters=sum(map(len, (item.text, *item.pair))))
            if self.suffix == ".html" and self.counts["characters"] > page.MAX_CHARACTERS:
                raise ValueError(f"A page holds up to {page.MAX_CHARACTERS:,} characters. Pass a part of the input.")
            for pair in self._pairs_for_model(item):
                self.pairs_digest.update(json.dumps(pair).encode())
                self.counts["pairs"] += bool(pair)

    def _pairs_for_model(self, item: Item) -> Iterator[Pair]:
        """An empty pair stands for each item or sentence that has none, since those move the windows' bounds."""
        yield item.pair
        if self.labeller and not item.error:
            has_relations = False
            for sentence in self.labeller.split(item.text):
                has_relations |= bool(sentence.previous)
                yield sentence.pair_for_model()
            self.counts["without relations"] += not has_relations

    def _report(self) -> None:
        total = self.counts["inputs"]
        if count := self.counts["errors"]:
            logger.warning("%d of %d rows could not be labelled. Their `error` field says why.", count, total)
        if count := self.counts["without relations"]:
            logger.info("%d of %d documents have no two sentences in one paragraph, so no relation.", count, total)

    def _in_windows(self, pairs: Iterable[Pair]) -> Iterator[Arrays]:
        """As the journal batches them, so that the scores do not depend on where they are written."""
        return (outputs for window in windows(pairs, journal.WINDOW) for outputs in self.pipe.read(window))

    def _labelled(self, read: Reader) -> Iterator[Labelled]:
        with tqdm(desc="Labelling", total=self.counts["pairs"], unit=" pairs", disable=None, smoothing=0) as progress:

            def counted(pairs: Iterable[Pair]) -> Iterator[Arrays]:
                for outputs in read(pairs):
                    progress.update()
                    yield outputs

            if self.labeller:
                yield from label_documents(self.source, counted, self.labeller)
            else:
                yield from label_pairs(self.source, counted, self.config, self.level)

    def _labels(self) -> list[str]:
        if self.labeller:
            return self.labeller.labels
        return sorted({at_level(label, self.level) for label in self.config.label2id})

    def _layout(self) -> Layout:
        columns = list(self.columns)
        if isinstance(self.source, Table) and self.labeller and not self.per_document:
            # Repeated for each of its relations, a document would make the output grow with its length squared.
            columns = [name for name in columns if column_key(name) != column_key(self.source.columns["text"])]
        return Layout(columns, self.source.origin, self.top_k, self._labels() if self.per_document else ())

    @staticmethod
    def _rows(layout: Layout, labelled: Iterable[Labelled]) -> Iterator[dict[str, Any]]:
        return (row for item in labelled for row in layout.rows(item))

    def _write(self, output: Path) -> None:
        """The output is written from its start each time. Only the model's work, which is nearly all, is kept."""
        output.parent.mkdir(parents=True, exist_ok=True)
        identity = {"input": self.pairs_digest.hexdigest(), "model": self._model_digest(), "window": journal.WINDOW}
        identity["precision"] = self.pipe.autocast
        done = journal.Journal(journal_path(output), identity, self.resumes)
        labelled, layout = self._labelled(lambda pairs: done.read(pairs, self.pipe.read)), self._layout()
        rows, draft = self._rows(layout, labelled), output.with_name(f".{output.name}.draft")
        try:
            if self.suffix == ".parquet":
                types = self._input_types()
                writers.write_parquet(
                    rows, draft, {new: types[old] for old, new in layout.renamed.items()} | layout.added
                )
            else:
                # Half an emoji, which JSON input can hold, goes back out as the same escape.
                with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                    if self.suffix == ".html":
                        page.Page(self._labels(), self.top_k).write(labelled, file)
                    elif self.suffix == ".jsonl":
                        writers.write_json_lines(rows, file)
                    else:
                        columns = [*layout.renamed.values(), *layout.added]
                        writers.write_delimited(rows, file, columns, "," if self.suffix == ".csv" else "\t")
            draft.replace(output)
        finally:
            draft.unlink(missing_ok=True)
        done.path.unlink()

    def _input_types(self) -> dict[str, Any]:
        if isinstance(self.source, Table) and self.source.suffix == ".parquet":
            return {field.name: field.type for field in pyarrow.parquet.read_schema(self.source.path)}
        return writers.column_types(item.fields for item in self.source)

    def _model_digest(self) -> str:
        settings = {name: value for name, value in self.config.to_dict().items() if name[0] != "_"}
        digest = hashlib.sha256(json.dumps(settings | {"transformers_version": None}, sort_keys=True).encode())
        if isinstance(self.pipe.model, ExportedModel):
            digest.update(files.digest([self.pipe.model.path]).encode())
        for weights in self.pipe.model.parameters():
            digest.update(weights.detach().float().cpu().contiguous().numpy())
        return digest.hexdigest()


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    logging.getLogger(name).setLevel(logging.ERROR)
    try:
        yield
    finally:
        logging.getLogger(name).setLevel(logging.NOTSET)
