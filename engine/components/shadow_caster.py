"""What casts shadows."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from engine.core import checks
from engine.core.watched import Watched


@dataclass(init=False)
class ShadowCaster(Watched):
    """Makes the entity's model, or its `ProxyMesh`, cast from both sides of every triangle."""

    enabled: bool = True
    when_hidden: bool = False
    """Keep casting while the model is not `visible`."""
    cutouts: Literal["map", "skip"] = "map"
    """Volumes cannot show holes, so under a volume light an alpha-tested caster goes to a map, or casts nothing."""

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {
        "enabled": checks.flag,
        "when_hidden": checks.flag,
        "cutouts": checks.one_of("map", "skip"),
    }

    def __init__(
        self, *, enabled: bool = True, when_hidden: bool = False, cutouts: Literal["map", "skip"] = "map"
    ) -> None:
        if enabled is not True or when_hidden is not False or cutouts != "map":  # Defaults need no checking.
            self.enabled, self.when_hidden, self.cutouts = enabled, when_hidden, cutouts
