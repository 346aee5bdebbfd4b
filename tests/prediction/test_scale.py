import signal
import subprocess
import sys
import time
from itertools import chain, islice

import pandas as pd
import pytest

from hf_cpkd.modeling.documents import DocumentLabeller
from hf_cpkd.modeling.predict import WINDOW
from hf_cpkd.prediction.inputs import Item
from hf_cpkd.prediction.layouts import label_pairs
from tests.support import tiny
from tests.support.checks import ROOT, TORCHRUN, assert_same_predictions, launch, python


@pytest.mark.parametrize("engine", ["datasets", "accelerate"])
def test_two_processes_label_every_row_once(trained, pipe, tmp_path, engine):
    rows = tiny.toy_records(23)
    (tmp_path / "in").mkdir()
    for name, part in {"part-2": rows[:4], "test": rows[4:15], "train": rows[15:]}.items():
        pd.DataFrame(part).to_parquet(tmp_path / f"in/{name}.parquet")
    if engine == "datasets":
        python(ROOT / "examples/label_dataset.py", "in", "out", 2, trained, cwd=tmp_path)
    else:
        python(*launch(TORCHRUN), ROOT / "examples/label_distributed.py", "in", "out", trained, cwd=tmp_path)
    labelled = pd.read_parquet(tmp_path / "out")
    assert list(labelled["id"]) == [row["id"] for row in rows]
    results = labelled.filter(like="predicted_").rename(columns=lambda name: name.removeprefix("predicted_"))
    assert_same_predictions(results.to_dict("records"), pipe(rows))


def test_a_long_document_gives_its_first_relations_before_the_rest_is_read(pipe):
    read = []

    def watched(pairs):
        return pipe.read(read.append(pair) or pair for pair in pairs)

    documents = DocumentLabeller(pipe.model.config).label(["It rained all day. " * 100_000], watched)
    assert [bool(sentence.ranking) for sentence in islice(chain.from_iterable(documents), 3)] == [False, True, True]
    assert 0 < len(read) <= WINDOW


def test_texts_that_need_no_model_do_not_pile_up(pipe):
    texts = iter(["It rained. We left.", *["It rained."] * 5 * WINDOW])
    assert len(next(pipe(texts))) == 1
    assert len(list(texts)) >= 4 * WINDOW


def test_rows_without_a_pair_do_not_pile_up(pipe):
    items = iter([Item({}, {}, ("It rained.", "We left.")), *[Item({}, {}, error="Empty.")] * 5 * WINDOW])
    assert next(label_pairs(items, pipe.read, pipe.model.config, None)).ranking
    assert len(list(items)) >= 4 * WINDOW


@pytest.fixture
def job(trained, tmp_path):
    """Starts `hf-cpkd predict` on more pairs than it will get through."""
    pd.DataFrame(tiny.toy_records(100) * 300)[["arg1", "arg2"]].to_csv(tmp_path / "in.csv", index=False)
    command = [sys.executable, "-m", "hf_cpkd", "predict", "--model", trained, "in.csv"]
    return lambda *flags: subprocess.Popen(
        [*command, *flags],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell would ignore it.
    )


def test_a_closed_pipe_ends_the_job_quietly(job):
    with job() as process:
        assert '"label"' in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_ctrl_c_leaves_only_the_work_to_resume(job, tmp_path):
    with job("--output", "out.parquet") as process:
        while process.poll() is None and not (tmp_path / ".out.parquet.draft").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("Interrupted.\n", 130)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.parquet.unfinished"]
