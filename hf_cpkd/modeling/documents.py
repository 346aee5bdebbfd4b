"""Running text: its sentences, and the relation of each to the one before it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise, tee
from typing import Any, NamedTuple

from .openers import find_opener, opener_labels
from .predict import Arrays, Prediction, check_unicode, rank_senses
from .prompt import CONNECTIVE, Pair
from .senses import at_level
from .text import sentence_spans

Span = tuple[int, int]
# Gives the model's outputs for each pair, in order and lazily.
Reader = Callable[[Iterable[Pair]], Iterator[Arrays]]

# Over ten times the length of a long novel.
MAX_DOCUMENT_CHARACTERS = 50_000_000
_LINE_END = r"(?>\r\n?|[\n\x85\u2028])"
_PARAGRAPH_BREAK = re.compile(rf"{_LINE_END}[^\S\r\n]*{_LINE_END}|[\f\u2029]")
_WORD = re.compile(r"[^\s\ufeff]+")
_LETTER = re.compile(r"[^\W_]")
_LIST_NUMBER = re.compile(r"\d{1,3}[.)]")


class Link(NamedTuple):
    """Two adjacent sentences. `connective` is the one that opens the second, and `ranking` the senses, best first."""

    first: Span
    second: Span
    connective: str | None
    ranking: list[Prediction]


class Document(NamedTuple):
    text: str
    sentences: int
    links: list[Link]

    def pair(self, link: Link) -> Pair:
        return self.text[slice(*link.first)], self.text[slice(*link.second)]

    def relation(self, link: Link) -> dict[str, Any]:
        """The link as users get it, without its sense."""
        names = ("arg1", "arg2", "arg1_start", "arg1_end", "arg2_start", "arg2_end")
        fields = dict(zip(names, (*self.pair(link), *link.first, *link.second), strict=True))
        return {"type": "Explicit" if link.connective else "Implicit", **fields}


def check_text(text: Any, name: str) -> str:
    """The text, or an error that calls it `name`."""
    if not isinstance(text, str):
        raise ValueError(f"{name} is {text!r:.40}, not text. Pass either documents as strings, or pairs as dicts.")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise ValueError(f"{name} has over {MAX_DOCUMENT_CHARACTERS:,} characters. Split it into several documents.")
    check_unicode(text, name)
    return text


def paragraphs(text: str) -> Iterator[list[Span]]:
    """The sentences of each paragraph. A blank line ends a paragraph, and any other line end is a space."""
    cuts = [0, *(found.end() for found in _PARAGRAPH_BREAK.finditer(text)), len(text)]
    for start, end in pairwise(cuts):
        if sentences := _sentences(list(_WORD.finditer(text, start, end))):
            yield sentences


def _sentences(words: list[re.Match[str]]) -> list[Span]:
    # The splitter sees single spaces, so that wrapping changes nothing, and its offsets are mapped back.
    plain = " ".join(word[0] for word in words)
    if not _LETTER.search(plain):
        return []
    starts = list(accumulate((len(word[0]) + 1 for word in words), initial=0))

    def in_text(offset: int) -> int:
        index = bisect_right(starts, offset) - 1
        return words[index].start() + offset - starts[index]

    spans: list[Span] = []
    is_whole = True
    for start, end in sentence_spans(plain):
        # An emoji or a stray mark goes with the sentence before it, and the number of a list item with the next.
        if spans and not (is_whole and _LETTER.search(plain, start, end)):
            start = spans.pop()[0]
        spans.append((start, end))
        is_whole = bool(_LETTER.search(plain, start, end)) and not _LIST_NUMBER.fullmatch(plain, start, end)
    return [(in_text(start), in_text(end)) for start, end in spans]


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

    def split(self, text: str) -> Document:
        """The document with its links. Those that need the model have no ranking yet."""
        sentences, links = 0, []
        for spans in paragraphs(text):
            sentences += len(spans)
            for first, second in pairwise(spans):
                opener = find_opener(text[slice(*second)])
                connective = opener[0] if opener else None
                label = self._openers.get(connective or "")
                known = (
                    [{"label": at_level(label, self.level), "score": 1.0, "connective": connective}] if label else []
                )
                links.append(Link(first, second, connective, known))
        return Document(text, sentences, links)

    def label(self, texts: Iterable[str], read: Reader) -> Iterator[Document]:
        """Each document, in order, with all its rankings. Batches run across documents."""
        documents, ahead = tee(map(self.split, texts))
        outputs = read(document.pair(link) for document in ahead for link in document.links if not link.ranking)
        for document in documents:
            yield document._replace(
                links=[link if link.ranking else self._ranked(link, next(outputs)) for link in document.links]
            )

    def _ranked(self, link: Link, outputs: Arrays) -> Link:
        present = {"connective": link.connective} if link.connective else {}
        return link._replace(ranking=[sense | present for sense in rank_senses(outputs, self.config, self.level)])
