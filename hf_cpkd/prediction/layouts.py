"""The rows of the output: one for each pair, for each relation of a document, or for each document."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Any, NamedTuple

import pyarrow as pa

from hf_cpkd.corpora.columns import Row, column_key
from hf_cpkd.modeling.documents import DocumentLabeller, Sentence
from hf_cpkd.modeling.predict import Prediction, Reader, rank_senses, with_outputs
from hf_cpkd.prediction.inputs import Item

_SENSE = {"label": pa.string(), "score": pa.float64(), "connective": pa.string()}
_RELATION = dict.fromkeys(("type", "arg1", "arg2"), pa.string()) | dict.fromkeys(
    ("arg1_start", "arg1_end", "arg2_start", "arg2_end"), pa.int64()
)
_ORIGINS = {None: {}, "row": {"row": pa.int64()}, "file": {"file": pa.string()}}


class Labelled(NamedTuple):
    """An item with its pair's senses, best first, or with its document's labelled sentences."""

    item: Item
    ranking: Sequence[Prediction] = ()
    document: Iterator[Sentence] | None = None


def label_pairs(items: Iterable[Item], read: Reader, config: Any, level: int | None) -> Iterator[Labelled]:
    for item, outputs in with_outputs(((item, item.pair) for item in items), read):
        yield Labelled(item, rank_senses(outputs, config, level) if outputs else ())


def label_documents(items: Iterable[Item], read: Reader, labeller: DocumentLabeller) -> Iterator[Labelled]:
    items, ahead = tee(items)
    documents = labeller.label((item.text for item in ahead), read)
    return (Labelled(item, document=document) for item, document in zip(items, documents, strict=True))


@dataclass
class Layout:
    """`input_columns` are those to keep. With `senses`, each document gets one row of features."""

    input_columns: Sequence[str]
    origin: str | None
    top_k: int | None = None
    senses: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.added: dict[str, pa.DataType] = _ORIGINS[self.origin] | self._own_columns() | {"error": pa.string()}
        # Compared as tables are read, so that the output can be read again.
        ours, taken = set(map(column_key, self.added)), set(map(column_key, (*self.added, *self.input_columns)))
        self.renamed = {}
        for name in self.input_columns:
            new_name = name
            while column_key(name) in ours and column_key(new_name) in taken:
                new_name = f"input_{new_name}"
            self.renamed[name] = new_name
            taken.add(column_key(new_name))

    def _own_columns(self) -> dict[str, pa.DataType]:
        if self.senses:
            columns = {"sentences": pa.int64(), "relations": pa.int64(), "explicit_share": pa.float64()}
            for sense in self.senses:
                columns |= {f"{sense}_count": pa.int64(), f"{sense}_probability": pa.float64()}
            return columns
        ranking = {"ranking": pa.list_(pa.struct(_SENSE.items()))} if self.top_k else {}
        return _SENSE | (_RELATION if self.origin else {}) | ranking

    def rows(self, labelled: Labelled) -> Iterator[Row]:
        item, document = labelled.item, labelled.document
        if item.error:
            results: Iterable[Row] = [{"error": item.error}]
        elif document is None:
            results = [self._sense(labelled.ranking)]
        elif self.senses:
            results = [self._features(document)]
        else:
            results = (
                self._sense(sentence.ranking) | sentence.relation() for sentence in document if sentence.previous
            )
        kept = {self.renamed[name]: value for name, value in item.fields.items() if name in self.renamed}
        return (kept | dict.fromkeys(self.added) | item.origin | result for result in results)

    def _sense(self, ranking: Sequence[Prediction]) -> Row:
        return ranking[0] | ({"ranking": ranking[: self.top_k]} if self.top_k else {})

    def _features(self, document: Iterable[Sentence]) -> Row:
        sentences, explicit, counts, totals = 0, 0, Counter[str](), defaultdict[str, float](float)
        for sentence in document:
            sentences, explicit = sentences + 1, explicit + bool(sentence.connective)
            counts.update(sense["label"] for sense in sentence.ranking[:1])
            for sense in sentence.ranking:
                totals[sense["label"]] += sense["score"]
        features: Row = {"sentences": sentences, "relations": counts.total()}
        features |= {f"{sense}_count": counts[sense] for sense in self.senses}
        if relations := counts.total():
            features["explicit_share"] = explicit / relations
            features |= {f"{sense}_probability": totals[sense] / relations for sense in self.senses}
        return features
