"""The logits that a job has computed so far, on disk, so that a killed job computes none of them twice."""

import base64
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from hf_cpkd.modeling.predict import Arrays, Reader, windows
from hf_cpkd.modeling.prompt import Pair

# Batches are made within a window, and a job resumes at the start of one. So it repeats every score to the last digit.
WINDOW = 256


class Journal:
    """A line that identifies the job, and then a line for each finished window of pairs."""

    def __init__(self, path: Path, identity: Mapping[str, Any], resumes: bool) -> None:
        self.path = path
        first_line = b""
        if resumes and path.exists():
            with path.open("rb") as file:
                first_line = file.readline()
        if not first_line.endswith(b"\n"):
            path.write_bytes(first_line := json.dumps(identity).encode() + b"\n")
        elif changed := [name for name, value in identity.items() if json.loads(first_line).get(name) != value]:
            raise ValueError(
                f"Cannot resume: the job in {path} had another {changed[0]}. Restore it, or start again with "
                "--overwrite and without --resume."
            )
        self._position = len(first_line)

    def read(self, pairs: Iterable[Pair], compute: Reader) -> Iterator[Arrays]:
        """The outputs for the job's next pairs."""
        with self.path.open("r+b") as file:
            file.seek(self._position)
            for window in windows(pairs, WINDOW):
                line = file.readline()
                if not line.endswith(b"\n"):  # The end, or a line that the kill cut short.
                    rows = list(compute(window))
                    line = base64.b64encode(save({name: np.stack([row[name] for row in rows]) for name in rows[0]}))
                    file.seek(self._position)
                    file.write(line + b"\n")
                    file.truncate()
                    file.flush()
                    os.fsync(file.fileno())
                self._position = file.tell()
                arrays = load(base64.b64decode(line))
                yield from ({name: array[index] for name, array in arrays.items()} for index in range(len(window)))
