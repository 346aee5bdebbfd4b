"""Turns argument pairs into token ids. Training and prediction share this one encoder."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .normalization import as_clause

# Two arguments and, for a template that has its slot, the connective.
Pair = tuple[str, ...]

ARG1, ARG2, CONNECTIVE, MASK, SEPARATOR = "{arg1}", "{arg2}", "{connective}", "<mask>", "</s>"
MARKERS = ("<start>", "<end>")
_SLOT = re.compile(r"(\s*(?:\{\w*\}|<mask>|</s>|<start>|<end>))")
# Far above what a token covers, so cutting by characters first loses nothing that would have fitted.
_MAX_CHARACTERS_PER_TOKEN = 64
_MAX_CONNECTIVE_TOKENS = 16


def split_template(template: str, has_mask: bool = True) -> list[str]:
    """The template's slots and the text between them, each piece with the space that precedes it."""
    pieces = [piece for piece in _SLOT.split(template) if piece.strip()]
    slots = [piece.strip() for piece in pieces if _SLOT.fullmatch(piece) and piece.strip() not in (SEPARATOR, *MARKERS)]
    needed = [ARG1, MASK, ARG2] if has_mask else [ARG1, ARG2]
    if sorted(slots) not in (sorted(needed), sorted([*needed, CONNECTIVE])):
        raise ValueError(
            f"A template for this model needs {', '.join(needed)} once each and no other slot but {CONNECTIVE}, "
            f"as in '{ARG1} {MASK if has_mask else SEPARATOR} {ARG2}', but got {template!r}."
        )
    return pieces


def share_room(first: int, second: int, room: int) -> tuple[int, int]:
    """How many tokens two arguments keep in `room` tokens. The longer one gives way first."""
    kept_first = min(first, max(room // 2, room - second))
    return kept_first, min(second, room - kept_first)


class PromptEncoder:
    """Fills a template with a pair. An argument is shortened from the end far from the mask, or from its partner."""

    def __init__(
        self,
        tokenizer: Any,
        template: str,
        max_length: int,
        marker_ids: Sequence[int] = (),
        normalization: str = "none",
    ) -> None:
        self.tokenizer = tokenizer
        self.max_length = max_length
        self.normalization = normalization
        pieces = split_template(template, MASK in template)
        order = [piece.strip() for piece in pieces]
        self.reads_connective = CONNECTIVE in order
        centre = order.index(MASK) if MASK in order else max(order.index(ARG1), order.index(ARG2))
        self._keeps_end = {slot: slot != CONNECTIVE and order.index(slot) < centre for slot in order}
        self._space = {name: " " * (name != piece) for name, piece in zip(order, pieces, strict=True)}
        # SentencePiece vocabularies give special ids for a typed "<mask>" even when asked not to, so spell those out.
        self._spelt_out = {
            token_id: tokenizer.encode(f"{token[0]} {token[1:]}", add_special_tokens=False)
            for token, token_id in zip(tokenizer.all_special_tokens, tokenizer.all_special_ids, strict=True)
            if token_id != tokenizer.unk_token_id
        }
        fixed = {MASK: [tokenizer.mask_token_id], SEPARATOR: [tokenizer.sep_token_id]}
        fixed |= {marker: [token_id] for marker, token_id in zip(MARKERS, marker_ids, strict=False)}
        self._parts: list[str | list[int]] = [
            name if name in (ARG1, ARG2, CONNECTIVE) else fixed.get(name) or self._tokenize([piece])[0]
            for name, piece in zip(order, pieces, strict=True)
        ]
        self._room = max_length - 2 - sum(len(part) for part in self._parts if isinstance(part, list))

    def encode(self, pairs: Sequence[Pair], hints: Sequence[str] | None = None) -> list[list[int]]:
        """Token ids for each pair. A row's hint, if not empty, is appended to its prompt."""
        if not pairs:
            return []
        firsts, seconds = self._column(pairs, 0, ARG1), self._column(pairs, 1, ARG2)
        connectives = self._column(pairs, 2, CONNECTIVE) if self.reads_connective else [[]] * len(pairs)
        endings = self._tokenize(hints) if hints else [[]] * len(pairs)
        return [self._assemble(*row) for row in zip(firsts, seconds, connectives, endings, strict=True)]

    def pad(self, rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
        """Model inputs for a batch, padded to its own longest row."""
        lengths = np.array([len(row) for row in rows])
        attention_mask = np.arange(lengths.max()) < lengths[:, None]
        input_ids = np.full(attention_mask.shape, self.tokenizer.pad_token_id, dtype=np.int64)
        input_ids[attention_mask] = np.concatenate(rows)
        return {"input_ids": input_ids, "attention_mask": attention_mask.astype(np.int64)}

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        rows = self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False)
        return [[part for token in row for part in self._spelt_out.get(token, (token,))] for row in rows["input_ids"]]

    def _column(self, pairs: Sequence[Pair], index: int, slot: str) -> list[list[int]]:
        return self._tokenize([self._prepare(pair[index], slot) for pair in pairs])

    def _prepare(self, argument: str, slot: str) -> str:
        limit = self.max_length * _MAX_CHARACTERS_PER_TOKEN
        # Splitting no further than can be kept makes an endless argument cheap.
        if self._keeps_end[slot]:
            text = " ".join(argument.rsplit(maxsplit=limit)[-limit:])[-limit:]
        else:
            text = " ".join(argument.split(maxsplit=limit)[:limit])[:limit]
        if self.normalization == "natural" and slot != CONNECTIVE:
            text = as_clause(text, is_first=slot == ARG1)
        return self._space[slot] + text

    def _assemble(self, first: list[int], second: list[int], connective: list[int], hint: list[int]) -> list[int]:
        connective = connective[:_MAX_CONNECTIVE_TOKENS]
        room = self._room - len(connective) - len(hint)
        if room < 2:
            raise ValueError(
                f"The template and hint leave no room for the arguments in {self.max_length} tokens. "
                "Raise max_seq_length or shorten the template."
            )
        kept = {
            slot: tokens[len(tokens) - count :] if self._keeps_end[slot] else tokens[:count]
            for slot, tokens, count in zip(
                (ARG1, ARG2), (first, second), share_room(len(first), len(second), room), strict=True
            )
        } | {CONNECTIVE: connective}
        body = [token for part in self._parts for token in (kept[part] if isinstance(part, str) else part)]
        return [self.tokenizer.cls_token_id, *body, *hint, self.tokenizer.sep_token_id]
