"""The `gnomon` command."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from engine.cli.arguments import parser
from engine.core.errors import GnomonError


def main(words: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. What goes wrong is told in one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Names in files may be beyond the terminal's alphabet.
    options = parser().parse_args(words)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(f"gnomon: warning: {message}", file=sys.stderr)
        warnings.simplefilter("ignore", SyntaxWarning)  # pyrr has some, when it is first compiled.
        try:
            status = int(import_module(f"engine.cli.{options.command}").run(options) or 0)
            sys.stdout.flush()
            return status
        except GnomonError as error:
            print(f"gnomon: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:  # Its reader, such as `head`, has had enough. Python would flush again as it ends.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
