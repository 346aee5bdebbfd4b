"""Write a model as ONNX, and print how well the export agrees with it on sample pairs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from hf_cpkd.cli.parsing import Parser, load_pipeline, print_json
from hf_cpkd.export import check_can_export, export

logger = logging.getLogger(__name__)


def main(argv: Sequence[str]) -> None:
    parser = Parser("export", __doc__, usage="[--model MODEL] --output_dir DIR [--quantize]")
    parser.add_model()
    parser.add_argument("--output_dir", required=True, type=Path, help="A new or empty folder.")
    parser.add_argument("--quantize", action="store_true", help="Compute in int8, which is about twice as fast.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the export that the folder holds.")
    flags = parser.parse(argv)
    check_can_export(flags.output_dir, flags.overwrite)
    print_json(export(load_pipeline(flags, device="cpu"), flags.output_dir, flags.quantize))
    logger.info("The export is in %s. Pass that as --model.", flags.output_dir)
