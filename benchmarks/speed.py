"""Labelling and training on a CPU, beside their baselines, in one run.

python -m benchmarks.speed [--data_dir GUM] [--small runs/small] [--plot docs/accuracy-speed.png]
"""

import argparse
import sys
import tempfile
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path

from matplotlib.figure import Figure
from transformers import pipeline

from benchmarks import labelling_speed, training_speed
from benchmarks.arithmetic import operations_per_second
from benchmarks.labelling_speed import Measured
from hf_cpkd.export import export
from hf_cpkd.markdown import table

_INT8 = ", int8 export"


def labelling_table(results: Mapping[str, Measured], rates: Mapping[str, float]) -> str:
    baseline = next(iter(results.values())).speed
    body = [
        [
            name,
            f"{found.accuracy:.3f}",
            f"{found.speed:.1f}" + f" ({min(found.speeds):.1f} to {max(found.speeds):.1f})" * (len(found.speeds) > 1),
            f"{found.speed / baseline:.2f}",
            f"{found.speed * found.operations / rates['int8' if name.endswith(_INT8) else 'fp32']:.0%}",
            f"{found.documents_a_minute:.0f}" if found.documents_a_minute else "",
        ]
        for name, found in results.items()
    ]
    header = ["System", "Accuracy", "Pairs a second", "Times the baseline", "Share of the machine"]
    return table([*header, "Documents a minute"], body)


def draw(results: Mapping[str, Measured], path: Path) -> None:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for index, (name, found) in enumerate(results.items()):
        if index == 0 or found.documents_a_minute:  # Of the baselines, the fastest.
            axes.plot(found.speed, found.accuracy, "s" if name.endswith(_INT8) else "o", markersize=9, label=name)
    axes.set(xlabel="Pairs a second", ylabel="Accuracy on GDTB test", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    parser.add_argument("--small", help="A run of the recipe `small`.")
    parser.add_argument("--only", choices=("labelling", "training"))
    parser.add_argument("--rounds", type=int, default=3, help="Times that each system labels the pairs.")
    parser.add_argument("--rows", type=int, default=800, help="Random training rows, for one epoch.")
    parser.add_argument("--plot", type=Path, help="Where to draw accuracy against speed.")
    flags = parser.parse_args()
    rates = {precision: operations_per_second(precision) for precision in ("fp32", "int8")}
    print(f"Billions of operations a second: {rates['fp32'] / 1e9:.0f} in fp32, {rates['int8'] / 1e9:.0f} in int8.")
    if flags.only != "training":
        with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
            models: dict[str, str | None] = {}
            for name, model in (
                {"Bundled model": None} | ({"Small student": flags.small} if flags.small else {})
            ).items():
                export(pipeline("implicit-discourse", model=model, device="cpu"), Path(scratch, name), quantize=True)
                models |= {name: model, name + _INT8: str(Path(scratch, name))}
            results = labelling_speed.measure(models, flags.data_dir, flags.rounds)
        print(f"\n{labelling_table(results, rates)}", flush=True)
        if flags.plot:
            draw(results, flags.plot)
    if flags.only != "labelling":
        print(f"\n{training_speed.report(flags.data_dir, flags.rows, rates['fp32'])}")


if __name__ == "__main__":
    main()
