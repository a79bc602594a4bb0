"""What bends a model's mesh."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from engine.core import checks
from engine.core.errors import UsageError, shown
from engine.core.watched import Watched
from engine.geometry.arrays import Floats


def _entities(name: str, value: Any) -> tuple[int, ...]:
    if not isinstance(value, Iterable):
        raise UsageError(f"{name} must be a list of entities, not {shown(value)}")
    return tuple(checks.entity(f"each of {name}", entity) for entity in value)


def _numbers(name: str, value: Any) -> Floats:
    return checks.array(name, value).copy()


@dataclass(eq=False)
class Skin(Watched):
    """Binds a mesh that has `joints` and `weights` to bone entities. As in glTF, the bones alone then place it."""

    joints: Sequence[int]
    """The bones' entities, in the order that the mesh numbers them."""
    inverse_binds: Floats
    """(joints, 4, 4) matrices from the mesh's space to each bone's."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"joints": _entities, "inverse_binds": _numbers}

    def __post_init__(self) -> None:
        if not self.joints or self.inverse_binds.shape != (len(self.joints), 4, 4):
            raise UsageError("a Skin needs at least one joint, and a 4 x 4 matrix in inverse_binds for each")


@dataclass(eq=False)
class Morph(Watched):
    """How much of each of the mesh's morph targets to apply."""

    weights: Floats
    """One number a target. It can be changed in place."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"weights": _numbers}

    def __getstate__(self) -> dict[str, Any]:
        """A copy has weights of its own, as they are changed in place."""
        return super().__getstate__() | {"weights": self.weights.copy()}
