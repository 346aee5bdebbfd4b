"""Everything that `hf-cpkd distill` can be told."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from hf_cpkd.corpora.arguments import CorpusArguments, flag
from hf_cpkd.modeling.configuration import CONNECTIVE_HEADS
from hf_cpkd.modeling.normalization import NORMALIZATIONS
from hf_cpkd.modeling.prompt import CONNECTIVE, split_template
from hf_cpkd.presets import LABEL_SETS, TEMPLATES, load_answer_set, load_label_set, load_template
from hf_cpkd.presets.files import bundled_names
from hf_cpkd.training.arguments import BEST_MODEL_METRICS, DistillationArguments
from hf_cpkd.training.calibration import CALIBRATIONS

# They are held in memory.
MAX_EXTRA_PAIRS = 5_000_000


@dataclass
class RunArguments:
    model_name_or_path: str = flag(
        "FacebookAI/roberta-base", "The pretrained model to start from.", aliases=["--model"]
    )
    architecture: str = flag(
        "prompt", "CP-KD's model, or the BERT classifier, which has no teacher.", choices=("prompt", "classifier")
    )
    teacher_model_name_or_path: list[str] | None = flag(
        None, "Trained teachers, or `bundled`, to use in place of training one. Several are averaged."
    )
    teacher_backbone: str | None = flag(
        None, "The pretrained model that the teacher starts from, if not the student's."
    )
    teacher_head: str = flag("mask", "Where the teacher predicts connectives.", choices=CONNECTIVE_HEADS)
    sense_head: bool = flag(False, "Predict the sense from the first token, as KD-EDRR does.")
    icp: bool = flag(False, "Let the classifier predict the annotated connective too.")
    answer_set: str | None = flag(
        None, f"{', '.join(bundled_names('answer_sets'))}, or a file. By default the corpus's."
    )
    label_set: str | None = flag(None, f"{', '.join(LABEL_SETS)}, or a file. By default the answer set's.")
    template: str | None = flag(
        None, f"{', '.join(TEMPLATES)}, or your own. By default cpkd, or pair for the classifier."
    )
    sense_pooling: str = flag(
        "max", "A sense gets its best connective's probability, or the sum.", choices=("max", "sum")
    )
    normalization: str = flag(
        "none", "`natural` undoes English tokenisation and joins the arguments as clauses.", choices=NORMALIZATIONS
    )
    num_layers: int | None = flag(None, "Keep only the student's first layers.")
    train_documents: list[str] | None = flag(None, "Train only on documents that match a pattern such as 'GUM_news_*'.")
    text_dir: str | None = flag(None, "A folder or a file of raw English text in UTF-8, for the next two flags.")
    explicit_pairs: int = flag(0, "First learn connectives from up to this many pairs, of the corpus and the text.")
    unlabelled_pairs: int = flag(0, "Let the teacher label up to this many pairs of adjacent sentences of the text.")
    calibration: str = flag(
        "none", "Fit a temperature to validation, or a bias for each sense as well.", choices=CALIBRATIONS
    )
    max_seq_length: int = flag(256, "The most tokens in a prompt. Longer arguments are shortened.")
    max_train_samples: int | None = flag(None, "Train on the first rows only.")
    max_eval_samples: int | None = flag(None, "Score the first rows only, of every split.")
    use_peft: bool = flag(False, "Train teacher and student with LoRA.")
    lora_r: int = flag(8, "The rank of LoRA.")
    lora_alpha: int = flag(16, "The scale of LoRA.")
    lora_dropout: float = flag(0.0, "The dropout of LoRA. On a CPU, any above 0 makes a step a third longer.")
    overwrite: bool = flag(False, "Replace the run that output_dir holds.")

    def __post_init__(self) -> None:
        for name in ("max_train_samples", "max_eval_samples", "lora_r", "num_layers"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise ValueError(f"--{name} must be 1 or more, but got {getattr(self, name)}.")
        for name in ("explicit_pairs", "unlabelled_pairs"):
            if not 0 <= getattr(self, name) <= MAX_EXTRA_PAIRS:
                raise ValueError(f"--{name} must be from 0 to {MAX_EXTRA_PAIRS:,}, but got {getattr(self, name)}.")
        if self.unlabelled_pairs and not self.text_dir:
            raise ValueError("--unlabelled_pairs needs --text_dir, a folder of raw English text.")
        if self.explicit_pairs and (self.is_classifier or self.sense_head or self.teacher_head != "mask"):
            raise ValueError("--explicit_pairs is for models that read the mask. For others, see `hf-cpkd pretrain`.")
        if self.teacher_model_name_or_path and self.teacher_backbone:
            raise ValueError("Pass --teacher_model_name_or_path to use a teacher, or --teacher_backbone to train one.")
        if self.is_classifier and (
            self.teacher_model_name_or_path or self.teacher_backbone or self.teacher_head != "mask"
        ):
            raise ValueError("The classifier trains without a teacher. Leave out the --teacher flags.")
        if self.icp and not self.is_classifier:
            raise ValueError("--icp needs --architecture classifier. A prompt model predicts connectives anyway.")
        self.template = self.template or ("pair" if self.is_classifier else "cpkd")
        # Fails on a misspelt name now, and not hours into a sweep.
        split_template(load_template(self.template), has_mask=not self.is_classifier)
        if (self.explicit_pairs or self.unlabelled_pairs) and CONNECTIVE in load_template(self.template):
            raise ValueError("--explicit_pairs and --unlabelled_pairs need a template that hides the connective.")
        for source, load in ((self.answer_set, load_answer_set), (self.label_set, load_label_set)):
            if source:
                load(source)

    @property
    def is_classifier(self) -> bool:
        return self.architecture == "classifier"


# These change where a run reads, writes and reports, but not what it learns, so a resumed run may change them. The
# corpus, the raw text, the answer set and the label set are compared by content.
_FREE_ON_RESUME = (
    *("output_dir", "overwrite", "resume_from_checkpoint", "do_predict", "answer_set", "label_set", "text_dir"),
    *("push_to_hub", "hub_", "log", "report_to", "run_name", "project", "trackio_", "disable_tqdm", "debug"),
    *("save_total_limit", "dataloader_", "ddp_", "local_rank", "skip_memory_metrics", "accelerator_config"),
)


@dataclass
class Settings:
    run: RunArguments
    corpus: CorpusArguments
    training: DistillationArguments

    def __post_init__(self) -> None:
        if not self.training.do_train:
            raise ValueError("A run always trains. To score a trained model, use `hf-cpkd evaluate`.")
        if self.run.is_classifier and (
            self.training.alpha not in (1, DistillationArguments.alpha) or self.training.hint_ratio
        ):
            raise ValueError("The classifier trains without a teacher. Leave out --alpha and --hint_ratio.")
        if self.run.unlabelled_pairs and not self.has_teacher:
            raise ValueError("--unlabelled_pairs needs a teacher, and so a prompt model and an --alpha below 1.")
        if (self.training.metric_for_best_model or "loss").removeprefix("eval_") not in BEST_MODEL_METRICS:
            raise ValueError(f"--metric_for_best_model must be one of {', '.join(BEST_MODEL_METRICS)}.")

    @property
    def has_teacher(self) -> bool:
        return self.training.alpha < 1 and not self.run.is_classifier

    def that_decide_the_result(self) -> dict[str, Any]:
        values = dataclasses.asdict(self.run) | self.training.to_dict() | {"processes": self.training.world_size}
        return deciding_the_result(values)


def deciding_the_result(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not name.startswith(_FREE_ON_RESUME)}
