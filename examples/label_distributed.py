"""Label Parquet shards of pairs, with a process for each GPU or CPU:

torchrun --nproc_per_node 2 examples/label_distributed.py IN_DIR OUT_DIR [MODEL]
"""

import sys
from pathlib import Path

import datasets
import torch
from accelerate import PartialState
from transformers import pipeline

import hf_cpkd  # noqa: F401  (registers the task)

source, output, model = [*sys.argv[1:], None][:3]
state = PartialState(cpu=not torch.accelerator.is_available())
if any(Path(output).glob("*.parquet")):
    sys.exit(f"{output} holds the parts of another job. Pass a new folder.")
with state.local_main_process_first():  # It fills the caches.
    pairs = datasets.load_dataset("parquet", data_files=f"{source}/*.parquet", split="train")
    pipe = pipeline("implicit-discourse", model=model, device=state.device)

# Shards may differ by a row. A prepared DataLoader would repeat rows to even them out.
mine = pairs.shard(state.num_processes, state.process_index)
results = pipe(mine)
for name in ("label", "score", "connective"):
    mine = mine.add_column(f"predicted_{name}", [result[name] for result in results])
mine.to_parquet(f"{output}/part-{state.process_index:05}.parquet")
state.wait_for_everyone()
state.destroy_process_group()
