"""Which cameras see a thing, and which lights light it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from engine.core import checks
from engine.core.errors import UsageError, shown
from engine.core.watched import Watched

LayerNames: TypeAlias = str | Iterable[str]
DEFAULT_LAYER = "default"


def layer_names(name: str, value: Any) -> tuple[str, ...]:
    """One name or several, as a sorted tuple."""
    names = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(one, str) and one for one in names):
        raise UsageError(f"{name} must be a layer's name, such as 'weapon', or several, not {shown(value)}")
    return tuple(sorted(set(names)))


@dataclass(init=False)
class Layers(Watched):
    """Puts an entity, and all that it carries, in these layers and no others. Everything else is in "default".

    `Camera.layers`, `LightSource.layers` and `LightSource.caster_layers` choose by them. A world can have 24.
    """

    names: LayerNames

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {"names": layer_names}

    def __init__(self, *names: LayerNames) -> None:
        self.names = [name for some in names for name in layer_names("Layers", some)]
