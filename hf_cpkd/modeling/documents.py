"""Running text: the relation of each sentence to the one before it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from .openers import find_opener, opener_labels
from .predict import Arrays, Prediction, Reader, check_unicode, rank_senses, with_outputs
from .prompt import CONNECTIVE, Pair
from .senses import at_level
from .sentences import Span, sentences

# About twenty long novels.
MAX_DOCUMENT_CHARACTERS = 100_000_000


class Sentence(NamedTuple):
    """A sentence of `text`. `ranking` has the senses of its tie to the `previous` one in its paragraph, best first."""

    text: str
    span: Span
    previous: Span | None
    # The one that opens it.
    connective: str | None = None
    ranking: Sequence[Prediction] = ()

    def pair(self) -> Pair:
        assert self.previous
        return self.text[slice(*self.previous)], self.text[slice(*self.span)]

    def pair_for_model(self) -> Pair:
        """Empty where the model is not needed."""
        return self.pair() if self.previous and not self.ranking else ()

    def relation(self) -> dict[str, Any]:
        """The relation as users get it, without its sense."""
        assert self.previous
        names = ("arg1", "arg2", "arg1_start", "arg1_end", "arg2_start", "arg2_end")
        fields = dict(zip(names, (*self.pair(), *self.previous, *self.span), strict=True))
        return {"type": "Explicit" if self.connective else "Implicit", **fields}


def check_text(text: Any, name: str) -> str:
    """The text, or an error that calls it `name`."""
    if not isinstance(text, str):
        raise ValueError(f"{name} is {text!r:.40}, not text. Pass either documents as strings, or pairs as dicts.")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise ValueError(f"{name} has over {MAX_DOCUMENT_CHARACTERS:,} characters. Split it into several documents.")
    check_unicode(text, name)
    return text


class DocumentLabeller:
    """Labels documents for one model. An opening connective gives its sense, and the model is asked for the rest."""

    def __init__(self, config: Any, level: int | None = None) -> None:
        if CONNECTIVE in config.template:
            raise ValueError("This model is for explicit relations, and takes only pairs with their `connective`.")
        self.config, self.level, self._openers = config, level, opener_labels(config)

    @property
    def labels(self) -> list[str]:
        """Every label that a relation can get."""
        return sorted({at_level(label, self.level) for label in (*self.config.label2id, *self._openers.values())})

    def split(self, text: str) -> Iterator[Sentence]:
        """The document's sentences. Those that need the model have no ranking yet."""
        for previous, span in sentences(text):
            opener = find_opener(text[slice(*span)]) if previous else None
            connective = opener[0] if opener else None
            label = self._openers.get(connective or "")
            known = [{"label": at_level(label, self.level), "score": 1.0, "connective": connective}] if label else []
            yield Sentence(text, span, previous, connective, known)

    def label(self, texts: Iterable[str], read: Reader) -> Iterator[Iterator[Sentence]]:
        """Each document's sentences, to be read before the next document's. Batches run across documents."""
        for _, document in groupby(with_outputs(self._steps(texts), read), key=lambda step: step[0][0]):
            yield (self._ranked(sentence, outputs) for (_, sentence), outputs in document if sentence)

    def _steps(self, texts: Iterable[str]) -> Iterator[tuple[tuple[int, Sentence | None], Pair]]:
        for index, text in enumerate(texts):
            yield (index, None), ()  # So that an empty document has its group too.
            yield from (((index, sentence), sentence.pair_for_model()) for sentence in self.split(text))

    def _ranked(self, sentence: Sentence, outputs: Arrays) -> Sentence:
        if not outputs:
            return sentence
        present = {"connective": sentence.connective} if sentence.connective else {}
        ranking = rank_senses(outputs, self.config, self.level)
        return sentence._replace(ranking=[sense | present for sense in ranking])
