"""Uploads a saved model from a list of allowed files, so that nothing else in its folder can leave the machine."""

import json
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id
from safetensors import SafetensorError, safe_open
from transformers.dynamic_module_utils import get_relative_import_files

from hf_cpkd.hub.card import with_repo_id
from hf_cpkd.modeling import models
from hf_cpkd.modeling.checkpoint import AUTO_CLASS
from hf_cpkd.modeling.configuration import require_own_config

MODEL_FILES = (
    *("README.md", "config.json", "model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "sentencepiece.bpe.model"),
)


def code_files(entry: Path = Path(models.__file__)) -> list[str]:
    """The names of a model's source file and of those that it imports from beside it."""
    return sorted({Path(file).name for file in (entry, *get_relative_import_files(entry))})


def files_to_upload(folder: Path) -> list[Path]:
    """The model, tokenizer, code and card in `folder`. Refuses a folder that nobody could load."""
    advice = "Pass the --output_dir of a finished run."
    for name in ("config.json", "model*.safetensors", "tokenizer.json", "README.md"):
        if not any(folder.glob(name)):
            raise FileNotFoundError(f"{folder} has no {name.replace('*', '')}. {advice}")
    config = SimpleNamespace(**{"model_type": None} | json.loads((folder / "config.json").read_bytes()))
    require_own_config(config, str(folder))
    entry = folder / f"{config.auto_map[AUTO_CLASS].rpartition('.')[0]}.py"
    names = (*MODEL_FILES, *code_files(), *code_files(entry))
    paths = sorted({path for name in names for path in folder.glob(name)})
    for weights in (path for path in paths if path.suffix == ".safetensors"):
        try:
            safe_open(weights, "numpy")
        except SafetensorError as error:
            raise OSError(f"{weights} is truncated or damaged ({error}). {advice}") from None
    return paths


@dataclass(frozen=True)
class Destination:
    """A repository to upload to. A bad name or a missing token is refused at once."""

    repo_id: str
    private: bool | None = None
    revision: str | None = None
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.repo_id)
        except HFValidationError as error:
            raise ValueError(f"{self.repo_id!r} is not a repository name such as user/model. {error}") from None
        if not (self.token or get_token()):
            raise ValueError(
                "Pushing to the Hub needs a token with write access. Run `hf auth login`, or set HF_TOKEN."
            )

    @classmethod
    def of(cls, args: Any, **overrides: Any) -> "Destination":
        """The destination in `TrainingArguments`, with the `overrides` that are not None."""
        values = {"private": args.hub_private_repo, "revision": args.hub_revision, "token": args.hub_token}
        values |= {name: value for name, value in overrides.items() if value is not None}
        return cls(args.hub_model_id or Path(args.output_dir).resolve().name, **values)

    def create(self) -> str:
        """Create the repository if it is new. Returns its full id."""
        api = HfApi(token=self.token)
        try:
            repo_id = api.create_repo(self.repo_id, private=self.private, exist_ok=True).repo_id
            stays_public = self.private and not api.model_info(repo_id).private
            if self.revision and self.revision != "main" and not stays_public:
                api.create_branch(repo_id, branch=self.revision, exist_ok=True)
        except Exception as error:  # The Hub's errors and its HTTP client's share no base class.
            raise OSError(
                f"Could not create {self.repo_id} on the Hub ({error}). Check the network, and that your token may "
                "write there."
            ) from None
        if stays_public:
            raise ValueError(f"{repo_id} exists and is public. Make it private on the Hub, or choose another name.")
        return repo_id

    def push(self, folder: Path, message: str = "Upload the model", blocking: bool = True) -> Any:
        """Upload in one commit, and return its `CommitInfo` (a future of it if not `blocking`)."""
        paths = files_to_upload(folder)
        try:
            repo_id = self.create()
            card = with_repo_id((folder / "README.md").read_text(encoding="utf-8"), repo_id).encode()
            operations = [CommitOperationAdd(path.name, card if path.name == "README.md" else path) for path in paths]
            api = HfApi(token=self.token)
            options: dict[str, Any] = {
                "commit_message": message,
                "revision": self.revision,
                "run_as_future": not blocking,
            }
            return api.create_commit(repo_id, operations, **options)
        except Exception as error:  # As above.
            flags = ["--hub_private_repo"] * bool(self.private) + (
                ["--hub_revision", self.revision] if self.revision else []
            )
            command = shlex.join(["hf-cpkd", "push", str(folder), self.repo_id, *flags])
            raise OSError(
                f"The upload failed: {error}\nThe model is whole in {folder}. To push it later: {command}"
            ) from None
