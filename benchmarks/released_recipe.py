"""A baseline that does the work of the CP-KD authors' released recipe, written from its description.

Every row is padded to 250 tokens, the full vocabulary head runs at every position, and the teacher runs with gradients
at each step.
"""

import time
from typing import Any

import torch
from transformers import AutoTokenizer, RobertaForMaskedLM

import hf_cpkd
from hf_cpkd.training import losses
from hf_cpkd.training.targets import Targets


def pairs_per_second(backbone: str, records: list[Any], batch_size: int, steps: int) -> float:
    """The speed of `steps` training steps, after one to warm up."""
    tokenizer, config = AutoTokenizer.from_pretrained(backbone), hf_cpkd.prompt_config(backbone)
    student, teacher = (RobertaForMaskedLM.from_pretrained(backbone).train() for _ in range(2))
    optimizer = torch.optim.Adam(student.parameters(), lr=1e-5)
    answer_ids = [answer["token_ids"][0] for answer in config.answers]
    targets, encoder = Targets(config, records, "paper"), config.prompt_encoder(tokenizer)
    records, _ = targets.trainable(records)
    for step in range(steps + 1):
        if step == 1:
            start = time.perf_counter()
        batch = records[step * batch_size : (step + 1) * batch_size]
        rows = [row[:250] for row in encoder.encode([(record["arg1"], record["arg2"]) for record in batch])]
        inputs = tokenizer.pad({"input_ids": rows}, padding="max_length", max_length=250, return_tensors="pt")
        at_mask = inputs.input_ids == tokenizer.mask_token_id
        logits, teacher_logits = (model(**inputs).logits[at_mask][:, answer_ids] for model in (student, teacher))
        ce_loss = losses.cross_entropy(logits, torch.tensor([targets.answer(record) for record in batch]))
        kd_loss = torch.nn.functional.kl_div(
            teacher_logits.log_softmax(-1), logits.log_softmax(-1), reduction="batchmean", log_target=True
        )
        losses.cpkd_loss(ce_loss, kd_loss, 0.4, 1.0).backward()
        optimizer.step()
        optimizer.zero_grad()
    return steps * batch_size / (time.perf_counter() - start)
