"""Mines batches of passages on every core, and writes each distinct pair once."""

import json
import sqlite3
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import fsspec
from tqdm.auto import tqdm

from hf_cpkd.corpora.record import Record
from hf_cpkd.mining.pairs import mine_passages
from hf_cpkd.mining.passages import Passage


def mine(batches: Iterable[list[Passage]], output: Path, workers: int) -> dict[str, Any]:
    """Write JSON lines to `output`, compressed if its name says so. Returns the counts."""
    connectives, skipped = Counter[str](), Counter[str]()
    unfinished = output.with_name(f".unfinished-{output.name}")
    try:
        with (
            fsspec.open(str(unfinished), "wt", compression="infer", encoding="utf-8") as file,
            closing(sqlite3.connect("")) as seen,  # A temporary file, so that the ids need not fit in memory.
            tqdm(unit="pair", leave=False, disable=None) as progress,
        ):
            seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")
            for records, skipped_here in _in_parallel(batches, workers):
                skipped += skipped_here
                for record in records:
                    if seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", [record["id"]]).rowcount:
                        file.write(json.dumps(record, ensure_ascii=False) + "\n")
                        connectives.update(record["connectives"])
                        progress.update()
                    else:
                        skipped["duplicate pairs"] += 1
        unfinished.replace(output)
    finally:
        unfinished.unlink(missing_ok=True)
    return {"pairs": connectives.total(), "distinct_connectives": len(connectives), "skipped": dict(skipped)}


def _in_parallel(batches: Iterable[list[Passage]], workers: int) -> Iterator[tuple[list[Record], Counter[str]]]:
    """Results in order. `Executor.map` would read all of its input first."""
    with ProcessPoolExecutor(workers) as pool:
        waiting: deque[Future] = deque()
        for batch in batches:
            waiting.append(pool.submit(mine_passages, batch))
            if len(waiting) > 4 * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
