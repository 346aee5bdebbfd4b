"""Ways to run the product as a user would, and to compare what comes out."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers.pipelines import PIPELINE_REGISTRY

from hf_cpkd import presets

ROOT = Path(__file__).parents[2]
# Makes a process see only what torch and transformers bring.
BARE = """
import sys
sys.modules.update(dict.fromkeys("hf_cpkd peft accelerate datasets evaluate matplotlib sklearn sentencex".split()))
"""
TORCHRUN = "-m torch.distributed.run --nproc_per_node 2 --master_addr 127.0.0.1 --master_port"


def launch(launcher):
    with socket.create_server(("127.0.0.1", 0)) as free:
        return [*launcher.split(), free.getsockname()[1]]


def python(*arguments, cwd=None, returncode=0, **environment):
    """The output of a Python process."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == returncode, done.stderr[-3000:]
    return done.stdout


def use_as_bundled(folder, monkeypatch):
    """The real bundled model needs the network for its base."""
    monkeypatch.setattr(presets, "BUNDLED_MODEL", folder)
    monkeypatch.setitem(
        PIPELINE_REGISTRY.supported_tasks["implicit-discourse"]["default"], "model", (str(folder), "main")
    )


def read_json(path):
    return json.loads(Path(path).read_text())


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def assert_same_predictions(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        assert one == {**other, "score": pytest.approx(other["score"], abs=1e-5)}


def assert_same_weights(folder, other, tolerance=0.0):
    weights = [load_file(Path(path, "model.safetensors")) for path in (folder, other)]
    torch.testing.assert_close(*weights, atol=tolerance, rtol=0)
