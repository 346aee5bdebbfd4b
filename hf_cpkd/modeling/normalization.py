"""Rewrites English arguments so that the prompt reads like the text that RoBERTa was trained on."""

import re

NORMALIZATIONS = ("none", "natural")
_STRAIGHT = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "`": "'", "\u2026": "..."})
# Checkpoints depend on these rules, so other rules need a new name in NORMALIZATIONS.
# In order. Where tokenised text has lost a distinction, natural text gives it up too, so that both read the same.
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r" (n't|'s|'re|'ve|'ll|'d|'m)\b", r"\1"),
        (r"\b(can) (not)\b|\b(gon|wan) (na)\b|\b(got|lot) (ta)\b", r"\1\2\3\4\5\6"),
        # An argument often holds one quotation mark of a pair, whose side cannot be told. The last is a footnote.
        (r"\"|(?<!\w)'|'(?!\w)|\[ ?\d{1,3} ?\]", " "),
        (r" +", " "),
        # The look-aheads spare "to -5", "of .05" and "use .NET".
        (r"(?: (?!-\d))?([-/\u2013\u2014]) ?", r"\1"),
        (r" (?!\.\w)([,.;:?!%)\]])", r"\1"),
        (r"([(\[$\u00a3\u20ac#]) ", r"\1"),
    )
]
_LOOSE_ENDS = " ,.;:-\u2013\u2014"
# Words that have a capital only because they open a sentence. "To" and "And" keep theirs, which says that they do.
_NEVER_A_NAME = re.compile(
    r"(The|An?|This|That|These|Those|It|Its|He|His|She|Her|They|Their|We|Our|You|Your|My|There|Here|Some|Many|Most|All"
    r"|Each|Every|No|One|Such|In|On|At|For|From|With|As|If|When|While|After|Although|What|How|Why)(?![\w.-])"
)


def untokenized(text: str) -> str:
    """One spelling for `is n't` and `isn't`, `( 5 % )` and `(5%)`, and the like."""
    text = " ".join(text.translate(_STRAIGHT).split())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def as_clause(argument: str, is_first: bool) -> str:
    """One half of "The road was icy, <mask> the traffic crawled.", whatever punctuation the argument came with."""
    text = untokenized(argument).rstrip(_LOOSE_ENDS).lstrip(" ,;:") or argument
    if not is_first and _NEVER_A_NAME.match(text):
        text = text[0].lower() + text[1:]
    return text if text.endswith(("?", "!")) else text + ("," if is_first else ".")
