"""Checks for values that users write. Each takes the field's name and the value, and returns it in its stored form."""

import math
import operator
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.core import srgb
from engine.core.errors import UsageError, shown, suggestion, with_article

Check: TypeAlias = Callable[[str, Any], Any]
Vector: TypeAlias = Sequence[float] | NDArray[Any]
"""Numbers in a row: a tuple, a list, a numpy array or a pyrr vector."""
Color: TypeAlias = str | Vector
"""A name or "#rrggbb" as in CSS, or linear red, green, blue and perhaps alpha from 0 to 1."""


def number(least: float = -math.inf, most: float = math.inf, *, above: float | None = None) -> Check:
    """A finite number from `least` to `most`, and greater than `above`."""
    limits = [f"above {above:g}"] if above is not None else [f"at least {least:g}"] * (least > -math.inf)
    wanted = " ".join(["a finite number", " and ".join(limits + [f"at most {most:g}"] * (most < math.inf))]).strip()

    def check(name: str, value: Any) -> float:
        is_number = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
        if not (is_number and math.isfinite(value) and least <= value <= most and (above is None or value > above)):
            raise UsageError(f"{name} must be {wanted}, not {shown(value)}")
        return float(value)

    return check


def _is_whole(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def whole(least: int, most: float = math.inf) -> Check:
    """An integer from `least` to `most`."""
    wanted = f"from {least} to {most}" if most < math.inf else f"of at least {least}"

    def check(name: str, value: Any) -> int:
        if not (_is_whole(value) and least <= int(value) <= most):
            raise UsageError(f"{name} must be a whole number {wanted}, not {shown(value)}")
        return int(value)

    return check


def entity(name: str, value: Any) -> int:
    if _is_whole(value) and int(value) > 0:
        return int(value)
    raise UsageError(f"{name} must be an entity, the number that spawn or load returns, not {shown(value)}")


def flag(name: str, value: Any) -> bool:
    if value is True or value is False:
        return value
    if not isinstance(value, np.bool_):
        raise UsageError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def one_of(*choices: str) -> Check:
    def check(name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            raise UsageError(f"{name} cannot be {value!r}: {suggestion(value, choices)}")
        return value

    return check


def instance(*kinds: type) -> Check:
    def check(name: str, value: Any) -> Any:
        if not isinstance(value, kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds)
            hint = f": write {value.__name__}(...)" if isinstance(value, type) and value in kinds else ""
            raise UsageError(f"{name} must be {with_article(wanted)}, not {shown(value)}{hint}")
        return value

    return check


def optional(inner: Check) -> Check:
    return lambda name, value: None if value is None else inner(name, value)


def vector(name: str, value: Any, length: int = 3) -> tuple[float, ...]:
    """`length` finite numbers."""
    try:
        numbers = () if isinstance(value, str) else tuple(map(float, value))
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != length or not math.isfinite(sum(numbers)):
        raise UsageError(f"{name} must be {length} finite numbers, not {shown(value)}")
    return numbers


def _part(index: int) -> Any:
    def read(numbers: tuple[float, ...]) -> float:
        if index >= len(numbers):
            raise AttributeError(f"a vector of {len(numbers)} numbers has no {'xyz'[index]}")
        return numbers[index]

    return property(read)


def _arithmetic(operation: Callable[[float, float], float], reflected: bool = False) -> Any:
    def calculate(numbers: tuple[float, ...], other: Any) -> Any:
        if isinstance(other, Real):
            other = (other,) * len(numbers)
        elif not isinstance(other, tuple | list):
            return NotImplemented  # An array does the sum itself.
        others = vector(f"what is combined with {numbers}", other, len(numbers))
        return WholeVector(map(operation, others, numbers) if reflected else map(operation, numbers, others))

    return calculate


class WholeVector(tuple[float, ...]):
    """A field's numbers. They compare as a tuple does, and add and multiply as an array does, number by number.

    They cannot be changed in place, as their owner hears only of assignments.
    """

    __slots__ = ()

    x, y, z = map(_part, range(3))
    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, reflected=True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, reflected=True)

    def __neg__(self) -> "WholeVector":
        return WholeVector(map(operator.neg, self))

    def __setitem__(self, part: object, value: object) -> NoReturn:
        cure = "assign it whole, as in x, y, z = body.velocity; body.velocity = (x, 5, z)"
        raise UsageError(f"only a Transform's vectors can be changed in place: {cure}")

    def __setattr__(self, part: str, value: object) -> NoReturn:
        self.__setitem__(part, value)


class VectorField(WholeVector):
    """A field's type and default, which tell type checkers that any `Vector` goes in, and a `WholeVector` comes out."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __get__(self, holder: object, kind: type | None = None) -> WholeVector: ...

        def __set__(self, holder: object, value: Vector) -> None: ...


def vector_field(name: str, value: Any, length: int = 3) -> WholeVector:
    """`vector`, for a field that users read back."""
    return WholeVector(vector(name, value, length))


def entity_or_point(name: str, value: Any) -> int | WholeVector:
    return entity(name, value) if isinstance(value, Real) else vector_field(f"{name} (an entity or a point)", value)


def array(name: str, value: Any) -> NDArray[Any]:
    """Finite floats in any shape. An array of them is not copied."""
    try:
        numbers = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"{name} must be an array of numbers, not {shown(value)}") from None
    if not np.isfinite(numbers).all():
        raise UsageError(f"{name} hold NaN or infinity")
    return numbers


def _channels(name: str, value: Any) -> tuple[float, ...]:
    if isinstance(value, tuple) and 3 <= len(value) <= 4:  # The short way, as tweens set thousands in a frame.
        for channel in value:
            if type(channel) is not float or not 0.0 <= channel <= 1.0:
                break
        else:
            return value if len(value) == 4 else (*value, 1.0)
    if isinstance(value, str):
        from PIL import ImageColor

        try:
            *encoded, alpha = (channel / 255 for channel in (*ImageColor.getrgb(value), 255)[:4])
        except ValueError:
            raise UsageError(f"{name} cannot be {value!r}: {suggestion(value, ImageColor.colormap)}") from None
        return *map(srgb.decoded, encoded), alpha
    has_alpha = hasattr(value, "__len__") and len(value) == 4
    channels = vector(name, value, 4) if has_alpha else (*vector(name, value), 1.0)
    if min(channels) < 0 or max(channels) > 1:
        raise UsageError(f"{name} takes channels from 0 to 1, or text such as '#ff8800', not {shown(value)}")
    return channels


def rgba(name: str, value: Any) -> tuple[float, ...]:
    """A colour as linear red, green, blue and alpha."""
    return WholeVector(_channels(name, value))


def rgb(name: str, value: Any) -> tuple[float, ...]:
    """A colour as linear red, green and blue."""
    return WholeVector(_channels(name, value)[:3])
