"""How many of the connectives that mining finds in GDTB's raw documents are the span of an Explicit row.

python -m benchmarks.mining_quality [--data_dir GUM] [--split train]
"""

import argparse
from collections import Counter

from benchmarks.gdtb_documents import documents
from hf_cpkd.markdown import table
from hf_cpkd.mining.pairs import relations_in


def count_connectives(data_dir: str | None, split: str) -> tuple[Counter[str], Counter[str], int]:
    """The connectives found, those that are right, and the number of Explicit rows."""
    found, right, explicit_rows = Counter[str](), Counter[str](), 0
    for text, rows in documents(data_dir, split):
        spans = [row[1] for row in rows if row[0] == "Explicit"]
        explicit_rows += len(spans)
        for relation in relations_in(text, Counter()):
            found[relation.connective] += 1
            right[relation.connective] += f"{relation.start}..{relation.end}" in spans
    return found, right, explicit_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", help="A GUM checkout. Downloaded if not given.")
    parser.add_argument("--split", default="test")
    flags = parser.parse_args()
    found, right, explicit_rows = count_connectives(flags.data_dir, flags.split)
    body = [[name, count, f"{right[name] / count:.3f}"] for name, count in found.most_common()]
    print(table(["Connective", "Found", "Precision"], body))
    print(f"\nPrecision {right.total() / found.total():.3f} of {found.total()} found.")
    print(f"Recall {right.total() / explicit_rows:.3f} of {explicit_rows} Explicit rows.")


if __name__ == "__main__":
    main()
