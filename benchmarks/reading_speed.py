"""Seconds that `load_corpus` takes on generated corpora, the first time and from the cache.

python -m benchmarks.reading_speed
"""

import tempfile
import time
from pathlib import Path

import datasets

from hf_cpkd import load_corpus
from hf_cpkd.markdown import table
from tests.support import corpora

SIZES = (40_000, 400_000)
RELATIONS_IN_A_DOCUMENT = 160
FORMATS = {
    "PDTB 3.0 stand-off": ("pdtb3", corpora.write_standoff),
    "PDTB 2.0 .pipe": ("pdtb2", corpora.write_pipe),
    "PDTB 2.0 .pdtb": ("pdtb2", corpora.write_blocks),
    "pdtb2.csv": ("pdtb2", corpora.write_csv),
    "CoNLL-2016": ("conll16", lambda root, relations: corpora.write_conll(root / "relations.json", relations)),
    "DISRPT": ("disrpt", corpora.write_rels),
}


def main() -> None:
    datasets.disable_progress_bars()
    model = corpora.RELATIONS[3]
    rows = []
    for title, (name, write) in FORMATS.items():
        row = [title]
        for size in SIZES:
            # Arguments of about a hundred characters.
            relations = [
                model._replace(
                    doc=f"wsj_{index // RELATIONS_IN_A_DOCUMENT:04}",
                    arg1=f"{model.arg1} {index} " * 4,
                    arg2=model.arg2 * 5,
                )
                for index in range(size)
            ]
            with tempfile.TemporaryDirectory() as folder:
                datasets.config.HF_DATASETS_CACHE = Path(folder, "cache")
                write(Path(folder, "corpus"), relations)
                del relations
                for _ in ("first", "cached"):
                    start = time.perf_counter()
                    data = load_corpus(name, Path(folder, "corpus"), split_scheme="none")
                    row.append(f"{time.perf_counter() - start:.1f}")
                    assert len(data["train"]) == size
        rows.append(row)
    print(table(["Format", *(heading for size in SIZES for heading in (f"{size:,} relations", "Cached"))], rows))


if __name__ == "__main__":
    main()
