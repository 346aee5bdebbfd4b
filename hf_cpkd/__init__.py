"""Implicit discourse relation recognition. Importing this registers the Auto classes and the pipeline task."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transformers import AutoConfig, AutoModelForSequenceClassification
from transformers.pipelines import PIPELINE_REGISTRY

from hf_cpkd.modeling.configuration import TASK, ConnectivePromptConfig
from hf_cpkd.modeling.models import RobertaForConnectivePrompt
from hf_cpkd.modeling.pipeline import ImplicitDiscoursePipeline
from hf_cpkd.version import __version__

if TYPE_CHECKING:
    from hf_cpkd.corpora import load_corpus
    from hf_cpkd.evaluation.metrics import Conll16Metric, SenseMetric
    from hf_cpkd.training.arguments import DistillationArguments
    from hf_cpkd.training.backbone import prompt_config
    from hf_cpkd.training.trainer import DistillationTrainer

__all__ = [
    "Conll16Metric",
    "ConnectivePromptConfig",
    "DistillationArguments",
    "DistillationTrainer",
    "RobertaForConnectivePrompt",
    "SenseMetric",
    "__version__",
    "load_corpus",
    "prompt_config",
]

# Imported at first use, so that someone who only predicts does not wait for Trainer, peft and evaluate.
_LAZY = {
    "Conll16Metric": "evaluation.metrics",
    "DistillationArguments": "training.arguments",
    "DistillationTrainer": "training.trainer",
    "SenseMetric": "evaluation.metrics",
    "load_corpus": "corpora",
    "prompt_config": "training.backbone",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


AutoConfig.register(ConnectivePromptConfig.model_type, ConnectivePromptConfig)
AutoModelForSequenceClassification.register(ConnectivePromptConfig, RobertaForConnectivePrompt)
PIPELINE_REGISTRY.register_pipeline(
    TASK, pipeline_class=ImplicitDiscoursePipeline, pt_model=AutoModelForSequenceClassification, type="text"
)
