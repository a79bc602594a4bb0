"""Checks and calls the functions that a game hands over."""

import inspect
from collections.abc import Callable
from types import AsyncGeneratorType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from engine.core.checks import Check
from engine.core.errors import UsageError, shown

_IN_STAGES = "would never run, as it has `yield` or `async`: write a plain function, and wait with app.after"
_IS_IN_STAGES = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
_NOT_RUN = frozenset((GeneratorType, CoroutineType, AsyncGeneratorType))
_STAGED_CODE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def check_function(function: Any, what: str, *parameters: object) -> None:
    """Refuse now, at the user's line, a function that could not be called later with so many arguments."""
    if type(function) is FunctionType and not function.__dict__:  # Thousands of timers may be started in a frame.
        code = function.__code__
        if (code.co_argcount, code.co_kwonlyargcount, code.co_flags & _STAGED_CODE) == (len(parameters), 0, 0):
            return
    bodies = (function, type(function).__call__) if callable(function) else ()
    if type(function) in _NOT_RUN or any(test(body) for test in _IS_IN_STAGES for body in bodies):
        raise UsageError(f"{what} {_IN_STAGES}")
    if not callable(function):
        raise UsageError(f"{what} must be a function, not {shown(function)}: leave out the () after its name")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        name, wanted = getattr(function, "__name__", "it"), ", ".join(map(str, parameters))
        raise UsageError(f"{what} is called as {name}({wanted}), so it must take just those arguments") from None
    except (ValueError, NameError):
        pass  # Some built-ins have no signature, and Python 3.14 gives none if an annotation is not yet defined.


def call(function: Callable[..., object], *arguments: object) -> None:
    """A lambda or a decorator can hide a generator from `check_function`, so its result is looked at too."""
    if type(result := function(*arguments)) in _NOT_RUN:
        raise UsageError(f"{getattr(result, '__name__', 'a function')} {_IN_STAGES}")


def callback(*parameters: str) -> Check:
    """For a field that holds None, or a function that can be called with these."""

    def check(name: str, value: Any) -> Any:
        if value is not None:
            check_function(value, name, *parameters)
        return value

    return check
