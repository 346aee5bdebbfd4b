from collections import Counter

from hf_cpkd.mining.pairs import raw_record
from hf_cpkd.mining.sampling import explicit_sample, unlabelled_sample


def test_connectives_share_the_sample_whatever_the_order():
    counts = {"and": 90, "So": 40, "thus": 2, "when": 50}
    records = [raw_record("d", f"one {n}", word, f"two {n}") for word, count in counts.items() for n in range(count)]
    sample = explicit_sample(records * 2, {"and", "so", "thus"}, 12)
    assert Counter(record["connectives"][0] for record in sample) == {"and": 5, "so": 5, "thus": 2}
    assert len({record["id"] for record in sample}) == 12
    assert {(record["arg1"][:3], record["arg2"][:3]) for record in sample} == {("One", "Two")}
    assert explicit_sample(reversed(records), {"and", "so", "thus"}, 12) == sample


def test_unlabelled_pairs_are_adjacent_and_have_no_connective():
    passages = [("d", "It rained. We left. But Jo stayed. She read."), ("d", "Night fell.")]
    pairs = {(record["arg1"], record["arg2"]) for record in unlabelled_sample(passages, 9)}
    assert pairs == {("It rained.", "We left."), ("But Jo stayed.", "She read.")}
    assert len(unlabelled_sample(passages, 1)) == 1
