"""What an entity looks like."""

import os
from dataclasses import dataclass, field
from typing import Any, ClassVar

from engine.assets.material import Material
from engine.core import checks
from engine.core.errors import UsageError, shown
from engine.core.watched import Watched
from engine.geometry.mesh import Mesh

_any_mesh = checks.instance(Mesh)
WHITE = checks.WholeVector((1.0, 1.0, 1.0, 1.0))


def _mesh(name: str, value: Any) -> Any:
    if isinstance(value, Mesh):
        return value
    if isinstance(value, str | os.PathLike | int):
        cure = "app.load(path) spawns a file's models and returns their entity, and app.add gives that more components"
        raise UsageError(f"{name} must be a Mesh, not {shown(value)}: {cure}")
    return _any_mesh(name, value)


@dataclass(init=False)
class Model(Watched):
    """A mesh and its material. It casts no shadow until its entity has a `ShadowCaster`."""

    mesh: Mesh
    material: Material
    visible: bool = True
    """A hidden model casts nothing either, unless its `ShadowCaster` says `when_hidden`. `App.hide` hides many."""
    receives_shadows: bool = True
    tint: checks.Color = WHITE
    """Multiplies its material's colour, for this model alone. An alpha below 1 fades it and its shadow."""
    _hidden_by: frozenset[int] = field(default=frozenset(), init=False, repr=False, compare=False)
    """The entities whose `App.hide` has made it invisible."""

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {
        "mesh": _mesh,
        "material": checks.instance(Material),
        "tint": checks.rgba,
        "visible": checks.flag,
        "receives_shadows": checks.flag,
    }

    def __init__(
        self,
        mesh: Mesh,
        material: Material | None = None,
        *,
        visible: bool = True,
        receives_shadows: bool = True,
        tint: checks.Color = WHITE,
    ) -> None:
        self.mesh = mesh
        self.material = _plain_material() if material is None else material
        if visible is not True or receives_shadows is not True:  # Defaults need no checking, and games spawn many.
            self.visible, self.receives_shadows = visible, receives_shadows
        if tint is not WHITE:
            self.tint = tint


_PLAIN_FIELDS = Material().__getstate__()


def _plain_material() -> Material:
    """A default material of the model's own, without checking the defaults again for each of 100,000 models."""
    material = Material.__new__(Material)
    material.__dict__.update(_PLAIN_FIELDS)
    return material
