"""`python killed_run.py STAGE STEP distill ...` is killed outright while it writes that stage's checkpoint at STEP."""

import os
import signal
import sys
from pathlib import Path

from transformers import TrainerState

from hf_cpkd.cli import main

stage, step, *arguments = sys.argv[1:]
save_to_json = TrainerState.save_to_json


def save_or_die(state, path):
    if ("teacher" if Path(path).parents[1].name == "teacher" else "student", state.global_step) == (stage, int(step)):
        Path(path).write_text('{"best_metric": ')
        os.kill(os.getpid(), signal.SIGKILL)
    save_to_json(state, path)


TrainerState.save_to_json = save_or_die
sys.exit(main(arguments))
