"""Every test has its own caches and a loopback Hub, so none can reach the network or the user's files."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from tests.support.hub import TOKEN, Hub

HUB, HOME = Hub(), tempfile.mkdtemp(prefix="hf-cpkd-tests-")
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
# The libraries read these on import, so the fixtures below import them late.
for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING")) and name != "HF_CPKD_TEST_DATA"]:
    del os.environ[name]
os.environ.update(
    HF_ENDPOINT=HUB.url,
    HF_HOME=HOME,
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    GLOO_SOCKET_IFNAME="lo" if Path("/sys/class/net/lo").exists() else "lo0",
    OMP_NUM_THREADS="1",
    TOKENIZERS_PARALLELISM="false",
)
settings.register_profile("quick", derandomize=True, database=None, max_examples=50, deadline=None)
settings.load_profile("quick")


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs `hf-cpkd` in this process, and checks that it succeeds or, given `error`, fails with that one message."""
    from hf_cpkd.cli import main

    def run(*arguments, error=None):
        capsys.readouterr()
        finished = Finished(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert (finished.code == 0) == (error is None), finished.err[-2000:]
        if error is not None:
            assert error in finished.err.rpartition("error: ")[2]
            assert "Traceback" not in finished.err
        return finished

    return run


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    HUB.repos.clear()
    HUB.refuses_commits = False
    return HUB


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("HF_CPKD_TEST_DATA"):
        pytest.skip("HF_CPKD_TEST_DATA does not name a folder of real corpora")
    return Path(os.environ["HF_CPKD_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    from tests.support.tiny import save_roberta

    return save_roberta(tmp_path_factory.mktemp("roberta"))


@pytest.fixture(scope="session")
def backbone_without_dropout(tmp_path_factory):
    from tests.support.tiny import save_roberta

    return save_roberta(tmp_path_factory.mktemp("still"), dropout=0.0)


@pytest.fixture(scope="session")
def xlm_backbone(tmp_path_factory):
    from tests.support.tiny import save_xlm_roberta

    return save_xlm_roberta(tmp_path_factory.mktemp("xlm"))


@pytest.fixture(scope="session")
def bert_backbone(tmp_path_factory):
    from tests.support.tiny import save_bert

    return save_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def mined_pairs(tmp_path_factory):
    from tests.support.tiny import toy_records, write_jsonl

    pairs = [record | {"senses": [], "type": "Explicit"} for record in toy_records(128, 7)]
    return write_jsonl(tmp_path_factory.mktemp("mined") / "pairs.jsonl", pairs)


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    from tests.support.tiny import toy_records, write_jsonl

    folder = tmp_path_factory.mktemp("toy")
    for seed, (split, count) in enumerate({"train": 150, "validation": 21, "test": 37}.items()):
        write_jsonl(folder / f"{split}.jsonl", toy_records(count, seed))
    return folder


@pytest.fixture(scope="session")
def toy_flags(backbone, toy_corpus):
    """A run of a second or two. Later flags override these."""
    flags = (
        f"--model {backbone} --dataset_name table --data_dir {toy_corpus} --learning_rate 1e-2 --bf16 false --use_cpu"
    )
    return ["distill", *flags.split(), "--num_train_epochs", "2", "--disable_tqdm", "true"]


@pytest.fixture(scope="session")
def trained(toy_flags, tmp_path_factory):
    """The folder of a finished run on the toy task. Copy it before you change it."""
    from hf_cpkd.cli import main

    folder = tmp_path_factory.mktemp("trained")
    assert main([*toy_flags, "--num_train_epochs", "12", "--output_dir", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def pipe(trained):
    from transformers import pipeline

    return pipeline("implicit-discourse", model=str(trained))


@pytest.fixture
def make_trainer(backbone_without_dropout, tmp_path):
    """Builds a trainer on 32 toy rows. Keywords go to the trainer if it has them, and else to its arguments."""
    import hf_cpkd
    from tests.support import tiny

    def make(model=None, trainer_class=hf_cpkd.DistillationTrainer, **options):
        default_model, tokenizer = tiny.load(backbone_without_dropout)
        own = (
            "teacher_model",
            "teacher_processing_class",
            "train_dataset",
            "eval_dataset",
            "unlabelled_dataset",
            "callbacks",
            "compute_metrics",
        )
        given = {"train_dataset": tiny.toy_records(32)} | {name: options.pop(name) for name in own if name in options}
        defaults = {"num_train_epochs": 1, "learning_rate": 1e-2, "bf16": False, "use_cpu": True, "disable_tqdm": True}
        args = hf_cpkd.DistillationArguments(**{"output_dir": str(tmp_path / "out")} | defaults | options)
        return trainer_class(model or default_model, args, processing_class=tokenizer, **given)

    return make
