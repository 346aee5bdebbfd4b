"""An ONNX export behind the interface of a model, so that the pipeline and the commands run it unchanged."""

from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedModel

ONNX_FILE = "model.onnx"
ONNX_ADVICE = 'Install the extra `onnx`: pip install ".[onnx]" in the clone of hf_cpkd.'


def is_export(folder: str | Path) -> bool:
    return Path(folder, ONNX_FILE).is_file() and not Path(folder, "model.safetensors").is_file()


class ExportedModel(PreTrainedModel):
    """Runs on the CPU. Each thread gets small batches of its own, which is faster than sharing out every operation."""

    device = torch.device("cpu")
    dtype = torch.float32
    batch_tokens = 256

    def __init__(self, config: Any, path: Path) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise ImportError(f"{path} is an ONNX export, which needs onnxruntime. {ONNX_ADVICE}") from error
        config._attn_implementation = "eager"
        super().__init__(config)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.path, self.threads = path, torch.get_num_threads()
        try:
            self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no base class.
            raise OSError(f"{path} is truncated or damaged ({str(error)[:200]}). Copy or export it again.") from None

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> dict[str, torch.Tensor]:
        inputs = {"input_ids": input_ids.numpy(), "attention_mask": attention_mask.numpy()}
        outputs = zip(self.session.get_outputs(), self.session.run(None, inputs), strict=True)
        return {output.name: torch.from_numpy(values) for output, values in outputs}

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        raise ValueError(f"An export cannot be saved again. Copy its folder, {self.path.parent}.")
