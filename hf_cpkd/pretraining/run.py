"""A run of pre-training. It leaves a stock model, from which `hf-cpkd distill` can start."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, DataCollatorForLanguageModeling, set_seed
from transformers.trainer import TRAINING_ARGS_NAME

from hf_cpkd import presets
from hf_cpkd.corpora import files
from hf_cpkd.evaluation.report import write_json
from hf_cpkd.modeling.prompt import PromptEncoder
from hf_cpkd.pretraining import data
from hf_cpkd.pretraining.models import BertForPairPretraining, RobertaForPairPretraining
from hf_cpkd.pretraining.settings import PretrainingArguments
from hf_cpkd.training import folder as run_folder
from hf_cpkd.training import summary
from hf_cpkd.training.backbone import ROBERTA_TYPES
from hf_cpkd.training.data import Batch, Collator, Example
from hf_cpkd.training.settings import deciding_the_result
from hf_cpkd.training.steps import SteppingTrainer, missing_packages_explained

logger = logging.getLogger(__name__)


class _Trainer(SteppingTrainer):
    def run_batch(self, model: Any, batch: Batch) -> tuple[Any, dict[str, torch.Tensor]]:
        terms = {name: value.mean() for name, value in model(**batch).items()}  # DataParallel gives one for each GPU.
        return terms, terms | {"loss": torch.stack([*terms.values()]).sum()}


class _MaskingCollator(Collator):
    def __call__(self, examples: Sequence[Example]) -> Batch:
        batch = super().__call__(examples)
        masking = DataCollatorForLanguageModeling(self.encoder.tokenizer)
        # Batches are made ahead of their step, so with the global generator a resumed run would mask other tokens.
        masking.generator = torch.Generator().manual_seed(int(batch.pop("masking_seed")[0]))
        batch["input_ids"], batch["labels"] = masking.torch_mask_tokens(batch["input_ids"])
        return batch


def pretrain(args: PretrainingArguments) -> dict[str, Any]:
    """Returns the facts of the run; in every process but the first, none."""
    folder, paths = Path(args.output_dir).resolve(), [Path(name) for name in args.train_file or ()]
    resumes = args.resume_from_checkpoint not in (None, "false", "False")
    inputs = [path for path in (Path(args.model_name_or_path), *paths) if path.exists()]
    replaced = [] if resumes else run_folder.files_to_replace(folder, args.overwrite, inputs)
    if missing := [path for path in paths if not path.is_file()]:
        raise FileNotFoundError(f"--train_file {missing[0]} is not a file. Pass the output of `hf-cpkd mine`.")
    counts = data.count_connectives(paths)
    set_seed(args.seed)
    model, encoder = _load(args, len(counts))

    step_size = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
    if args.max_steps < 1:
        args.max_steps = math.ceil(args.num_train_epochs * counts.total() / step_size)
    settings = {name: value for name, value in args.to_dict().items() if name != "train_file"}
    manifest = deciding_the_result(settings) | {"processes": args.world_size, "train data": files.digest(paths)}
    if resumes:
        run_folder.check_resumable(folder, manifest, None)
        if (folder / run_folder.FINISHED).exists():
            logger.info("Pre-training has finished already.")
            return {}

    swaps = isinstance(model, BertForPairPretraining)
    stream = data.example_stream(paths, encoder, sorted(counts), swaps, step_size, args.seed)
    with missing_packages_explained():
        trainer = _Trainer(model, args, _MaskingCollator(encoder), stream, processing_class=encoder.tokenizer)
        trainer.get_optimizer_cls_and_kwargs(args, model)
    args.distributed_state.wait_for_everyone()
    if not resumes and args.should_save:
        run_folder.start(folder, replaced, manifest)
    args.distributed_state.wait_for_everyone()

    logger.info("Pre-training on %s in %s: %d pairs.", args.device, summary.precision(args), counts.total())
    checkpoint = run_folder.last_checkpoint(folder)
    metrics = trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint)).metrics

    model.add_connective_head(0)
    model.config.pretraining = (
        f"{args.objective.upper()}: {args.max_steps:,} steps of {step_size}, from {counts.total():,} mined pairs"
    )
    trainer.save_model()
    trainer.save_state()
    if not args.should_save:
        return {}
    (folder / TRAINING_ARGS_NAME).unlink(missing_ok=True)  # A pickle.
    facts = {"objective": args.objective, "pairs": counts.total(), "connectives": len(counts), "steps": args.max_steps}
    write_json(folder / run_folder.FINISHED, facts | metrics)
    return facts | metrics


def _load(args: PretrainingArguments, connective_count: int) -> tuple[Any, PromptEncoder]:
    source = args.model_name_or_path
    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if config.model_type not in ("bert", *ROBERTA_TYPES):
        raise ValueError(f"Pre-training needs a BERT or RoBERTa model, but {source} is a {config.model_type} model.")
    config.backbone = getattr(config, "backbone", None if Path(source).exists() else source)
    is_bert, tokenizer = config.model_type == "bert", AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    model, info = (BertForPairPretraining if is_bert else RobertaForPairPretraining).from_pretrained(
        source, config=config, dtype="float32", output_loading_info=True
    )
    if info["missing_keys"]:
        logger.warning("%s lacks %s and more, which start at random.", source, min(info["missing_keys"]))
    model.separator_token_id = tokenizer.sep_token_id
    model.add_connective_head(connective_count if args.objective == "ecp" else 0)
    # RoBERTa counts positions from just after its padding id.
    positions = config.max_position_embeddings - (0 if is_bert else config.pad_token_id + 1)
    encoder = PromptEncoder(tokenizer, presets.TEMPLATES["pair"], min(args.max_seq_length, positions))
    encoder.encode([("a", "b")])  # Refuses a length that leaves no room.
    return model, encoder
