"""The `datasets` builder behind `load_corpus` and the loading scripts."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import datasets

from hf_cpkd.corpora.record import Record
from hf_cpkd.corpora.request import Request

_TEXT = datasets.Value("string")
FEATURES = datasets.Features(
    id=_TEXT,
    doc_id=_TEXT,
    type=_TEXT,
    arg1=_TEXT,
    arg2=_TEXT,
    senses=datasets.Sequence(_TEXT),
    connectives=datasets.Sequence(_TEXT),
)


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """Builds the corpus of a `request` or, in a loading script, the one that the subclass names in `CORPUS`."""

    CORPUS: ClassVar[str]

    def __init__(self, request: Request | None = None, **kwargs: Any) -> None:
        options = {field.name: kwargs.pop(field.name) for field in dataclasses.fields(Request) if field.name in kwargs}
        self.request = request or Request(self.CORPUS, **options)
        # The cache goes by these two names, and would not otherwise notice an edited file. Environments share it,
        # and an older datasets cannot read what a newer one wrote.
        config_name = f"{self.request.digest()}-{datasets.__version__}"
        kwargs.update(dataset_name=f"hf_cpkd_{self.request.name}", config_name=config_name)
        super().__init__(**kwargs)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=FEATURES)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # Read here, since splitting needs every row, and datasets hides the message of an error raised any later.
        by_split, provenance = self.request.read()
        # The description is the one free field that the cache keeps and that follows a Dataset through `select`.
        self.info.description = json.dumps(provenance)
        # A tuple, since datasets takes a list for shards.
        return [datasets.SplitGenerator(split, {"records": tuple(rows)}) for split, rows in by_split.items()]

    def _generate_examples(self, records: Sequence[Record]) -> Iterator[tuple[int, Record]]:
        yield from enumerate(records)
