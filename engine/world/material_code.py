"""What a material's own GLSL does, as far as its text shows."""

import re
from functools import lru_cache
from typing import NamedTuple

from engine.gpu.program import without_comments


class MaterialCode(NamedTuple):
    paints: bool = False
    shades: bool = False
    displaces: bool = False
    sets_alpha: bool = False
    discards: bool = False
    reads_time: bool = False


@lru_cache(256)
def traits_of(code: str | None) -> MaterialCode:
    text = without_comments(code or "")
    patterns = (
        r"\bvoid\s+paint\s*\(",
        r"\bvec3\s+shade\s*\(",
        r"\bvec3\s+displace\s*\(",
        r"\balpha\b|\bSurface\s*\(",
        r"\bdiscard\b",
        r"\btime\b",
    )
    return MaterialCode(*(bool(re.search(pattern, text)) for pattern in patterns))
