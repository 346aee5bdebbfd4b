"""Implicit discourse relation recognition. Importing this registers the Auto classes and the pipeline task."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transformers import AutoConfig, AutoModelForSequenceClassification
from transformers.pipelines import PIPELINE_REGISTRY

from hf_cpkd.modeling.configuration import TASK, ConnectivePromptConfig, PairClassifierConfig
from hf_cpkd.modeling.models import BertForPairClassification, RobertaForConnectivePrompt
from hf_cpkd.modeling.pipeline import ImplicitDiscoursePipeline
from hf_cpkd.presets import BUNDLED_MODEL
from hf_cpkd.version import __version__

if TYPE_CHECKING:
    from hf_cpkd.corpora import load_corpus
    from hf_cpkd.evaluation.metrics import Conll16Metric, SenseMetric
    from hf_cpkd.training.arguments import DistillationArguments
    from hf_cpkd.training.backbone import classifier_config, prompt_config
    from hf_cpkd.training.trainer import DistillationTrainer

__all__ = [
    "BertForPairClassification",
    "Conll16Metric",
    "ConnectivePromptConfig",
    "DistillationArguments",
    "DistillationTrainer",
    "PairClassifierConfig",
    "RobertaForConnectivePrompt",
    "SenseMetric",
    "__version__",
    "classifier_config",
    "load_corpus",
    "prompt_config",
]

# Imported at first use, so that someone who only predicts does not wait for Trainer, peft and evaluate.
_LAZY = {
    "Conll16Metric": "evaluation.metrics",
    "DistillationArguments": "training.arguments",
    "DistillationTrainer": "training.trainer",
    "SenseMetric": "evaluation.metrics",
    "classifier_config": "training.backbone",
    "load_corpus": "corpora",
    "prompt_config": "training.backbone",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


for _model in (RobertaForConnectivePrompt, BertForPairClassification):
    AutoConfig.register(_model.config_class.model_type, _model.config_class)
    AutoModelForSequenceClassification.register(_model.config_class, _model)
PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=ImplicitDiscoursePipeline,
    pt_model=AutoModelForSequenceClassification,
    default={"model": (str(BUNDLED_MODEL), "main")},
    type="text",
)
