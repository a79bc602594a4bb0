"""The text of OBJ, MTL, STL and PLY files."""

import codecs
import io
from collections.abc import Iterator

from engine.assets.files import Fault


def refuse_wide_text(data: bytes, called: str = "it") -> None:
    """Windows saves "Unicode" as UTF-16. With no byte-order mark, it shows by a zero beside each letter."""
    has_gaps = any(not any(data[start:16:2]) and all(data[1 - start : 16 : 2]) for start in (0, 1)) and len(data) > 16
    if has_gaps or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        kind = "UTF-32" if data.startswith(codecs.BOM_UTF32_LE) else "UTF-16"
        raise Fault(f"{called} is {kind} text", "save it as UTF-8")


def lines_of(data: bytes) -> Iterator[str]:
    """Bytes that are not UTF-8 are spelt out, so that names in an old code page stay distinct."""
    return (line.rstrip("\n") for line in io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "backslashreplace"))


def statements(data: bytes, called: str = "it") -> Iterator[tuple[int, str, str]]:
    """Each line of an OBJ or MTL file as its number, its keyword in lower case, and the rest."""
    refuse_wide_text(data, called)
    carried = ""
    for number, line in enumerate(lines_of(data), 1):
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            carried += line[:-1] + " "
        elif words := (carried + line).split(None, 1):
            yield number, words[0].lower(), words[1].strip() if len(words) > 1 else ""
            carried = ""
