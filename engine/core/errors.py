"""The errors that Gnomon raises. Each message is one line that names the cause and, where there is one, the cure."""

import difflib
from collections.abc import Iterable


class GnomonError(Exception):
    """The base of every error that Gnomon raises on purpose."""


class UsageError(GnomonError, ValueError):
    """A program gave the engine something that cannot work."""


class LoadError(GnomonError):
    """A file is missing, broken or beyond the limits."""


class GraphicsError(GnomonError):
    """There is no usable OpenGL, or the driver refused something."""


class NoDisplayError(GraphicsError):
    """A window was asked for on a machine with no display."""


class GnomonWarning(UserWarning):
    """Something was drawn more plainly than its file asked."""


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiouAEIOU' else 'a'} {noun}"


def shown(value: object) -> str:
    """A wrong value as a message should quote it: whole if it is short, or else by its type."""
    text = repr(value)
    if len(text) <= 60 and text.isprintable():
        return text
    if isinstance(value, str):
        return f"{value[:50]!r}..."
    size = getattr(value, "shape", None) or (len(value) if isinstance(value, list | tuple) else None)
    return with_article(type(value).__name__) + (f" of size {size}" if size else "")


def suggestion(wrong: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, or else the choices."""
    names = list(dict.fromkeys(known))
    if nearest := difflib.get_close_matches(str(wrong), names, 1):
        return f"did you mean {nearest[0]!r}?"
    if not names:
        return "there are none"
    return "choose from " + ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
