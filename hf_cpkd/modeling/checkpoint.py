"""Loading that never leaves a weight random, and saving that includes the code to run the model."""

import ast
import os
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

from safetensors import SafetensorError
from transformers.dynamic_module_utils import get_class_from_dynamic_module, get_relative_import_files

from .configuration import require_own_config
from .exported import ONNX_FILE, ExportedModel, is_export

AUTO_CLASS = "AutoModelForSequenceClassification"
_MODELS_FILE = Path(__file__).with_name("models.py")
_PRETRAINED_PREFIXES = ("roberta.", "lm_head.", "bert.embeddings.", "bert.encoder.")
_OWN_CLASSES = {
    "RobertaForConnectivePrompt",
    "ConnectivePromptConfig",
    "BertForPairClassification",
    "PairClassifierConfig",
}
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


def is_adapter(folder: str | Path) -> bool:
    return Path(folder, "adapter_config.json").is_file()


class CheckpointMixin:
    """Goes before `PreTrainedModel` among a model's bases."""

    config_class: ClassVar[Any]
    config: Any

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, config: Any = None, **kwargs: Any) -> Any:
        """Load a trained model, a LoRA adapter folder or an export or, given a `config`, a pretrained masked LM."""
        source = os.fspath(pretrained_model_name_or_path)
        hub_options = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}
        if config is None or isinstance(config, str | os.PathLike):
            saved, _ = cls.config_class.get_config_dict(config or source, **hub_options)
            require_own_config(SimpleNamespace(**{"model_type": None} | saved), source)
            if saved["model_type"] != cls.config_class.model_type:
                raise ValueError(f"{source} is a {saved['model_type']} model. Load it with {AUTO_CLASS}.")
            config, kwargs = cls.config_class.from_dict(saved, return_unused_kwargs=True, **kwargs)
        require_own_config(config, source)

        if is_export(source):
            return ExportedModel(config, Path(source, ONNX_FILE))

        saved_by = (config.architectures or [None])[0]
        if saved_by and saved_by not in (base.__name__ for base in cls.__mro__):
            subclass = _saved_class(cls, config, source, kwargs.get("trust_remote_code"), hub_options)
            return subclass.from_pretrained(source, *args, config=config, **kwargs)

        wants_info = kwargs.pop("output_loading_info", False)
        kwargs["ignore_mismatched_sizes"] = True  # They are refused below, with a plainer message.
        try:
            if is_adapter(source):
                model, info = _load_adapter(cls, source, config, kwargs)
            else:
                load = super().from_pretrained  # type: ignore[misc]
                model, info = load(source, *args, config=config, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise OSError(f"The weights of {source} are truncated or damaged ({error}). Copy them again.") from None
        # A subclass's own layers start fresh, unless this is a checkpoint of that subclass.
        missing = sorted(
            key for key in info["missing_keys"] if saved_by == cls.__name__ or key.startswith(_PRETRAINED_PREFIXES)
        )
        if missing or info["mismatched_keys"]:
            raise ValueError(
                f"{source} lacks weights of the right name and shape, which would be left random, such as "
                f"{(missing or sorted(info['mismatched_keys']))[:3]}. "
                "Pass a whole hf_cpkd checkpoint, or a masked language model with its LM head."
            )
        return (model, info) if wants_info else model

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Save the weights, the config and the code."""
        # Some releases of transformers would write legacy names for LayerNorm, which Trainer then fails to load.
        kwargs.setdefault("save_original_format", False)
        super().save_pretrained(save_directory, *args, **kwargs)  # type: ignore[misc]
        if kwargs.get("is_main_process", True):
            self.save_config_and_code(save_directory)

    def save_config_and_code(self, save_directory: str | os.PathLike[str]) -> None:
        """Write the config, and the files that run this model where hf_cpkd is not installed."""
        folder, model_class = Path(save_directory), type(self)
        module = Path(getattr(sys.modules.get(model_class.__module__), "__file__", None) or "")
        files = [_MODELS_FILE, *get_relative_import_files(_MODELS_FILE)]
        if model_class.__module__ == "__main__" or not module.is_file():
            # A script cannot be imported again. On loading, the base class says which class is needed.
            entry = f"models.{next(base.__name__ for base in model_class.__mro__ if base.__name__ in _OWN_CLASSES)}"
        elif module == _MODELS_FILE:
            entry = f"models.{model_class.__name__}"
        else:
            # The prefix keeps a researcher's `models.py` apart from ours.
            stem = f"custom_{module.stem.removeprefix('custom_')}"
            entry = f"{stem}.{model_class.__name__}"
            (folder / f"{stem}.py").write_text(_with_relative_imports(module), encoding="utf-8")
            files = [*get_relative_import_files(module), *files]
        for file in files:
            (folder / Path(file).name).write_bytes(Path(file).read_bytes())
        self.config.architectures = [model_class.__name__]
        self.config.auto_map = {"AutoConfig": f"configuration.{self.config_class.__name__}", AUTO_CLASS: entry}
        self.config.to_json_file(folder / "config.json")


def _with_relative_imports(module: Path) -> str:
    """A subclass's source, taking our model classes from the copies beside it and not from hf_cpkd."""
    source = module.read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module == "hf_cpkd":
            names = {alias.name for alias in node.names}
            if names <= _OWN_CLASSES:
                lines = source.split("\n")
                lines[node.lineno - 1] = lines[node.lineno - 1].replace("hf_cpkd", ".models", 1)
                source = "\n".join(lines)
    return source


def _saved_class(base: type, config: Any, source: str, trust_remote_code: bool | None, hub_options: dict) -> Any:
    """The subclass that saved a checkpoint. Its base would run the same weights and give other answers."""
    name = config.architectures[0]
    descendants: list[type] = base.__subclasses__()
    for descendant in descendants:
        if descendant.__name__ == name and not descendant.__module__.startswith("transformers_modules"):
            return descendant
        descendants += descendant.__subclasses__()
    reference = getattr(config, "auto_map", {}).get(AUTO_CLASS, "")
    if trust_remote_code and reference.endswith(f".{name}"):
        return get_class_from_dynamic_module(reference, source, **hub_options)
    raise ValueError(
        f"{source} was saved by the class {name}, not {base.__name__}. Import that class first or, if the checkpoint "
        "holds its code, pass trust_remote_code=True."
    )


def _load_adapter(model_class: Any, folder: str, config: Any, kwargs: dict[str, Any]) -> tuple[Any, dict]:
    """The adapter's base model with the adapter merged in."""
    try:
        from peft import PeftConfig, PeftModel
    except ImportError as error:
        raise ImportError(f"{folder} is a LoRA adapter. Install peft, or load the merged model above it.") from error
    if not Path(folder, "adapter_model.safetensors").is_file():
        raise OSError(f"{folder} has no adapter_model.safetensors. Copy the whole folder again.")
    options = {name: value for name, value in kwargs.items() if name not in ("adapter_kwargs", "revision")}
    config.architectures = None  # The base is a pretrained model, not one of this class.
    adapter = PeftConfig.from_pretrained(folder)
    name = adapter.base_model_name_or_path
    try:
        base, info = model_class.from_pretrained(name, config=config, output_loading_info=True, **options)
    except OSError as error:
        download = f"Where there is a network, run `hf download {name} config.json model.safetensors`."
        advice = "Restore that folder." if os.path.isabs(name or "") else download
        raise OSError(f"This model is an adapter, and needs the weights of {name}. {advice}\n{error}") from None
    # A subclass's own layers are in neither the base nor the adapter, unless they were among `modules_to_save`.
    saved_whole = adapter.modules_to_save or ()
    missing = [key for key in info["missing_keys"] if not any(f".{name}." in f".{key}" for name in saved_whole)]
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*missing adapter keys")
        try:
            model = PeftModel.from_pretrained(base, folder).merge_and_unload()
        except (UserWarning, KeyError) as error:
            raise ValueError(f"The adapter in {folder} lacks weights: {str(error)[:200]}") from None
    # peft froze the weights. And a further adapter takes this name for its base.
    model.requires_grad_(True).name_or_path = folder
    return model, {**info, "missing_keys": missing}
