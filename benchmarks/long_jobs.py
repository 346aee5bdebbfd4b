"""Time and peak memory of `hf-cpkd predict` as its input grows. A tiny model leaves the cost of everything else.

python -m benchmarks.long_jobs [--model tests/checkpoints/format-1]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from hf_cpkd.markdown import table

SAMPLE = Path(__file__).parents[1] / "hf_cpkd/presets/sample/train.tsv"
TEXT_BYTES = 50_000_000
_ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


def inputs(folder: Path) -> Iterator[tuple[str, Path]]:
    """Files are written piece by piece, since a child's peak memory starts from its parent's."""
    with SAMPLE.open(encoding="utf-8") as file:
        pairs = [(row["arg1"], row["arg2"]) for row in csv.DictReader(file, delimiter="\t")]
    for count in (1, 10_000, 100_000):
        with (folder / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("arg1", "arg2"), *islice(cycle(pairs), count)])
        yield f"{count:,} pair{'s' * (count > 1)}", folder / "pairs.csv"
    # A sentence that opens with a connective needs no model, which keeps this to minutes.
    prose = "".join(f"{'However, ' * bool(index % 20)}{first}\n" for index, (first, _) in enumerate(pairs))
    for name, piece in {"one sentence": "and then it went on " * 1000, "one paragraph": prose}.items():
        with (folder / "text.txt").open("w", encoding="utf-8") as file:
            file.write("It began. It went on ")
            file.writelines([piece] * (TEXT_BYTES // len(piece)))
        yield f"50 MB of text as {name}", folder / "text.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tests/checkpoints/format-1")
    command, body = [sys.executable, "-m", "hf_cpkd", "predict", "--model", parser.parse_args().model], []
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.jsonl")
        for name, path in inputs(Path(scratch)):
            process = subprocess.Popen([*command, path, "--output", output, "--overwrite"], env=_ONE_THREAD)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"The job failed on {name}.")
            seconds = usage.ru_utime + usage.ru_stime
            with output.open("rb") as file:
                body.append(
                    [name, f"{sum(1 for _ in file):,}", f"{seconds:.0f}", f"{usage.ru_maxrss * 1024 / 1e6:.0f}"]
                )
            print(*body[-1], sep="\t", file=sys.stderr)
    print(table(["Input", "Output rows", "CPU seconds", "Peak MB"], body))


if __name__ == "__main__":
    main()
