import json

import pytest

import hf_cpkd
from hf_cpkd import presets
from hf_cpkd.presets.spelling import is_pdtb_sense, spell_sense


def test_label_sets_have_the_size_in_their_name_and_known_senses():
    for name, labels in presets.LABEL_SETS.items():
        if name.endswith("-vs-all"):
            sense = name.removesuffix("-vs-all").capitalize()
            assert is_pdtb_sense(sense) and list(labels) == [sense, f"All but {sense}"]
        else:
            assert len(set(labels)) == int(name.rpartition("-")[2].replace("top", "4"))
            assert all(is_pdtb_sense(label) and spell_sense(label) == label for label in labels)


@pytest.mark.parametrize(("name", "words"), [("pdtb2", 19), ("pdtb3", 19), ("conll16", 22), ("conll16-15", 23)])
def test_bundled_answer_sets_fit_their_label_sets(name, words):
    senses = presets.load_answer_set(name)
    assert len(senses) == words
    assert set(senses.values()) <= set(presets.usual_label_set(name).labels)


@pytest.mark.parametrize(
    ("written", "spelt"),
    [
        ("contingency.cause+belief.REASON+belief ", "Contingency.Cause+Belief.Reason+Belief"),
        ("expansion. alternative.chosen  alternative", "Expansion.Alternative.Chosen alternative"),
        ("temporal.MyKind", "Temporal.MyKind"),
        ("Cmparison.concession", "Cmparison.concession"),
        ("entrel", "EntRel"),
    ],
)
def test_spelling(written, spelt):
    assert spell_sense(written) == spelt


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "\ufeffDenial: [no, 'on']\r\nnorel: null\r\n"),
        ("a.yml", "Denial: no, on\nNoRel:\n  - null\n"),
        ("a.json", "\ufeff" + json.dumps({"Denial": ["no", "on"], "NoRel": "null"}, indent="\t")),
    ],
)
def test_words_in_a_file_stay_words(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert presets.load_answer_set(tmp_path / name) == {"no": "Denial", "on": "Denial", "null": "NoRel"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A: [so, but]\nB: [But]", "both A and B claim the word 'But'"),
        ("A: [so]\nB: [but]\nA: [thus]", "'A' is given twice"),
        ("A: [so]\nB:", "'B' needs a list"),
        ("A: [so]", "at least two senses"),
        ("- so", "must be a mapping"),
        ("A: [so", "not valid"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=range(7),
)
def test_bad_answer_sets(tmp_path, content, message):
    (tmp_path / "a.yaml").write_text(content)
    with pytest.raises(ValueError, match=message):
        presets.load_answer_set(tmp_path / "a.yaml")


def test_a_top_level_label_set_merges_the_senses(backbone):
    config = hf_cpkd.prompt_config(backbone, label_set="pdtb-top")
    assert list(config.id2label.values()) == presets.LABEL_SETS["pdtb-top"]
    assert len(config.answers) == 19


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"answer_set": "pdtb4"}, "Unknown answer set 'pdtb4'. Pass one of conll16"),
        ({"label_set": "top"}, "Unknown label set"),
        ({"template": "cpdk"}, "Unknown template"),
        ({"label_set": "conll16-14"}, "does not fit the label set conll16-14: Contingency.Cause"),
        ({"max_seq_length": 4}, "no room"),
        ({"answer_set": {"A": ["<mask>"], "B": ["but"]}}, "cannot spell the answer '<mask>'"),
    ],
)
def test_bad_configs(backbone, options, message):
    with pytest.raises(ValueError, match=message):
        hf_cpkd.prompt_config(backbone, **options)
