import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_cpkd.modeling.normalization import as_clause, untokenized
from tests.support import tiny


@pytest.mark.parametrize(
    ("tokenised", "natural", "expected"),
    [
        ("It is n't Jo \u2019s , I 'm sure", "It isn\u2019t Jo's, I'm sure", "It isn't Jo's, I'm sure"),
        ("Prices ( $ 5 ) rose 3 % [ 12 ] !", "Prices ($5) rose 3%[12]!", "Prices ($5) rose 3%!"),
        ("a well - known and / or odd one", "a well-known and/or odd one", "a well-known and/or odd one"),
        ("`` We can not , '' she said", "\u201cWe cannot,\u201d she said", "We cannot, she said"),
        ("It fell to -5 , p of .05 .", "It fell to -5, p of .05.", "It fell to -5, p of .05."),
        ("We use .NET 3 - 5 times", "We use .NET 3-5 times", "We use .NET 3-5 times"),
        ("the ' girls ' ' hats", "the 'girls'' hats", "the girls hats"),
    ],
)
def test_both_spellings_read_the_same(tokenised, natural, expected):
    assert untokenized(tokenised) == untokenized(natural) == expected


@pytest.mark.parametrize(
    ("argument", "first", "second"),
    [
        ("The road was icy .", "The road was icy,", "the road was icy."),
        ("The road was icy", "The road was icy,", "the road was icy."),
        ('" Why not ? "', "Why not?", "why not?"),
        ("Paris slept;", "Paris slept,", "Paris slept."),
        ("A. Smith left.", "A. Smith left,", "A. Smith left."),
        ("To be fair.", "To be fair,", "To be fair."),
    ],
)
def test_arguments_become_clauses(argument, first, second):
    assert (as_clause(argument, True), as_clause(argument, False)) == (first, second)


@given(st.text(st.sampled_from("aTn't .,\"()-\u2019\U0001f642"), min_size=1), st.booleans())
def test_no_letter_is_lost(argument, is_first):
    assert [*filter(str.isalpha, as_clause(argument, is_first).lower())] == [*filter(str.isalpha, argument.lower())]


def test_the_encoder_follows_its_config(backbone):
    model, tokenizer = tiny.load(backbone, normalization="natural")
    [row] = model.config.prompt_encoder(tokenizer).encode([("It was n't old .", "The hill fell")])
    assert row == tokenizer.encode("It wasn't old, <mask> the hill fell.")
