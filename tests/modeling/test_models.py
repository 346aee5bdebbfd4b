import pytest
import torch
from transformers import AutoModelForMaskedLM, pipeline

from tests.support import tiny

PROMPTS = ["old hill <mask> rain fell on the lake", "tree <mask> snow"]


@pytest.mark.parametrize("name", ["backbone", "xlm_backbone"])
def test_untrained_logits_are_the_masked_lms_at_the_answer_words(request, name):
    source = request.getfixturevalue(name)
    model, tokenizer = tiny.load(source)
    inputs = tokenizer(PROMPTS, padding=True, return_tensors="pt")
    at_mask = AutoModelForMaskedLM.from_pretrained(source)(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id]
    words = [tokenizer.encode(f" {answer['text']}", add_special_tokens=False) for answer in model.config.answers]
    expected = torch.stack([at_mask[:, tokens].mean(-1) for tokens in words], -1)
    torch.testing.assert_close(model(**inputs).connective_logits, expected)


@pytest.mark.parametrize("pooling", ["max", "sum"])
def test_sense_logits_pool_their_answers(backbone, pooling):
    answers = {"A": ["so", "because"], "B": ["but"]}
    model, tokenizer = tiny.load(backbone, answer_set=answers, sense_pooling=pooling, calibration_temperature=2.0)
    output = model(**tokenizer(PROMPTS, padding=True, return_tensors="pt"))
    so, because, but = output.connective_logits.T
    pooled = torch.maximum(so, because) if pooling == "max" else torch.logaddexp(so, because)
    torch.testing.assert_close(output.logits, torch.stack([pooled, but], -1) / 2)


def test_stock_classification_tools_work(trained, pipe):
    stock = pipeline("text-classification", model=str(trained))
    [found], expected = stock("old hill <mask> snow lake"), pipe({"arg1": "old hill", "arg2": "snow lake"})
    assert found == {"label": expected["label"], "score": pytest.approx(expected["score"], abs=1e-5)}
    output = stock.model(**stock.tokenizer(PROMPTS, padding=True, return_tensors="pt"), labels=torch.tensor([1, 2]))
    assert output.loss == torch.nn.functional.cross_entropy(output.logits, torch.tensor([1, 2]))


@pytest.mark.parametrize("text", ["no mask here", "<mask> two <mask>"])
def test_a_prompt_needs_one_mask(backbone, text):
    model, tokenizer = tiny.load(backbone)
    with pytest.raises(ValueError, match="exactly one mask"):
        model(**tokenizer(text, return_tensors="pt"))


def test_hidden_states_are_whole_when_asked_for(backbone):
    model, tokenizer = tiny.load(backbone)
    inputs = tokenizer(PROMPTS, padding=True, return_tensors="pt")
    output = model(**inputs, output_hidden_states=True)
    assert output.hidden_states[-1].shape[:2] == inputs.input_ids.shape
    torch.testing.assert_close(output.logits, model(**inputs).logits)
