"""The `implicit-discourse` pipeline."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Any

import torch
from transformers import Pipeline

from .configuration import require_own_config
from .documents import DocumentLabeller, check_text
from .predict import PAIR_EXAMPLE, WINDOW, Arrays, Prediction, rank_senses, read_pair, run_batched, windows
from .prompt import Pair

_BEST_ONLY = object()


def token_budget(model: Any) -> int:
    """Padded tokens in a batch. A CPU is saturated by small batches, and larger ones only add padding."""
    return getattr(model, "batch_tokens", 512 if model.device.type == "cpu" else 16384)


def run_model(model: Any, arrays: Arrays) -> Arrays:
    outputs = model(**{name: torch.from_numpy(array).to(model.device) for name, array in arrays.items()})
    return {name: outputs[name].float().cpu().numpy() for name in ("logits", "connective_logits") if name in outputs}


def _check_count(name: str, value: Any) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int) or value < 1):
        raise ValueError(f"{name} must be a whole number from 1, or None, but got {value!r}.")


class ImplicitDiscoursePipeline(Pipeline):
    """Says how two text spans with no connective between them relate."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(
        self,
        model: Any,
        tokenizer: Any = None,
        batch_size: int | None = None,
        autocast: bool | None = None,
        **kwargs: Any,
    ) -> None:
        require_own_config(model.config, model.name_or_path or "The model")
        super().__init__(model, tokenizer, **kwargs)
        self.model.eval()
        self.encoder = model.config.prompt_encoder(tokenizer)
        self.batch_size = batch_size
        # Half precision is slower than fp32 on a CPU that lacks its instructions.
        self.autocast = self.model.device.type == "cuda" if autocast is None else autocast

    def __call__(self, inputs: Any, *extra: Any, batch_size: int | None = None, **options: Any) -> Any:
        """Label a pair or a document, or many in input order: a list for a list or Dataset, an iterator for a stream.

        Args:
            inputs: A dict of `arg1` and `arg2` (or `text` and `text_pair`); a string of running text, which gives a
                list of relations; or an iterable of either. A model of explicit relations also reads `connective`.
            batch_size: Rows in a batch. By default a batch is filled to a token budget.
            top_k: Give a list of the best senses in place of one result; None gives them all. A relation of running
                text gets that list as its `ranking`.
            level: Merge senses to this depth; 1 is the top level.
        """
        if extra:
            raise ValueError(f"Pass a pair as one dict, such as {PAIR_EXAMPLE}, and options by name.")
        options.pop("num_workers", None)  # Stock callers pass it; the tokenizer is parallel already.
        if unknown := sorted(set(options) - {"top_k", "level"}):
            raise ValueError(f"Unknown options {unknown}. The pipeline takes batch_size, top_k and level.")
        options = {**self._postprocess_params, **self._sanitize_parameters(**options)[2]}
        batch_size = self.batch_size if batch_size is None else batch_size
        _check_count("batch_size", batch_size)
        if hasattr(inputs, "itertuples"):
            raise ValueError("Pass the rows of a DataFrame as dicts: pipe(frame.to_dict('records')).")
        if isinstance(inputs, str):
            return next(self._documents([inputs], batch_size, **options))
        if isinstance(inputs, Mapping | bytes) or not (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")):
            return self.run_single(inputs, {}, {}, options)
        stream = self._stream(iter(inputs), batch_size, options)
        if not isinstance(inputs, Sized):
            return stream
        results = list(stream)
        if results == [[], []]:
            warnings.warn(
                "These two strings were read as two documents, and neither has two adjacent sentences. To label "
                f"them as a pair, pass {PAIR_EXAMPLE}.",
                stacklevel=2,
            )
        return results

    def _stream(self, items: Iterator[Any], batch_size: int | None, options: dict[str, Any]) -> Iterator[Any]:
        for first in items:  # The first item says what they all are.
            if isinstance(first, str):
                yield from self._documents(chain([first], items), batch_size, **options)
            else:
                numbered = enumerate(chain([first], items))
                pairs = (read_pair(item, f"Input {index}", self.encoder.reads_connective) for index, item in numbered)
                yield from (self._decode(outputs, **options) for outputs in self.read(pairs, batch_size))
            return

    def _documents(
        self, texts: Iterable[Any], batch_size: int | None, top_k: Any = _BEST_ONLY, level: int | None = None
    ) -> Iterator[list[dict[str, Any]]]:
        checked = (check_text(text, f"Input {index}") for index, text in enumerate(texts))
        labeller = DocumentLabeller(self.model.config, level)
        for document in labeller.label(checked, partial(self.read, batch_size=batch_size)):
            yield [
                sentence.ranking[0]
                | sentence.relation()
                | ({} if top_k is _BEST_ONLY else {"ranking": sentence.ranking[:top_k]})
                for sentence in document
                if sentence.previous
            ]

    def read(self, pairs: Iterable[Pair], batch_size: int | None = None) -> Iterator[Arrays]:
        """The model's logits for each checked pair, in order."""
        budget, threads = token_budget(self.model), getattr(self.model, "threads", 1)
        for window in windows(pairs, max(WINDOW, batch_size or 0)):
            rows = self.encoder.encode(window)
            yield from run_batched(rows, self.encoder, self.forward, budget, batch_size, threads)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        decoding = {name: options[name] for name in ("top_k", "level") if name in options}
        for name, value in decoding.items():
            _check_count(name, value)
        return {}, {}, decoding

    def preprocess(self, pair: Any) -> Arrays:
        return self.encoder.pad(self.encoder.encode([read_pair(pair, with_connective=self.encoder.reads_connective)]))

    def _forward(self, arrays: Arrays) -> Arrays:
        with torch.autocast(self.model.device.type) if self.autocast else nullcontext():
            return run_model(self.model, arrays)

    def postprocess(self, outputs: Arrays, **options: Any) -> Prediction | list[Prediction]:
        return self._decode({name: batch[0] for name, batch in outputs.items()}, **options)

    def _decode(self, outputs: Arrays, top_k: Any = _BEST_ONLY, level: int | None = None) -> Any:
        ranked = rank_senses(outputs, self.model.config, level)
        return ranked[0] if top_k is _BEST_ONLY else ranked[:top_k]
