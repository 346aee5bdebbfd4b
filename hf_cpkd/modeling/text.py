"""The connectives of an English sentence that join two clauses.

A word such as "since" or "and" is a connective only where a clause follows, which word lists judge here in place of a
parser. The rules give up recall for precision, since raw text is plentiful and a wrong pair teaches a wrong lesson.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple


class Explicit(NamedTuple):
    """A connective with its span in the sentence. `arg1` is None where it is the previous sentence."""

    connective: str
    start: int
    end: int
    arg1: str | None
    arg2: str


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in text.split())


# The connectives of PDTB 2.0, by how they behave. Its paired ones, such as "if ... then", are found by one half.
_COORDINATORS = _phrases("and but or nor so yet for plus")
_ALWAYS_SUBORDINATORS = _phrases(
    "although because unless whereas lest so_that now_that insofar_as as_if as_though if_and_when when_and_if"
)
SUBORDINATORS = _ALWAYS_SUBORDINATORS | _phrases(
    "after as as_long_as as_soon_as before except if much_as once since though till until when while"
)
_ALWAYS_ADVERBS = _phrases(
    "additionally alternatively as_a_result as_an_alternative besides by_comparison by_contrast consequently "
    "conversely for_example for_instance furthermore however in_addition in_contrast in_fact in_other_words in_sum "
    "in_turn instead likewise meanwhile moreover nevertheless nonetheless on_the_contrary on_the_other_hand "
    "thereafter thereby therefore thus"
)
_ADVERBS = _ALWAYS_ADVERBS | _phrases(
    "accordingly afterward afterwards also by_then earlier else finally further hence in_particular in_short "
    "in_the_end indeed later meantime next otherwise overall previously rather regardless separately similarly "
    "simultaneously specifically still then ultimately"
)
_ALSO_ADJECTIVES = _phrases("earlier further later next overall")
_CONNECTIVES = _COORDINATORS | SUBORDINATORS | _ADVERBS
_LONGEST = 4

_PRONOUNS = _phrases("i we he she they you it there")
ONLY_SUBJECTS = _phrases("i we he she they")
_NOUN_OPENERS = _phrases(
    "the a an this these those that my our your his her its their some many most no all each every"
)
_AUXILIARIES = _phrases(
    "am is are was were has have had do does did can cannot could will would shall should may might must 're 've 'll 'm"
)
_IRREGULAR_PAST = _phrases(
    "became began broke brought came chose drew drove fell felt found gave got grew heard held kept knew left lost "
    "made meant met paid ran rose said sat saw sent spoke stood thought told took went won wrote"
)
_CLAUSE_OPENERS = _phrases("that which who whom whose what where when how why to if because as while")
_NOT_A_CONNECTIVE_BEFORE = _phrases("of to with known much many")
_ASKS_A_QUESTION = _phrases("ask asked asks see know knew knows wonder wondered wondering sure check determine tell")
_COMPARES = _phrases("such as same well so much far")
_TOKEN = re.compile(r"\w+(?:-\w+)*|['\u2019]\w+|\S")
_PAUSES = frozenset(",;:\u2014\u2013")
_TRIMMED = " ,;:-\u2014\u2013"
_MIN_WORDS, _MAX_SUBJECT_WORDS = 3, 5


def words_of(text: str) -> list[str]:
    """Words and marks, in lower case."""
    return [token.lower().replace("\u2019", "'") for token in _TOKEN.findall(text)]


def explicit_relations(sentence: str) -> Iterator[Explicit]:
    """The connectives of a sentence that join two clauses, with the clauses."""
    tokens, words = list(_TOKEN.finditer(sentence)), words_of(sentence)
    index = 0
    while index < len(words):
        phrases = (" ".join(words[index : index + size]) for size in range(_LONGEST, 0, -1))
        connective = next((phrase for phrase in phrases if phrase in _CONNECTIVES), "")
        after = index + connective.count(" ") + 1
        if connective and joins_clauses(connective, words[:index], words[after:]):
            start, end = tokens[index].start(), tokens[after - 1].end()
            arg1, arg2 = _arguments(connective, sentence[:start], sentence[end:])
            if all(len(re.findall(r"\w+", part)) >= _MIN_WORDS for part in (arg1, arg2) if part is not None):
                yield Explicit(connective, start, end, arg1 and arg1.strip(_TRIMMED), arg2.strip(_TRIMMED))
        index = after


def _is_verb(word: str) -> bool:
    return word in _AUXILIARIES or word in _IRREGULAR_PAST or (word.endswith("ed") and len(word) > 4)


def _opens_clause(words: Sequence[str]) -> bool:
    """Whether the words start with a subject and its verb."""
    if words[0] in ONLY_SUBJECTS:
        return True
    clause = list(takewhile(lambda word: word not in _PAUSES and word not in _CLAUSE_OPENERS, words[1:]))
    if words[0] in _PRONOUNS:
        return any(_is_verb(word) or word.endswith("s") for word in clause[:2])
    is_verb = _is_verb if words[0] in _NOUN_OPENERS else _AUXILIARIES.__contains__
    # A word in -ed just after an article is an adjective.
    return not _is_verb(words[0]) and any(map(is_verb, clause[words[0] in ("the", "a", "an") : _MAX_SUBJECT_WORDS]))


def joins_clauses(connective: str, before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the phrase is used as a connective, between these words of its sentence."""
    if not after or after[0] in _NOT_A_CONNECTIVE_BEFORE:
        return False
    is_first = not any(word[0].isalnum() for word in before)
    previous = "" if is_first else before[-1]
    follows_pause = is_first or previous in _PAUSES
    if connective in _ADVERBS:
        if connective in _ALWAYS_ADVERBS and (is_first or previous == ";"):
            return connective != "besides" or after[0] == ","
        if is_first or previous in (";", "and", "but"):
            has_clause = after[0] in _PRONOUNS if connective in _ALSO_ADJECTIVES else _opens_clause(after)
            return after[0] == "," or has_clause or connective == "then"
        if connective in ("also", "then", "thus", "therefore", "thereby"):
            return previous in _PRONOUNS or (previous in _AUXILIARIES and connective != "then")
        return connective == "however" and previous == after[0] == ","
    if connective in _COORDINATORS:
        if connective in ("and", "but") and is_first:
            return True
        return (follows_pause or (connective in ("and", "but") and after[0] in _PRONOUNS)) and (
            after[0] in ONLY_SUBJECTS if connective == "for" else _opens_clause(after)
        )
    if previous in _ASKS_A_QUESTION or (
        connective in ("as", "much as") and not (follows_pause and _COMPARES.isdisjoint(before[-4:]))
    ):
        return False
    if connective in _ALWAYS_SUBORDINATORS or (connective in ("if", "when", "while") and is_first):
        return True
    return _opens_clause(after)


def _arguments(connective: str, before: str, after: str) -> tuple[str | None, str]:
    """Arg2 is the clause that the connective belongs to, and Arg1 the other."""
    opens_sentence = set(re.findall(r"\w+", before.lower())) <= _COORDINATORS | _ADVERBS
    if connective in SUBORDINATORS:
        own, comma, main = [*re.split(r"(,)(?!\d)", after, maxsplit=1), "", ""][:3]  # Not the comma of 1,000.
        # "When it rained, we left", and the same after "He said that".
        if opens_sentence or (comma and before.split()[-1] in ("that", "and", "but")):
            return main, own
        return before, after.partition(";")[0]
    if opens_sentence:
        return None, after
    clauses = re.fullmatch(r"(.*)(?:;|\band|\bbut)\s*", before)
    if connective in _COORDINATORS or clauses:
        return clauses[1] if clauses else before, after.partition(";")[0]
    # An adverb inside its clause, as in "She also sang".
    return None, f"{before.rstrip(_TRIMMED)} {after.lstrip(_TRIMMED)}"
