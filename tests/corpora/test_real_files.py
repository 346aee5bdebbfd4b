"""The readers on files as their owners ship them. These skip unless HF_CPKD_TEST_DATA is set."""

import pytest

from hf_cpkd import load_corpus
from hf_cpkd.corpora import provenance


@pytest.mark.parametrize(("kind", "counts"), [("Implicit", [3351, 557, 571, 305]), ("Explicit", [5937, 916, 932, 471])])
def test_gdtb_counts(real_data, kind, counts):
    data = load_corpus("gdtb", real_data / "gum", types=[kind])
    assert data.num_rows == dict(zip(("train", "validation", "test", "gentle"), counts, strict=True))
    assert provenance(data["train"])["masked_documents"] == 18


def test_gdtb_and_its_disrpt_copy_agree(real_data):
    def senses_by_pair(rows):
        return {(row["doc_id"], frozenset((row["arg1"], row["arg2"]))): row["senses"] for row in rows}

    standoff = senses_by_pair(load_corpus("gdtb", real_data / "gum")["test"])
    disrpt = senses_by_pair(load_corpus("disrpt", real_data / "disrpt/eng.pdtb.gum_test.rels")["test"])
    assert len(standoff) == 571
    assert standoff == disrpt


def test_disrpt_with_mixed_widths(real_data):
    data = load_corpus("disrpt", real_data / "disrpt/mixed_widths_dev.rels", types="all")["validation"]
    assert len(data) == 1570
    assert provenance(data)["left_out"] == {"validation": {"text masked with underscores": 132}}


def test_licensed_disrpt_text_is_refused(real_data):
    with pytest.raises(ValueError, match="masked with underscores"):
        load_corpus("disrpt", real_data / "disrpt/masked_text.rels")


def test_conll_trial(real_data):
    assert len(load_corpus("conll16", real_data / "conll16-trial")["train"]) == 14
    blind = load_corpus("conll16", real_data / "conll16-trial/relations-no-senses.json", types="all")["train"]
    assert list(blind["connectives"]) == [[]] * 29
