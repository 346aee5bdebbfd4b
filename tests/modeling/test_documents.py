import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_cpkd.modeling import documents
from hf_cpkd.modeling import sentences as splitting
from hf_cpkd.modeling.openers import find_opener
from tests.support.checks import assert_same_predictions

TEXT = "The road was icy. Traffic crawled. However, we were on time.\n\nDinner was late. Nobody minded."
SENTENCES = [
    "Dr. Li met Mrs. Okafor at the U.S. embassy.",
    'She said, "Wait for me."',
    "The caf\u00e9 sold 3.5 kilos of \U0001f9c0 in a day!",
    "Was it worth it?",
    "We lost :( in the '90s.",
    "The boys' team won :) at last.",
    'The pipe is 3" wide.',
    'We took "Route 66" home.',
    "But the \u201cplan\u201d had failed.",
    "We ate fruit, e.g. pears and plums.",
]


def test_each_adjacent_pair_of_a_paragraph_is_a_relation(pipe):
    relations = pipe(TEXT)
    assert [(row["type"], row["arg1"], row["arg2"]) for row in relations] == [
        ("Implicit", "The road was icy.", "Traffic crawled."),
        ("Explicit", "Traffic crawled.", "However, we were on time."),
        ("Implicit", "Dinner was late.", "Nobody minded."),
    ]
    assert (relations[1]["label"], relations[1]["connective"]) == ("Comparison.Contrast", "however")
    senses = [{name: row[name] for name in ("label", "score", "connective")} for row in relations[::2]]
    assert_same_predictions(senses, pipe(relations[::2]))


def test_documents_keep_their_order_in_a_list_and_in_a_stream(pipe):
    texts = ["", TEXT, "One sentence only.", " \n", "It rained. We left."]
    assert [len(relations) for relations in pipe(texts)] == [0, 3, 0, 0, 1]
    assert list(pipe(iter(texts))) == pipe(texts)
    assert_same_predictions(pipe(texts)[4], pipe(texts[4]))


def test_level_and_top_k(pipe):
    implicit, explicit, _ = pipe(TEXT, level=1, top_k=2)
    assert (len(implicit["ranking"]), implicit["ranking"][0]["label"]) == (2, implicit["label"])
    assert explicit["ranking"] == [{"label": "Comparison", "score": 1.0, "connective": "however"}]


def test_two_strings_are_not_taken_for_a_pair_in_silence(pipe):
    with pytest.warns(UserWarning, match="two documents.*arg1"):
        assert pipe(["one sentence", "another"]) == [[], []]


def test_bad_documents(pipe, monkeypatch):
    with pytest.raises(ValueError, match="Input 1 is None, not text"):
        pipe([TEXT, None])
    monkeypatch.setattr(documents, "MAX_DOCUMENT_CHARACTERS", 10)
    with pytest.raises(ValueError, match="Input 0 has over 10 characters"):
        pipe(TEXT)


@pytest.mark.parametrize(
    ("sentence", "connective"),
    [
        ('"But why?"', "but"),
        ("For\r\nexample, cats purr.", "for example"),
        ("So we left.", "so"),
        ("Because we had to.", "because"),
        ("Because it rained, we left.", None),
        ("Although it rained we left.", None),
        ("However hard he tried, he failed.", None),
        ("Thus far we have won.", None),
        ("So many people came.", None),
        ("For lunch we had soup.", None),
        ("Next week is free.", None),
        ("Butter is dear.", None),
        ("That is a shame.", None),
    ],
)
def test_what_opens_an_explicit_relation(sentence, connective):
    assert (find_opener(sentence) or [None])[0] == connective


@given(
    st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4), max_size=3),
    st.integers(10, 90),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff", "  \n"]),
)
def test_offsets_survive_wrapping_and_line_ends(pipe, paragraphs, width, line_end, start):
    wrapped = (textwrap.fill(" ".join(sentences), width) for sentences in paragraphs)
    text = start + "\n\n".join(wrapped).replace("\n", line_end)
    found = [
        tuple(" ".join(text[row[f"{arg}_start"] : row[f"{arg}_end"]].split()) for arg in ("arg1", "arg2"))
        for row in pipe(text)
    ]
    assert found == [pair for sentences in paragraphs for pair in pairwise(sentences)]


@given(st.text(st.sampled_from('aB1 .?"\u201d\n\r\t\u00a0\u2028\U0001f642\u0301')))
def test_sentences_cover_every_letter_once(text):
    sentences = [text[slice(*span)] for _, span in splitting.sentences(text)]
    assert [*filter(str.isalnum, "".join(sentences))] == [*filter(str.isalnum, text)]
    assert all(sentence == sentence.strip() for sentence in sentences)


@given(st.lists(st.sampled_from([*SENTENCES, "On " + "and on " * 150 + "it went.", " " * 700]), max_size=40))
def test_a_paragraph_is_split_the_same_in_pieces(sentences):
    text = " ".join(sentences)
    whole = list(splitting.sentences(text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "PIECE_CHARACTERS", 500)
        patch.setattr(splitting, "UNSURE_CHARACTERS", 100)
        assert list(splitting.sentences(text)) == whole
