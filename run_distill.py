"""Train a CP-KD teacher and distil a student from it. The same as `hf-cpkd distill`; see `--help`."""

import sys

from hf_cpkd.cli import main

if __name__ == "__main__":
    sys.exit(main(["distill", *sys.argv[1:]]))
