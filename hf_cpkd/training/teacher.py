"""A trained teacher: checked against its student, read once, and then no longer needed."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from transformers import AutoTokenizer

from hf_cpkd.corpora.record import Record
from hf_cpkd.modeling.configuration import require_own_config
from hf_cpkd.modeling.models import load_model
from hf_cpkd.modeling.pipeline import run_model, token_budget
from hf_cpkd.modeling.predict import Arrays, run_batched
from hf_cpkd.presets import answer_set_name
from hf_cpkd.training.data import pairs_of
from hf_cpkd.training.hints import Hints


class Teacher:
    """A teacher's model with its own prompt and tokenizer. Only its answer set has to be the student's."""

    def __init__(self, model: Any, tokenizer: Any, student_config: Any, default_hints: Hints) -> None:
        if isinstance(model, str | os.PathLike):
            source = os.fspath(model)
            model = load_model(source)
            tokenizer = AutoTokenizer.from_pretrained(source)
        require_own_config(model.config, "The teacher")
        if not student_config.answers:
            raise ValueError("The student predicts no connectives, so a teacher has nothing to teach it.")
        own, wanted = ([(a["text"], a["sense"]) for a in config.answers] for config in (model.config, student_config))
        if differing := sorted(set(own) ^ set(wanted)):
            listed = ", ".join(f"{word!r} for {sense}" for word, sense in differing[:4])
            raise ValueError(
                f"The teacher has another answer set than the student: only one of them has {listed}. "
                f"Give the student the teacher's (--answer_set {answer_set_name(model.config.answers)}), or train a "
                "new teacher."
            )
        try:
            self.encoder = model.config.prompt_encoder(tokenizer)
        except ValueError as error:
            raise ValueError(f"Pass the teacher's own tokenizer as teacher_processing_class. {error}") from None
        self.model = model
        self.hints = Hints(**model.config.hints) if model.config.hints else default_hints
        self._student_order = [own.index(answer) for answer in wanted]

    def read_logits(self, records: Sequence[Record], labels: Sequence[str], accelerator: Accelerator) -> np.ndarray:
        """The logits of each row over the student's answers. The processes share the work."""
        hints = [self.hints.text(record["id"], label) for record, label in zip(records, labels, strict=True)]
        rows = self.encoder.encode(pairs_of(records, self.encoder), hints)
        mine = range(accelerator.process_index, len(rows), accelerator.num_processes)
        device, home, was_training = accelerator.device, self.model.device, self.model.training

        def run(arrays: Arrays) -> Arrays:
            with torch.no_grad(), accelerator.autocast():
                return run_model(self.model, arrays)

        self.model.to(device).eval()
        outputs = run_batched([rows[index] for index in mine], self.encoder, run, token_budget(self.model))
        self.model.to(home).train(was_training)
        by_row = dict(
            gather_object([(index, output["connective_logits"]) for index, output in zip(mine, outputs, strict=True)])
        )
        logits, config = np.stack([by_row[index] for index in range(len(rows))]), self.model.config
        if config.calibration_bias:  # It changes the teacher's answers, so it is part of what the teacher knows.
            logits += np.array(config.calibration_bias, np.float32)[list(config.answer_label_ids)]
        return logits[:, self._student_order]


def averaged(logits: Sequence[np.ndarray]) -> np.ndarray:
    """Logits for the mean of several teachers' probabilities."""
    if len(logits) == 1:
        return logits[0]
    return torch.from_numpy(np.stack(logits)).log_softmax(-1).logsumexp(0).numpy()
