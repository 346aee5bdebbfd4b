"""Bounded samples of raw text for training. Ids are hashes of the content, so the lowest ones are a random choice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, pairwise, zip_longest

from hf_cpkd.corpora.record import Record
from hf_cpkd.mining.pairs import MAX_SENTENCE_CHARACTERS, mine_passages, raw_record
from hf_cpkd.mining.passages import Passage
from hf_cpkd.modeling.openers import find_opener
from hf_cpkd.modeling.sentences import sentences


class _Sample:
    """The distinct records with the lowest ids, out of any number."""

    def __init__(self, size: int) -> None:
        self.size, self._kept = size, dict[str, Record]()

    def add(self, record: Record) -> None:
        self._kept[record["id"]] = record
        if len(self._kept) > 2 * self.size:
            self._kept = {record["id"]: record for record in self.records()}

    def records(self) -> list[Record]:
        return [self._kept[key] for key in sorted(self._kept)[: self.size]]


def mined(passages: Iterable[Passage]) -> Iterator[Record]:
    return (record for passage in passages for record in mine_passages([passage])[0])


def explicit_sample(records: Iterable[Record], connectives: Collection[str], size: int) -> list[Record]:
    """Up to `size` pairs, shared among `connectives` as evenly as their counts allow, or "and" would drown the rest."""
    samples: dict[str, _Sample] = defaultdict(lambda: _Sample(size))
    for record in records:
        if (connective := "".join(record["connectives"][:1]).casefold()) in connectives:
            # As two sentences: where the connective was cut out, a small letter would give it away.
            arg1, arg2 = (text[0].upper() + text[1:] for text in (record["arg1"], record["arg2"]))
            samples[connective].add(raw_record(record["doc_id"], arg1, connective, arg2))
    turns = zip_longest(*(samples[connective].records() for connective in sorted(samples)))
    return list(islice(filter(None, chain.from_iterable(turns)), size))


def unlabelled_sample(passages: Iterable[Passage], size: int) -> list[Record]:
    """Up to `size` pairs of adjacent sentences with no connective between them."""
    sample = _Sample(size)
    for doc_id, text in passages:
        for arg1, arg2 in pairwise(text[slice(*span)] for _, span in sentences(text)):
            if max(len(arg1), len(arg2)) <= MAX_SENTENCE_CHARACTERS and not find_opener(arg2):
                sample.add(raw_record(doc_id, arg1, "", arg2))
    return sample.records()
