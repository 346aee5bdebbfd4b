"""The facts of a training run, for `train_results.json` and the model card."""

from typing import Any

from peft import PeftModel

from hf_cpkd.corpora import provenance
from hf_cpkd.evaluation.report import protocol
from hf_cpkd.evaluation.scoring import SCORE_NAMES
from hf_cpkd.training.data import as_records


def precision(args: Any) -> str:
    return "fp32" if args.mixed_precision == "no" else args.mixed_precision


def _kept_step(trainer: Any) -> int:
    state = trainer.state
    kept_best = trainer.args.load_best_model_at_end and state.best_model_checkpoint and not trainer.is_in_train
    return state.best_global_step if kept_best else state.global_step


def describe(trainer: Any) -> dict[str, Any]:
    """What was trained, on what and how. Holds no path and no text of the corpus."""
    args, state, hints = trainer.args, trainer.state, trainer.hints
    if not state.global_step:
        return {"role": "unknown", "corpus": "unknown", "from_wsj": False, "settings": {}}
    settings: dict[str, Any] = {}
    if trainer.distils:
        settings |= {name: getattr(args, name) for name in ("alpha", "temperature", "kl_direction")}
        settings["teacher"] = ", ".join(name or "a local model" for name in trainer.teacher_backbones)
    if hints.ratio or trainer.distils:
        settings |= {"hint_ratio": hints.ratio, "hint_style": hints.style}
    if isinstance(trainer.model, PeftModel):
        adapter = trainer.model.active_peft_config
        settings |= {"lora_r": getattr(adapter, "r", None), "lora_alpha": getattr(adapter, "lora_alpha", None)}
    settings |= {
        "epochs": round(state.epoch or 0, 2),
        "epoch_kept": round((state.epoch or 0) * _kept_step(trainer) / max(state.global_step, 1), 2),
        "batch_size": trainer.get_total_train_batch_size(args),
        "lr_scheduler_type": args.lr_scheduler_type.value,
        "precision": precision(args),
    }
    for name in ("learning_rate", "warmup_steps", "weight_decay", "label_smoothing_factor", "connective_rule", "seed"):
        settings[name] = getattr(args, name)
    if args.balance_train:
        settings["balance_train"] = True
    if trainer.unlabelled:
        settings["unlabelled_pairs"] = len(trainer.unlabelled)
    corpus = provenance(trainer.train_dataset)
    return {
        "role": "student" if trainer.distils else "teacher" if hints.ratio else "baseline",
        "corpus": corpus.get("corpus"),
        "from_wsj": any(record["doc_id"].lower().startswith("wsj_") for record in trainer.train_records),
        "rows": len(trainer.train_records),
        "left_out": {**corpus.get("left_out", {}).get("train", {}), **trainer.left_out},
        "settings": settings,
    }


def validation_results(trainer: Any) -> list[dict[str, Any]]:
    """The scores that the kept model got during training, in the form of a results file."""
    history = trainer.state.log_history
    # What is logged after the end of training may come from any dataset.
    end = next((index for index, log in enumerate(history) if "train_runtime" in log), 0)
    logs = [log for log in history[:end] if log["step"] == _kept_step(trainer) and "eval_accuracy" in log]
    if not logs or trainer.args.eval_strategy == "no":
        return []
    dataset = trainer.eval_dataset
    split = str(dataset.split) if provenance(dataset) else "validation"
    gold = trainer.gold(as_records(dataset, "eval_dataset"), trainer.model.config, trainer.args)
    return [
        {
            **{f"{split}_{name}": logs[0][f"eval_{name}"] for name in SCORE_NAMES},
            "protocol": protocol(dataset, split, gold),
        }
    ]
