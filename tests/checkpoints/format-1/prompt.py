"""Turns argument pairs into token ids. Training and prediction share this one encoder."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

ARG1, ARG2, MASK, SEPARATOR = "{arg1}", "{arg2}", "<mask>", "</s>"
_SLOT = re.compile(r"(\s*(?:\{\w*\}|<mask>|</s>))")
# Far above what a token covers, so cutting by characters first loses nothing that would have fitted.
_MAX_CHARACTERS_PER_TOKEN = 64


def split_template(template: str) -> list[str]:
    """The template's slots and the text between them, each piece with the space that precedes it."""
    pieces = [piece for piece in _SLOT.split(template) if piece.strip()]
    slots = sorted(piece.strip() for piece in pieces if _SLOT.fullmatch(piece) and piece.strip() != SEPARATOR)
    if slots != sorted([ARG1, ARG2, MASK]):
        raise ValueError(
            f"A template needs {ARG1}, {ARG2} and {MASK} once each and no other slot, "
            f"as in '{ARG1} {MASK} {ARG2}', but got {template!r}."
        )
    return pieces


def share_room(first: int, second: int, room: int) -> tuple[int, int]:
    """How many tokens two arguments keep in `room` tokens. The longer one gives way first."""
    kept_first = min(first, max(room // 2, room - second))
    return kept_first, min(second, room - kept_first)


class PromptEncoder:
    """Fills a template with a pair. Only the arguments are ever shortened, from the end far from the mask."""

    def __init__(self, tokenizer: Any, template: str, max_length: int) -> None:
        self.tokenizer = tokenizer
        self.max_length = max_length
        pieces = split_template(template)
        order = [piece.strip() for piece in pieces]
        self._precedes_mask = {slot: order.index(slot) < order.index(MASK) for slot in (ARG1, ARG2)}
        self._space = {slot: " " if pieces[order.index(slot)] != slot else "" for slot in (ARG1, ARG2)}
        # SentencePiece vocabularies give special ids for a typed "<mask>" even when asked not to, so spell those out.
        self._spelt_out = {
            token_id: tokenizer.encode(f"{token[0]} {token[1:]}", add_special_tokens=False)
            for token, token_id in zip(tokenizer.all_special_tokens, tokenizer.all_special_ids, strict=True)
            if token_id != tokenizer.unk_token_id
        }
        fixed = {MASK: [tokenizer.mask_token_id], SEPARATOR: [tokenizer.sep_token_id]}
        self._parts: list[str | list[int]] = [
            name if name in (ARG1, ARG2) else fixed.get(name) or self._tokenize([piece])[0]
            for name, piece in zip(order, pieces, strict=True)
        ]
        self._room = max_length - 2 - sum(len(part) for part in self._parts if isinstance(part, list))

    def encode(self, pairs: Sequence[tuple[str, str]], hints: Sequence[str] | None = None) -> list[list[int]]:
        """Token ids for each pair. A row's hint, if not empty, is appended to its prompt."""
        if not pairs:
            return []
        firsts = self._tokenize([self._prepare(arg1, ARG1) for arg1, _ in pairs])
        seconds = self._tokenize([self._prepare(arg2, ARG2) for _, arg2 in pairs])
        endings = self._tokenize(hints) if hints else [[]] * len(pairs)
        return [self._assemble(*row) for row in zip(firsts, seconds, endings, strict=True)]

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

    def _prepare(self, argument: str, slot: str) -> str:
        text, limit = " ".join(argument.split()), self.max_length * _MAX_CHARACTERS_PER_TOKEN
        return self._space[slot] + (text[-limit:] if self._precedes_mask[slot] else text[:limit])

    def _assemble(self, first: list[int], second: list[int], hint: list[int]) -> list[int]:
        room = self._room - len(hint)
        if room < 2:
            raise ValueError(
                f"The template and hint leave no room for the arguments in {self.max_length} tokens. "
                "Raise max_seq_length or shorten the template."
            )
        kept = {
            slot: tokens[len(tokens) - count :] if self._precedes_mask[slot] else tokens[:count]
            for slot, tokens, count in zip(
                (ARG1, ARG2), (first, second), share_room(len(first), len(second), room), strict=True
            )
        }
        body = [token for part in self._parts for token in (kept[part] if isinstance(part, str) else part)]
        return [self.tokenizer.cls_token_id, *body, *hint, self.tokenizer.sep_token_id]
