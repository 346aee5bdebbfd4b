"""Student training on a CPU in fp32: the released recipe, full fine-tuning and LoRA, each in its own process.

python -m benchmarks.training_speed [--data_dir GUM]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from transformers import AutoTokenizer

import hf_cpkd
from benchmarks import released_recipe
from hf_cpkd.markdown import table
from hf_cpkd.training.lora import add_lora
from hf_cpkd.training.settings import RunArguments

BATCH_SIZE, EPOCHS_IN_A_RUN = 16, 3


def measure(system: str, flags: argparse.Namespace) -> tuple[float, float, float]:
    """Pairs a second in the training steps; the same with the teacher's pass spread over a run; peak GB."""
    records = hf_cpkd.load_corpus("gdtb", flags.data_dir)["train"].shuffle(seed=0).select(range(flags.rows)).to_list()
    if system == "released recipe":
        speed = overall = released_recipe.pairs_per_second(flags.model, records, BATCH_SIZE, flags.baseline_steps)
    else:
        student, teacher = (
            hf_cpkd.RobertaForConnectivePrompt.from_pretrained(flags.model, config=hf_cpkd.prompt_config(flags.model))
            for _ in range(2)
        )
        if system == "LoRA":
            student = add_lora(student, RunArguments.lora_r, RunArguments.lora_alpha, RunArguments.lora_dropout)
        with tempfile.TemporaryDirectory() as folder:
            args = hf_cpkd.DistillationArguments(
                folder, BATCH_SIZE, num_train_epochs=1, bf16=False, use_cpu=True, save_strategy="no", hint_ratio=0.1
            )
            tokenizer = AutoTokenizer.from_pretrained(flags.model)
            trainer = hf_cpkd.DistillationTrainer(
                student, args, teacher_model=teacher, train_dataset=records, processing_class=tokenizer
            )
            del teacher
            start = time.perf_counter()
            trainer.get_train_dataloader()  # Reads the teacher's logits.
            teacher_seconds = time.perf_counter() - start
            seconds = trainer.train().metrics["train_runtime"]
        rows = len(trainer.train_records)
        speed, overall = rows / seconds, rows / (seconds + teacher_seconds / EPOCHS_IN_A_RUN)
    return speed, overall, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    parser.add_argument("--model", default="FacebookAI/roberta-base")
    parser.add_argument("--rows", type=int, default=800, help="Random training rows, for one epoch.")
    parser.add_argument("--baseline_steps", type=int, default=2, help="Its steps all cost the same, so few will do.")
    flags = parser.parse_args()
    results = {}
    for system in ("released recipe", "full fine-tuning", "LoRA"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[system] = process.submit(measure, system, flags).result()
    baseline = results["released recipe"][0]
    rows = [
        [system, f"{speed:.2f}", f"{speed / baseline:.1f}", f"{overall / baseline:.1f}", f"{memory:.1f}"]
        for system, (speed, overall, memory) in results.items()
    ]
    print(table(["System", "Pairs a second", "Times the recipe", "With the teacher's pass", "Peak GB"], rows))


if __name__ == "__main__":
    main()
