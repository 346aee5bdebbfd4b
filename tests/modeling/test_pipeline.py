import itertools

import pytest
from datasets import Dataset
from transformers import AutoTokenizer, pipeline

from hf_cpkd.modeling.predict import batches_by_length
from tests.support.checks import assert_same_predictions
from tests.support.tiny import PAIRS


def test_one_pair(pipe):
    result = pipe({"arg1": "old hill", "arg2": "rain lake"})
    assert result == {"label": "Contingency.Cause", "score": result["score"], "connective": "so"}
    assert 0.5 < result["score"] <= 1


@pytest.mark.parametrize("batch_size", [None, 1, 2, 32])
@pytest.mark.parametrize("container", [list, tuple, iter, Dataset.from_list])
def test_batching_changes_neither_results_nor_order(pipe, container, batch_size):
    assert_same_predictions(list(pipe(container(PAIRS), batch_size=batch_size)), [pipe(pair) for pair in PAIRS])


def test_text_and_text_pair(pipe):
    assert pipe({"text": "old hill", "text_pair": "snow lake"}) == pipe(PAIRS[1])


def test_nothing_gives_nothing(pipe):
    assert pipe([]) == list(pipe(iter([]))) == []


def test_an_endless_generator_streams(pipe):
    assert_same_predictions(list(itertools.islice(pipe(itertools.cycle(PAIRS)), 5)), pipe(PAIRS))


def test_every_sense_best_first(pipe):
    ranked = pipe(PAIRS[0], top_k=None)
    scores, words = [result["score"] for result in ranked], {a["text"]: a["sense"] for a in pipe.model.config.answers}
    assert len(ranked) == 14
    assert sum(scores) == pytest.approx(1)
    assert scores == sorted(scores, reverse=True)
    assert all(words[result["connective"]] == result["label"] for result in ranked)
    assert ranked[0] == pipe(PAIRS[0])
    assert ranked[:2] == pipe(PAIRS[0], top_k=2)


def test_top_level_scores_add_up_their_senses(pipe):
    fine, top = pipe(PAIRS[0], top_k=None), pipe(PAIRS[0], top_k=None, level=1)
    assert {result["label"] for result in top} == {"Comparison", "Contingency", "Expansion", "Temporal"}
    for result in top:
        kinds = [kind for kind in fine if kind["label"].startswith(result["label"])]
        assert result["score"] == pytest.approx(sum(kind["score"] for kind in kinds))
        assert result["connective"] == kinds[0]["connective"]


def test_options_given_at_construction_are_defaults(trained):
    pipe = pipeline("implicit-discourse", model=str(trained), level=1, top_k=None, batch_size=2)
    assert [len(ranked) for ranked in pipe(PAIRS)] == [4] * len(PAIRS)
    assert len(pipe(PAIRS[0], level=2)) == 14


def test_batches_are_of_like_lengths_within_the_budget():
    assert list(batches_by_length([5, 50, 6, 200, 45], max_tokens=100)) == [[3], [1, 4], [2, 0]]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ({"arg1": "a", "arg2": " "}, {}, "arg2=' '.*non-empty string"),
        ([PAIRS[0], {"arg1": None, "arg2": "b"}], {}, "Input 1 has arg1=None"),
        ({"arg1": 7, "arg2": "b"}, {}, "arg1=7"),
        ({"arg1": "\ud83d", "arg2": "b"}, {}, "broken Unicode"),
        ({"first": "a", "second": "b"}, {}, "needs arg1 and arg2"),
        ([PAIRS[0], "Some text."], {}, "Input 1 is .*not a pair"),
        (["Some text.", PAIRS[0]], {}, "Input 1 is .*not text"),
        ("Half \ud83d", {}, "broken Unicode"),
        (None, {}, "not a pair"),
        (PAIRS, {"top_k": 0}, "top_k must be"),
        (PAIRS, {"level": "top"}, "level must be"),
        (PAIRS, {"batch_size": -1}, "batch_size must be"),
        (PAIRS, {"topk": 2}, "Unknown options"),
    ],
)
def test_bad_input(pipe, inputs, options, message):
    with pytest.raises(ValueError, match=message):
        pipe(inputs, **options)


def test_a_model_that_is_not_ours_is_refused(backbone):
    with pytest.raises(ValueError, match="not an hf_cpkd checkpoint"):
        pipeline("implicit-discourse", model=backbone)


def test_another_models_tokenizer_is_refused(trained, xlm_backbone):
    with pytest.raises(ValueError, match="not this model's"):
        pipeline("implicit-discourse", model=str(trained), tokenizer=AutoTokenizer.from_pretrained(xlm_backbone))
