"""The connectives that tie a sentence to the one before it, and the sense that each usually has there."""

import re
from typing import Any

from .senses import label_of
from .text import ONLY_SUBJECTS, SUBORDINATORS, joins_clauses, words_of

# Each sense is named as in PDTB 3.0 and then, where that differs, as in PDTB 2.0 and CoNLL-2016.
_PHRASES = {
    ("Comparison.Concession",): (
        "nevertheless, nonetheless, still, even so, regardless, then again, even though, although, though"
    ),
    ("Comparison.Contrast",): (
        "but, however, yet, whereas, in contrast, by contrast, by comparison, conversely, on the contrary, "
        "on the other hand"
    ),
    ("Comparison.Similarity", "Expansion.Conjunction"): "similarly, likewise",
    ("Contingency.Cause.Reason",): "because, for, after all",
    ("Contingency.Cause.Result",): "so, thus, therefore, hence, consequently, accordingly, as a result",
    ("Expansion.Conjunction",): (
        "and, also, nor, plus, besides, further, furthermore, moreover, additionally, in addition, separately"
    ),
    ("Expansion.Disjunction", "Expansion.Alternative"): "or, alternatively, as an alternative",
    ("Expansion.Equivalence", "Expansion.Restatement"): "in other words, that is",
    ("Expansion.Exception",): "except, otherwise",
    ("Expansion.Instantiation",): "for example, for instance",
    ("Expansion.Level-of-detail", "Expansion.Restatement"): (
        "in fact, indeed, specifically, in particular, in short, in sum, overall"
    ),
    ("Expansion.Substitution", "Expansion.Alternative.Chosen alternative"): "instead, rather",
    ("Temporal.Asynchronous.Precedence",): (
        "then, later, next, finally, afterward, afterwards, thereafter, subsequently, eventually, ultimately, "
        "in turn, in the end"
    ),
    ("Temporal.Asynchronous.Succession",): "previously, earlier",
    ("Temporal.Synchronous", "Temporal.Synchrony"): (
        "meanwhile, meantime, in the meantime, simultaneously, at the same time"
    ),
}
_SENSES = {phrase: senses for senses, phrases in _PHRASES.items() for phrase in phrases.split(", ")}
_OPENER = re.compile(
    r"\W*(" + "|".join(sorted(_SENSES, key=len, reverse=True)).replace(" ", r"\s+") + r")(?![\w'\u2019-])",
    re.IGNORECASE,
)
_LOOKS_AHEAD = 2000  # Characters. A sentence may be endless.
_DEGREES = {"far", "much", "many", "few", "little", "long", "often"}
# With the next word, these make a phrase of degree or time.
_MAKES_A_PHRASE = {
    **dict.fromkeys(("so", "yet"), _DEGREES | {"called", "another", "again", "more"}),
    "however": {"far", "much", "long", "hard", "well", "good", "bad", "small", "large", "great", "difficult"},
    "thus": {"far"},
}


def find_opener(sentence: str) -> tuple[str, int, int] | None:
    """The connective that ties the sentence to the previous one, in lower case, and its span."""
    if not (found := _OPENER.match(sentence)):
        return None
    connective, after = " ".join(found[1].casefold().split()), words_of(sentence[found.end() :][:_LOOKS_AHEAD])
    if not after or connective not in _SENSES:  # IGNORECASE also matches a dotless i.
        return None
    if connective in SUBORDINATORS:
        # "Because it rained, we left" has both its arguments, and its tie to the previous sentence is implicit.
        has_two_clauses = "," in after or not ONLY_SUBJECTS.isdisjoint(after[1:])
        is_tie = after[0] == "," or (not has_two_clauses and joins_clauses(connective, [], after))
    elif after[0] in _MAKES_A_PHRASE.get(connective, ()):
        is_tie = False
    elif connective in ("and", "but", "or", "nor", "so", "yet"):
        is_tie = True
    else:
        is_tie = after[0] == "," or (connective != "that is" and joins_clauses(connective, [], after))
    return (connective, *found.span(1)) if is_tie else None


def opener_labels(config: Any) -> dict[str, str]:
    """Each opener's label for a model: by its usual sense or, failing that, as one of the model's answers."""
    answers = zip(config.answers, config.answer_label_ids, strict=True)
    labels = {answer["text"].casefold(): config.id2label[label_id] for answer, label_id in answers}
    for phrase, senses in _SENSES.items():
        if label := next(filter(None, (label_of(sense, config.label_set) for sense in senses)), None):
            labels[phrase] = label
    return labels
