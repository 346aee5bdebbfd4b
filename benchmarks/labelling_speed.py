"""Pairs a second on GDTB's test pairs, for the stock fill-mask pipeline and for ours."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from transformers import pipeline

import hf_cpkd
from benchmarks.arithmetic import operations_per_pair
from benchmarks.gdtb_documents import documents
from hf_cpkd.evaluation.scoring import Gold
from hf_cpkd.modeling.predict import read_pair
from hf_cpkd.presets import load_answer_set, load_label_set

BACKBONE = "FacebookAI/roberta-base"
BATCH_SIZES = (1, 4, 32)


class Measured(NamedTuple):
    speeds: list[float]
    accuracy: float
    operations: float
    documents_a_minute: float | None = None

    @property
    def speed(self) -> float:
        return statistics.median(self.speeds)


def _timed(work: Callable[[Any], Any], items: Sequence[Any]) -> tuple[float, Any]:
    work(items[:2])  # To warm up.
    start = time.perf_counter()
    results = work(items)
    return len(items) / (time.perf_counter() - start), results


def _fill_mask(pipe: Any, batch_size: int, rows: Sequence[Any]) -> list[dict[str, str]]:
    """The untrained model chooses among the paper's answer words."""
    senses = load_answer_set("pdtb3")
    targets = [pipe.tokenizer.tokenize(f" {word}")[0] for word in senses]
    prompts = [f"{row['arg1']} <mask> {row['arg2']}" for row in rows]
    found = pipe(prompts, batch_size=batch_size, targets=targets, top_k=1)
    return [{"label": senses[best["token_str"].strip()]} for [best] in found]


def measure(models: Mapping[str, str | None], data_dir: str | None, rounds: int) -> dict[str, Measured]:
    """The systems take turns, so that a slow minute of the machine falls on all. The first result is the baseline."""
    rows = hf_cpkd.load_corpus("gdtb", data_dir)["test"].to_list()
    gold = Gold([row["senses"] for row in rows], load_label_set("pdtb3-17"))
    stock = pipeline("fill-mask", model=BACKBONE, device="cpu")
    ours = {name: pipeline("implicit-discourse", model=model, device="cpu") for name, model in models.items()}
    baselines = {f"fill-mask, untrained, batch {size}": partial(_fill_mask, stock, size) for size in BATCH_SIZES}
    systems, results = baselines | ours, {}
    for name, system in systems.items():
        speed, found = _timed(system, rows)
        config = ours[name].model.config if name in ours else hf_cpkd.prompt_config(BACKBONE)
        prompts = config.prompt_encoder(stock.tokenizer).encode(list(map(read_pair, rows)))
        accuracy = gold.score([result["label"] for result in found])["accuracy"]
        results[name] = Measured([speed], accuracy, operations_per_pair(config, list(map(len, prompts))))
    contenders = sorted(baselines, key=lambda name: results[name].speed)[1:]
    for name in [*contenders, *ours] * (rounds - 1):
        results[name].speeds.append(_timed(systems[name], rows)[0])
    best = max(contenders, key=lambda name: results[name].speed)
    texts = [text for text, _ in documents(data_dir, "test")]
    for name, pipe in ours.items():
        pipe(texts[0][:1000])
        start = time.perf_counter()
        pipe(texts)
        results[name] = results[name]._replace(documents_a_minute=60 * len(texts) / (time.perf_counter() - start))
    return {best: results[best]} | results
