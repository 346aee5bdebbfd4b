"""The answer hints that a teacher sees on a share of its training rows."""

import hashlib
from dataclasses import dataclass

from hf_cpkd.modeling.senses import at_level

HINT_STYLES = ("top", "full")


@dataclass(frozen=True)
class Hints:
    """Stored in the teacher's config, so that its logits are read with the very hints that it was trained with."""

    ratio: float = 0.0
    seed: int = 0
    style: str = "top"

    def text(self, row_id: str, label: str) -> str:
        """What to append to the row's prompt; empty for most rows, and for those without a label."""
        # A hash of the id picks the same rows in any order, subset or process.
        draw = int.from_bytes(hashlib.sha256(f"{self.seed}:{row_id}".encode()).digest()[:6]) / 2**48
        sense = at_level(label, 1 if self.style == "top" else None).lower()
        return f" Answer: {sense}" if sense and draw < self.ratio else ""
