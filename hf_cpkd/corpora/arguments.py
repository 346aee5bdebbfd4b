"""The flags that name a corpus, shared by every command that reads one."""

from dataclasses import dataclass, field
from typing import Any

from hf_cpkd.corpora.catalog import CORPORA
from hf_cpkd.corpora.request import Request
from hf_cpkd.corpora.splits import SCHEMES
from hf_cpkd.corpora.table import FIELDS


def flag(default: Any, help: str, **options: Any) -> Any:
    """A dataclass field that `HfArgumentParser` turns into a flag."""
    return field(default=default, metadata={"help": help, **options})


@dataclass
class CorpusArguments:
    dataset_name: str | None = flag(None, "The corpus; `table` if only files are named.", choices=list(CORPORA))
    data_dir: str | None = flag(None, "The corpus's root folder or archive. GDTB is downloaded without one.")
    train_file: str | None = flag(None, "The training split's file.")
    validation_file: str | None = flag(None, "The validation split's file.")
    test_file: str | None = flag(None, "The test split's file.")
    split_scheme: str | None = flag(None, "By default ji for PDTB, else the files' own splits.", choices=SCHEMES)
    fold: int | None = flag(None, "The fold of kim (0 to 11) or cv10 (0 to 9).")
    split_seed: int = flag(0, "Seeds cv10, and the validation split of a table that has none.")
    types: list[str] | None = flag(None, "The relation types to keep, or `all`. By default Implicit.")
    encoding: str | None = flag(None, "Overrides the corpus's encoding: latin-1 for PDTB, otherwise utf-8.")
    arg1_column: str | None = flag(None, "A table's column for arg1.")
    arg2_column: str | None = flag(None, "A table's column for arg2.")
    sense_column: str | None = flag(None, "A table's column for the sense.")
    connective_column: str | None = flag(None, "A table's column for the connective.")
    id_column: str | None = flag(None, "A table's column for the row's id.")
    doc_id_column: str | None = flag(None, "A table's column for the document.")
    type_column: str | None = flag(None, "A table's column for the relation type.")

    def request(self) -> Request:
        files = {split: path for split in ("train", "validation", "test") if (path := getattr(self, f"{split}_file"))}
        if not self.dataset_name and not files:
            raise ValueError(
                f"Name a corpus with --dataset_name ({', '.join(CORPORA)}), or your own table with --train_file or "
                "--test_file."
            )
        return Request(
            self.dataset_name or "table",
            self.data_dir,
            files or None,
            self.split_scheme,
            self.fold,
            self.split_seed,
            self.types,
            self.encoding,
            {name: column for name in FIELDS if (column := getattr(self, f"{name}_column")) is not None},
        )
