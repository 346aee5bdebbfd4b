import json

import pytest

from tests.support.checks import ROOT, TORCHRUN, assert_same_weights, launch, python, read_json, read_jsonl

# Runs the command, and notes the rows that each process's teacher reads.
COUNTING = """
import os, sys
from hf_cpkd.cli import main
from hf_cpkd.training import steps, teacher

def run_batched(rows, *args, original=teacher.run_batched):
    open(f"rows-{os.environ['RANK']}", "a").write(str(len(rows)))
    return original(rows, *args)

teacher.run_batched = run_batched
steps.CPU_TOKENS_AT_ONCE = 100 + 1000 * int(os.environ["RANK"])  # Only one process runs its batches in pieces.
sys.exit(main())
"""
ACCELERATE = (
    "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port"
)


@pytest.mark.parametrize("launcher", [TORCHRUN, ACCELERATE], ids=["torchrun", "accelerate"])
def test_two_processes_at_8_equal_one_at_16(cli, toy_flags, backbone_without_dropout, tmp_path, launcher):
    # Plain SGD without clipping, since Adam would hide a wrong scale.
    flags = [
        *toy_flags,
        "--model",
        backbone_without_dropout,
        "--optim",
        "sgd",
        "--max_grad_norm",
        0,
        "--learning_rate",
        0.2,
    ]
    one, two = tmp_path / "one", tmp_path / "two"
    expected = json.loads(cli(*flags, "--output_dir", one).out)
    (tmp_path / "counting.py").write_text(COUNTING)
    printed = python(
        *launch(launcher), "counting.py", *flags, "--output_dir", two, "--per_device_train_batch_size", 8, cwd=tmp_path
    )
    assert json.loads(printed) == expected
    assert_same_weights(two / "teacher", one / "teacher", 1e-5)
    assert_same_weights(two, one, 1e-5)
    assert [(tmp_path / f"rows-{rank}").read_text() for rank in (0, 1)] == ["75", "75"]
    assert [row["id"] for row in read_jsonl(two / "test_predictions.jsonl")] == [f"2-{index}" for index in range(37)]
    logs = [
        [log.get("eval_accuracy") for log in read_json(run / "trainer_state.json")["log_history"]] for run in (one, two)
    ]
    assert logs[0] == logs[1]


def test_two_processes_resume_in_the_middle_of_an_epoch(toy_flags, tmp_path):
    flags = [*toy_flags, "--save_steps", 3, "--use_peft", "--output_dir"]
    killed, whole, broken = ROOT / "tests/support/killed_run.py", tmp_path / "whole", tmp_path / "broken"
    python(*launch(TORCHRUN), "-m", "hf_cpkd", *flags, whole)
    python(*launch(TORCHRUN), killed, "student", 9, *flags, broken, returncode=1)
    assert not (broken / "model.safetensors").exists()
    python(*launch(TORCHRUN), "-m", "hf_cpkd", *flags, broken, "--resume_from_checkpoint")
    assert_same_weights(broken, whole)


def test_two_processes_pretrain(bert_backbone, mined_pairs, tmp_path):
    flags = ["--model", bert_backbone, "--train_file", mined_pairs, "--output_dir", tmp_path, "--bf16", "false"]
    assert json.loads(python(*launch(TORCHRUN), "-m", "hf_cpkd", "pretrain", *flags))["steps"] == 128 / (2 * 8)
