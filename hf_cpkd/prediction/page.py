"""One self-contained HTML page of the text, with each connective in its place."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import IO

from hf_cpkd.modeling.documents import Sentence
from hf_cpkd.modeling.openers import find_opener
from hf_cpkd.modeling.predict import Prediction
from hf_cpkd.modeling.senses import at_level
from hf_cpkd.prediction.layouts import Labelled

# About a thousand essays. A browser takes many seconds over more.
MAX_CHARACTERS = 5_000_000
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Discourse relations</title>
<style>
body { font: 18px/2.1 Georgia, serif; max-width: 46em; margin: 1.5em auto; padding: 0 1em; color: #1c1c1c;
  background: #fff; overflow-wrap: anywhere }
h1, h2, header, small, .error { font-family: system-ui, sans-serif }
h1 { font-size: 1.4em; margin: 0 }
h2 { font-size: 1em; margin: 1.5em 0 0; border-bottom: 1px solid #ccc }
header { font-size: 14px }
header p { margin: .3em 0 }
mark { padding: .1em .4em; border-radius: .4em; white-space: nowrap; color: inherit; background: var(--colour) }
mark.explicit { background: none; box-shadow: inset 0 0 0 3px var(--colour) }
mark small { font-size: .65em }
.error { color: #a11; font-size: .8em }
</style>
<header>
<h1>Discourse relations</h1>
<p>A filled box is a predicted connective, with its sense and score. An outlined one was in the text.</p>
"""


class Page:
    def __init__(self, labels: Sequence[str], top_k: int | None) -> None:
        self.top_k = top_k
        # The senses of one top level get neighbouring hues, in alternating shades.
        tops = sorted({at_level(label, 1) for label in labels})
        self.colours = {}
        for index, top in enumerate(tops):
            family = sorted(label for label in labels if at_level(label, 1) == top)
            for place, label in enumerate(family):
                hue = 360 * (index + 0.7 * place / len(family)) / len(tops)
                self.colours[label] = f"hsl({hue:.0f} 70% {(80, 89)[place % 2]}%)"

    def write(self, items: Iterable[Labelled], file: IO[str]) -> None:
        legend = (f'<mark style="--colour: {colour}">{escape(label)}</mark>' for label, colour in self.colours.items())
        file.write(f"{_HEAD}<p>{' '.join(legend)}</p>\n</header>\n<main>\n")
        for index, (item, ranking, document) in enumerate(items):
            title = item.origin.get("file", f"Row {index}")
            if document is not None:
                file.write(f"<h2>{escape(title)}</h2>\n")
            if item.error:
                file.write(f'<p class="error">{escape(title)}: {escape(item.error)}</p>\n')
            elif document is not None:
                file.writelines(f"<p>{paragraph}</p>\n" for paragraph in self._paragraphs(item.text, document))
            else:
                first, second, *given = item.pair
                file.write(f"<p>{escape(first)} {self._mark(ranking, *given)} {escape(second)}</p>\n")
        file.write("</main>\n</html>\n")

    def _paragraphs(self, text: str, document: Iterable[Sentence]) -> Iterator[str]:
        """All of the text, also what lies outside any sentence."""
        paragraphs: list[list[Sentence]] = []
        for sentence in document:
            if not sentence.previous:
                paragraphs.append([])
            paragraphs[-1].append(sentence)
        done = 0
        for paragraph in paragraphs:
            if between := text[done : paragraph[0].span[0]].strip():
                yield escape(between)
            yield " ".join(map(self._sentence, paragraph))
            done = paragraph[-1].span[1]
        if rest := text[done:].strip():
            yield escape(rest)

    def _sentence(self, sentence: Sentence) -> str:
        text = sentence.text[slice(*sentence.span)]
        if not sentence.previous:
            return escape(text)
        if opener := find_opener(text):
            _, start, end = opener
            return f"{escape(text[:start])}{self._mark(sentence.ranking, text[start:end])}{escape(text[end:])}"
        return f"{self._mark(sentence.ranking)} {escape(text)}"

    def _mark(self, ranking: Sequence[Prediction], written: str = "") -> str:
        best = ranking[0]
        name = best["label"].rpartition(".")[2]
        tip = "\n".join(f"{sense['label']} {sense['score']:.2f}" for sense in ranking[: self.top_k or 3])
        word = escape(written) or f"<i>{escape(best['connective'] or '')}</i>"
        # A sense that was looked up has no probability to show.
        note = f"{escape(name)} {best['score']:.2f}" if ranking[1:] else escape(name)
        return (
            f'<mark class="{"explicit" if written else "implicit"}" style="--colour: {self.colours[best["label"]]}" '
            f'title="{escape(tip)}">{word} <small>{note}</small></mark>'
        )
