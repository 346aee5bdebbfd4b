"""Training on a CPU in fp32: the released recipe, a stock Trainer and ours, each in its own process."""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from transformers import AutoTokenizer, RobertaForSequenceClassification, Trainer, TrainingArguments

import hf_cpkd
from benchmarks import released_recipe
from benchmarks.arithmetic import operations_per_pair
from benchmarks.labelling_speed import BACKBONE
from hf_cpkd.markdown import table
from hf_cpkd.modeling.predict import read_pair
from hf_cpkd.training.lora import add_lora
from hf_cpkd.training.settings import RunArguments
from hf_cpkd.training.targets import Targets

RECIPE, STOCK, FULL, LORA = SYSTEMS = ("Released recipe", "Stock Trainer", "Our student", "Our student, LoRA")
BATCH_SIZE, EPOCHS_IN_A_RUN = 16, 3
RECIPE_STEPS = 2  # Its steps all cost the same.
_SETTINGS: dict[str, Any] = {
    "per_device_train_batch_size": BATCH_SIZE,
    "num_train_epochs": 1,
    "bf16": False,
    "use_cpu": True,
    "save_strategy": "no",
}


class Measured(NamedTuple):
    speed: float
    # With the teacher's one pass spread over a run.
    overall_speed: float
    operations: float
    peak_gigabytes: float


def _stock_seconds(records: list[Any], labels: list[Any], tokenizer: Any, folder: str) -> float:
    senses = sorted(set(labels))
    model = RobertaForSequenceClassification.from_pretrained(BACKBONE, num_labels=len(senses))
    examples = [
        {**tokenizer(record["arg1"], record["arg2"], truncation=True, max_length=256), "label": senses.index(label)}
        for record, label in zip(records, labels, strict=True)
    ]
    trainer = Trainer(model, TrainingArguments(folder, **_SETTINGS), train_dataset=examples, processing_class=tokenizer)
    return trainer.train().metrics["train_runtime"]


def _our_seconds(records: list[Any], with_lora: bool, tokenizer: Any, folder: str) -> tuple[float, float]:
    """Of the training steps, and of the teacher's pass."""
    student, teacher = (
        hf_cpkd.RobertaForConnectivePrompt.from_pretrained(BACKBONE, config=hf_cpkd.prompt_config(BACKBONE))
        for _ in range(2)
    )
    if with_lora:
        student = add_lora(student, RunArguments.lora_r, RunArguments.lora_alpha, RunArguments.lora_dropout)
    args = hf_cpkd.DistillationArguments(folder, hint_ratio=0.1, **_SETTINGS)
    trainer = hf_cpkd.DistillationTrainer(
        student, args, teacher_model=teacher, train_dataset=records, processing_class=tokenizer
    )
    del teacher
    start = time.perf_counter()
    trainer.get_train_dataloader()  # Reads the teacher's logits.
    teacher_seconds = time.perf_counter() - start
    return trainer.train().metrics["train_runtime"], teacher_seconds


def _measure(system: str, data_dir: str | None, rows: int) -> Measured:
    config, tokenizer = hf_cpkd.prompt_config(BACKBONE), AutoTokenizer.from_pretrained(BACKBONE)
    records = hf_cpkd.load_corpus("gdtb", data_dir)["train"].shuffle(seed=0).to_list()
    targets = Targets(config, records, "sense")
    records, teacher_seconds = targets.trainable(records)[0][:rows], 0.0
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        if system == RECIPE:
            seconds = rows / released_recipe.pairs_per_second(BACKBONE, records, BATCH_SIZE, RECIPE_STEPS)
        elif system == STOCK:
            seconds = _stock_seconds(records, list(map(targets.label, records)), tokenizer, folder)
        else:
            seconds, teacher_seconds = _our_seconds(records, system == LORA, tokenizer, folder)
    lengths = list(map(len, config.prompt_encoder(tokenizer).encode(list(map(read_pair, records)))))
    # The backward pass costs two forward ones, or one where the weights are frozen.
    operations = (2 if system == LORA else 3) * operations_per_pair(config, lengths)
    # Not ru_maxrss, which starts from the parent's peak.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
    return Measured(rows / seconds, rows / (seconds + teacher_seconds / EPOCHS_IN_A_RUN), operations, peak)


def report(data_dir: str | None, rows: int, machine_rate: float) -> str:
    results = {}
    for system in SYSTEMS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[system] = process.submit(_measure, system, data_dir, rows).result()
    body = [
        [
            system,
            f"{found.speed:.2f}",
            f"{found.speed / results[RECIPE].speed:.1f}",
            f"{found.overall_speed / results[RECIPE].speed:.1f}",
            f"{found.speed / results[STOCK].speed:.2f}",
            f"{found.speed * found.operations / machine_rate:.0%}",
            f"{found.peak_gigabytes:.1f}",
        ]
        for system, found in results.items()
    ]
    ratios = ["Times the recipe", "With the teacher's pass", "Times the stock Trainer"]
    return table(["System", "Pairs a second", *ratios, "Share of the machine", "Peak GB"], body)
