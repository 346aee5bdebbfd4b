import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from hf_cpkd.modeling.prompt import PromptEncoder, share_room, split_template
from hf_cpkd.presets import TEMPLATES

PROMPTS = [TEMPLATES[name] for name in ("cpkd", "connprompt2", "connprompt3", "pcp")]


@pytest.fixture(scope="module")
def tokenizer(backbone):
    return AutoTokenizer.from_pretrained(backbone)


@pytest.fixture(scope="module", params=["backbone", "xlm_backbone"])
def any_tokenizer(request):
    return AutoTokenizer.from_pretrained(request.getfixturevalue(request.param))


@pytest.mark.parametrize("template", PROMPTS)
def test_prompt_equals_the_filled_template_tokenised_whole(tokenizer, template):
    [ids] = PromptEncoder(tokenizer, template, 128).encode([("old hill", "rain fell")], [" Answer: temporal"])
    assert ids == tokenizer.encode(template.format(arg1="old hill", arg2="rain fell") + " Answer: temporal")


def test_text_next_to_the_mask_and_the_hint_survive(tokenizer):
    pair = ("red " * 100_000 + "old hill", "rain lake" + " green" * 100_000)
    [ids] = PromptEncoder(tokenizer, TEMPLATES["cpkd"], 32).encode([pair], [" Answer: x"])
    text = tokenizer.decode(ids)
    assert len(ids) == 32
    assert "red old hill<mask> rain lake green" in text
    assert text.endswith("green Answer: x</s>")


TEXT = st.lists(
    st.sampled_from(["<mask>", "</s>", "<s>", "<pad>", "{arg2}", " ", "\n", "é", "rain", "\uff1cmask\uff1e"]),
    max_size=40,
)


@given(first=TEXT, second=TEXT, template=st.sampled_from(sorted(PROMPTS)))
def test_special_tokens_come_only_from_the_template(any_tokenizer, first, second, template):
    pair = ("a" + "".join(first), "".join(second) + "b")
    [ids] = PromptEncoder(any_tokenizer, template, 90).encode([pair], [" <mask>"])
    assert len(ids) <= 90
    assert ids.count(any_tokenizer.mask_token_id) == ids.count(any_tokenizer.cls_token_id) == 1
    assert ids.count(any_tokenizer.sep_token_id) == 1 + template.count("</s>")
    assert any_tokenizer.pad_token_id not in ids


def test_a_typed_mask_stays_text(tokenizer):
    [ids] = PromptEncoder(tokenizer, TEMPLATES["cpkd"], 64).encode([("a <mask> b", "c </s>")])
    assert tokenizer.decode(ids, skip_special_tokens=True) == "a <mask> b c </s>"


@given(st.integers(1, 300), st.integers(1, 300), st.integers(2, 300))
def test_room_is_used_up_and_the_longer_argument_gives_way(first, second, room):
    kept = share_room(first, second, room)
    assert sum(kept) == min(room, first + second)
    assert min(first, room // 2) <= kept[0] <= first
    assert min(second, room // 2) <= kept[1] <= second


@pytest.mark.parametrize("template", ["{arg1} {arg2}", "{arg1} <mask> <mask> {arg2}", "{arg1} <mask> {arg2} {other}"])
def test_bad_templates_are_refused(template):
    with pytest.raises(ValueError, match="once each"):
        split_template(template)
