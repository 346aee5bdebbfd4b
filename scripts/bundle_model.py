"""Puts the adapter of a run of the recipe `bundled` into the package: python scripts/bundle_model.py runs/bundled"""

import json
import shutil
import sys
from pathlib import Path

from hf_cpkd import ConnectivePromptConfig
from hf_cpkd.evaluation.report import write_json
from hf_cpkd.hub.card import write_card
from hf_cpkd.presets import BUNDLED_MODEL

CREDIT = "the model bundled with hf-cpkd, which is licensed under CC BY-SA 4.0 and whose card credits its data"
USAGE = """This is the default model of `hf_cpkd`. It is a LoRA adapter, and its base downloads at first use.

```python
from transformers import pipeline

import hf_cpkd  # registers the task

pipe = pipeline("implicit-discourse")
pipe({"arg1": "The road was icy.", "arg2": "Traffic crawled."})
```"""


def bundle(run: Path, folder: Path) -> None:
    adapter = run / "adapter"
    splits = [split for split in ("validation", "gentle", "test") if (run / f"{split}_results.json").exists()]
    results = [json.loads((run / f"{split}_results.json").read_bytes()) for split in splits]
    training = json.loads((run / "train_results.json").read_bytes()) | {"corpus": "gdtb-open"}
    folder.mkdir(exist_ok=True)
    for name in ("adapter_model.safetensors", "tokenizer_config.json"):
        shutil.copyfile(adapter / name, folder / name)
    # An older peft would warn of the options that it does not know, though they are unset.
    options = json.loads((adapter / "adapter_config.json").read_bytes())
    write_json(folder / "adapter_config.json", {name: value for name, value in options.items() if value})
    # Without its indentation the tokenizer takes half the room.
    tokenizer = json.loads((adapter / "tokenizer.json").read_bytes())
    compact = json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":"))
    (folder / "tokenizer.json").write_text(compact, encoding="utf-8")
    config = ConnectivePromptConfig.from_pretrained(adapter)
    del config.auto_map  # It names copies of the code, and the package has the code.
    write_card(folder, config, training, results, usage=USAGE, license="cc-by-sa-4.0")
    config.credits = [CREDIT]  # For the cards of other models, so not before its own is written.
    config.to_json_file(folder / "config.json")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]), BUNDLED_MODEL)
