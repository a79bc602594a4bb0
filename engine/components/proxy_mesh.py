"""Cheap stand-ins for casters."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Self

from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Watched
from engine.geometry.mesh import Mesh


@dataclass
class ProxyMesh(Watched):
    """A simpler mesh that casts in place of the model. It needs a `ShadowCaster`."""

    mesh: Mesh | None = None
    """In the model's own space. It casts as a solid, whatever the model's material."""
    _: KW_ONLY
    triangles: int | None = None
    """With no `mesh`: simplify the model's to about this many."""
    enabled: bool = True

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {
        "mesh": checks.optional(checks.instance(Mesh)),
        "triangles": checks.optional(checks.whole(4)),
        "enabled": checks.flag,
    }

    def __post_init__(self) -> None:
        if (self.mesh is None) == (self.triangles is None):
            raise UsageError("write ProxyMesh(mesh) or ProxyMesh.simplified(triangles): it takes one of the two")

    @classmethod
    def simplified(cls, triangles: int = 500) -> Self:
        """A proxy made from whatever mesh the model has, skin weights and morphs included.

        It stands down while the model is blended, transmits light or paints holes.
        """
        return cls(triangles=triangles)
