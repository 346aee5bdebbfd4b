"""Label Parquet shards of pairs on every core: python examples/label_dataset.py IN_DIR OUT_DIR PROCESSES [MODEL]"""

import sys
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import torch
from transformers import pipeline

import hf_cpkd  # noqa: F401  (registers the task)


@cache
def load(model: str | None) -> Any:
    """Each process loads its own model, once, and keeps to one core."""
    torch.set_num_threads(1)
    return pipeline("implicit-discourse", model=model, device="cpu")


def label(firsts: list[str], seconds: list[str], model: str | None) -> dict[str, list[Any]]:
    results = load(model)([{"arg1": first, "arg2": second} for first, second in zip(firsts, seconds, strict=True)])
    return {f"predicted_{name}": [result[name] for result in results] for name in ("label", "score", "connective")}


if __name__ == "__main__":
    source, output, processes, model = [*sys.argv[1:], None][:4]
    pairs = datasets.load_dataset("parquet", data_files=f"{source}/*.parquet", split="train")
    # Not in the datasets cache, which would keep a copy, and would not notice a model that was trained again.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        labelled = pairs.map(
            label,
            input_columns=["arg1", "arg2"],
            fn_kwargs={"model": model},
            batched=True,
            num_proc=int(processes),
            cache_file_name=f"{scratch}/labelled.arrow",
            new_fingerprint="labelled",
        )
        labelled.to_parquet(f"{output}/labelled.parquet")
