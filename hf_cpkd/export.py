"""Writes a model as ONNX, and checks the export against it."""

import copy
import logging
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import pipeline

from hf_cpkd.corpora import load_corpus
from hf_cpkd.evaluation.report import write_json
from hf_cpkd.modeling.configuration import TASK
from hf_cpkd.modeling.exported import ONNX_ADVICE, ONNX_FILE, ExportedModel
from hf_cpkd.modeling.models import load_model
from hf_cpkd.quantization import quantize_graph, tame_inputs

logger = logging.getLogger(__name__)

REPORT, _CARD = "export.json", "original_card.md"
# One ONNX file holds 2 GB.
MAX_PARAMETERS = 500_000_000
# Rounding alone stays far below this.
_MAX_FLOAT_DIFFERENCE = 1e-3
_LOW_AGREEMENT = 0.9
_PAIRS_FOR_RANGES = 128

Pairs = Sequence[dict[str, Any]]


def check_can_export(folder: Path, overwrite: bool) -> None:
    if missing := [name for name in ("onnx", "onnxruntime", "onnxscript") if not find_spec(name)]:
        raise ImportError(f"Exporting needs {', '.join(missing)}. {ONNX_ADVICE}")
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--output_dir {folder} is a file. Pass a folder.")
    if (folder / REPORT).exists() and not overwrite:
        raise FileExistsError(f"{folder} holds an export. Pass --overwrite to replace it.")
    if not (folder / REPORT).exists() and any(folder.glob("[!.]*")):
        raise FileExistsError(f"{folder} holds other files than an export. Pass a new or empty --output_dir.")


def export(pipe: Any, folder: Path, quantize: bool) -> dict[str, Any]:
    """Write the pipeline's model to `folder`, changing it on the way. Returns how well the export agrees with it."""
    if isinstance(pipe.model, ExportedModel):
        raise ValueError("This model is an export already. Pass the model that it was made from.")
    if pipe.model.num_parameters() > MAX_PARAMETERS:
        raise ValueError(f"An export holds up to {MAX_PARAMETERS:,} parameters, and this model has more.")
    pairs = [row for split in load_corpus("sample").values() for row in split]
    pairs = [pairs[index] for index in np.random.default_rng(0).permutation(len(pairs))]
    for_ranges, for_checking = pairs[:_PAIRS_FOR_RANGES], pairs[_PAIRS_FOR_RANGES:]
    expected = pipe(for_checking, top_k=None)
    folder.mkdir(parents=True, exist_ok=True)
    # In a hidden folder first, so that an export that was cut short or is wrong never has the final name.
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        draft = Path(scratch)
        if quantize:
            tame_inputs(pipe, for_ranges)
        with _quiet_libraries():
            _write_graph(pipe, draft / ONNX_FILE)
            if quantize:
                quantize_graph(draft / ONNX_FILE)
        config = copy.deepcopy(pipe.model.config)
        vars(config).pop("auto_map", None)  # It names copies of the code, which an export does not need.
        config.to_json_file(draft / "config.json")
        pipe.tokenizer.save_pretrained(draft)
        if (card := Path(pipe.model.name_or_path, "README.md")).is_file() and pipe.model.name_or_path:
            shutil.copyfile(card, draft / _CARD)  # Its credits and licence hold for the export too.
        exported = pipeline(TASK, load_model(draft), tokenizer=pipe.tokenizer, device="cpu")
        report = {"quantized": quantize, **_agreement(expected, exported(for_checking, top_k=None))}
        if not quantize and not report["largest_score_difference"] <= _MAX_FLOAT_DIFFERENCE:
            raise ValueError(f"The export gives other scores than the model, so it was not kept: {report}.")
        if report["same_label"] < _LOW_AGREEMENT:
            logger.warning("int8 changes many of this model's labels. Evaluate the export, or leave out --quantize.")
        report["megabytes"] = round((draft / ONNX_FILE).stat().st_size / 1e6, 1)
        write_json(draft / REPORT, report)
        (folder / _CARD).unlink(missing_ok=True)  # An earlier model's, where this one has none.
        for path in sorted(draft.iterdir(), key=lambda path: path.name != REPORT):
            shutil.move(path, folder / path.name)
    return report


class _SpeltOutNorm(nn.Module):
    """LayerNorm as plain arithmetic. onnxruntime's own kernel for it took a seventh of the time of an int8 model."""

    def __init__(self, norm: nn.LayerNorm) -> None:
        super().__init__()
        self.norm = norm

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        centred = states - states.mean(-1, keepdim=True)
        scales = ((centred * centred).mean(-1, keepdim=True) + self.norm.eps).rsqrt()
        return centred * scales * self.norm.weight + self.norm.bias


class _Logits(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.names = ["logits", "connective_logits"] if model.config.answers else ["logits"]

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> list[torch.Tensor]:
        outputs = self.model(input_ids=input_ids, attention_mask=attention_mask)
        return [outputs[name] for name in self.names]


def _write_graph(pipe: Any, path: Path) -> None:
    # Rows of two lengths, or the trace would take the attention mask for a constant.
    arrays = pipe.encoder.pad(pipe.encoder.encode([("a", "b", "so"), ("a b c", "d e", "so"), ("a", "b c", "so")]))
    pipe.model.set_attn_implementation("eager")  # SDPA exports with guards against NaN that only cost time.
    for layer in pipe.model.base_model.encoder.layer:
        for block in (layer.attention.output, layer.output):
            block.LayerNorm = _SpeltOutNorm(block.LayerNorm)
    model, shape = _Logits(pipe.model).eval(), {0: "rows", 1: "tokens"}
    torch.onnx.export(
        model,
        kwargs={name: torch.from_numpy(array) for name, array in arrays.items()},
        f=path,
        output_names=model.names,
        dynamic_shapes=dict.fromkeys(arrays, shape),
        external_data=False,
        verbose=False,
    )


def _agreement(expected: Sequence[Pairs], found: Sequence[Pairs]) -> dict[str, Any]:
    first, second = (
        np.array([[sense["score"] for sense in sorted(row, key=lambda sense: sense["label"])] for row in rankings])
        for rankings in (expected, found)
    )
    return {
        "pairs": len(first),
        "same_label": float((first.argmax(-1) == second.argmax(-1)).mean()),
        "largest_score_difference": float(np.abs(first - second).max()),
    }


@contextmanager
def _quiet_libraries() -> Iterator[None]:
    """The exporter and the quantiser warn of their own internals. The agreement is the check that counts."""
    logging.disable(logging.WARNING)
    logging.root.addHandler(handler := logging.NullHandler())  # Or the quantiser would add one that prints.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
        logging.root.removeHandler(handler)
