"""Where the sentences of a document are, whatever its wrapping and however long its paragraphs."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise

Span = tuple[int, int]

# A longer paragraph is split piece by piece. Sentences that end in a piece's last part wait for the next piece.
PIECE_CHARACTERS, UNSURE_CHARACTERS = 50_000, 2_000
_LINE_END = r"(?>\r\n?|[\n\x85\u2028])"
_PARAGRAPH_BREAK = re.compile(rf"{_LINE_END}[^\S\r\n]*{_LINE_END}|[\f\u2029]")
_WIDE_GAP = re.compile(r"\s\s+")
_LETTER = re.compile(r"[^\W_]")
_LIST_NUMBER = re.compile(r"\d{1,3}[.)]")
# The splitter runs on after `She said, "Wait for me."`
_STOP_INSIDE_QUOTES = re.compile(r'[a-z\d]{2}\.["\u201d)](\s+)["\u201c(]?[A-Z]')
# A quotation, or a mark that the splitter would take for the start of one: that of 6", of '90s or of an emoticon.
_QUOTATION_OR_STRAY = re.compile(
    r"""(?=["'\u2018()])"""  # Only for speed: it rules out nearly every position at once.
    r"""(?:(?<!\w)"[^"]{1,500}"|((?<=\d)"|(?<!\w)['\u2018](?=\d0s)|(?<=[:;])[()]|(?<=:-)[()]))"""
)


def sentence_spans(text: str) -> list[Span]:
    """The splitter's sentences in a short text with single spaces."""
    try:
        from sentencex import get_sentence_boundaries
    except ImportError as error:
        raise ImportError("Splitting text into sentences needs sentencex: pip install sentencex") from error
    spans = []
    for found in get_sentence_boundaries("en", text):
        if sentence := found["text"].strip():
            start = found["end_index"] - len(found["text"].lstrip())
            end = start + len(sentence)
            for stop in _STOP_INSIDE_QUOTES.finditer(text, start, end):
                spans.append((start, stop.start(1)))
                start = stop.end(1)
            spans.append((start, end))
    return spans


def sentences(text: str) -> Iterator[tuple[Span | None, Span]]:
    """Each sentence, after the one before it in its paragraph. A blank line ends a paragraph."""
    cuts = chain([0], (found.end() for found in _PARAGRAPH_BREAK.finditer(text)), [len(text)])
    for start, end in pairwise(cuts):
        previous = None
        for span in _in_paragraph(text, start, end):
            yield previous, span
            previous = span


def _in_paragraph(text: str, start: int, end: int) -> Iterator[Span]:
    waiting: list[Span] = []
    while True:
        limit = min(start + PIECE_CHARACTERS, end)
        spans = _in_piece(text, start, limit) or waiting[:1]
        if waiting:  # An endless sentence began before this piece.
            spans[0] = (waiting[0][0], spans[0][1])
        if limit == end:
            yield from spans
            return
        sure = limit - UNSURE_CHARACTERS
        yield from (span for span in spans if span[1] <= sure)
        waiting = [span for span in spans if span[1] > sure]
        start = max(waiting[0][0], sure - UNSURE_CHARACTERS) if waiting else limit


def _in_piece(text: str, piece_start: int, piece_end: int) -> list[Span]:
    piece = text[piece_start:piece_end].replace("\ufeff", " ")
    # The splitter sees single spaces, so that wrapping changes nothing, and its offsets are mapped back.
    plain = " ".join(piece.split())
    if not _LETTER.search(plain):
        return []
    # From each of `starts` on, `plain` lacks that many characters of the piece.
    starts, lacking = [0], [len(piece) - len(piece.lstrip())]
    for gap in _WIDE_GAP.finditer(piece, lacking[0]):
        lacking.append(lacking[-1] + len(gap[0]) - 1)
        starts.append(gap.end() - lacking[-1])

    def in_text(offset: int) -> int:
        return piece_start + offset + lacking[bisect_right(starts, offset) - 1]

    spans: list[Span] = []
    is_whole = True
    for start, end in sentence_spans(_QUOTATION_OR_STRAY.sub(lambda found: "*" if found[1] else found[0], plain)):
        # An emoji or a stray mark goes with the sentence before it, and the number of a list item with the next.
        if spans and not (is_whole and _LETTER.search(plain, start, end)):
            start = spans.pop()[0]
        spans.append((start, end))
        is_whole = bool(_LETTER.search(plain, start, end)) and not _LIST_NUMBER.fullmatch(plain, start, end)
    return [(in_text(start), in_text(end)) for start, end in spans]
