"""Physics as a game sees it: `App.physics`. The library is not loaded until something needs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from engine.components.body import Body, Character, Collided, Entered, Exited, Hit, Separated
from engine.components.camera_rigs import FollowCamera
from engine.components.collider import Collider
from engine.components.joints import JOINT_KINDS
from engine.components.layers import LayerNames, layer_names
from engine.components.transform import Transform
from engine.core import checks
from engine.core.errors import GnomonError, UsageError
from engine.core.triples import Triple, triple
from engine.core.watched import Checked, unwatch, watch
from engine.geometry.arrays import Floats
from engine.play.families import with_descendants
from engine.play.physics.compounds import owner_of
from engine.play.physics.solids import measure
from engine.play.schedule import Schedule
from engine.world.world import World

if TYPE_CHECKING:
    from engine.play.physics.rapier.queries import Queries
    from engine.play.physics.rapier.simulation import Simulation

_EVENT_KINDS = {base for kind in (Collided, Separated, Entered, Exited) for base in kind.__mro__}
_positive, _not_negative = checks.number(above=0), checks.number(0)


@dataclass
class _SeenPast:
    """The entities that do not stop a camera."""

    family: set[int]
    is_loose: Callable[[int], bool]

    def __contains__(self, entity: Any) -> bool:
        return entity in self.family or self.is_loose(entity)


def _course(origin: checks.Vector, direction: checks.Vector, distance: float | None) -> tuple[Triple, Triple, float]:
    start, (x, y, z) = triple("origin", origin), triple("direction", direction)
    if not (size := math.hypot(x, y, z)):
        raise UsageError("the direction of a ray cannot be (0, 0, 0)")
    reach = math.inf if distance in (None, math.inf) else _not_negative("distance", distance)
    return start, (x / size, y / size, z / size), reach


class Physics(Checked):
    """Moves bodies and characters in each fixed step, and answers questions about colliders."""

    gravity: checks.VectorField
    """Units a second, each second. Characters feel only its y."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"gravity": checks.vector_field}

    def __init__(self, world: World, schedule: Schedule) -> None:
        self.gravity = (0.0, -9.81, 0.0)
        self._world, self._schedule = world, schedule
        self._colliders, self._bodies, self._characters = world.all(Collider), world.all(Body), world.all(Character)
        self._touched: set[int] = set()
        self._started: Simulation | None = None
        for kind in (Collider, Body, Character):
            world.listen(kind, self._attached, self._detached)
        self._rejoined: set[int] = set()
        for joint_kind in JOINT_KINDS:
            world.listen(joint_kind, self._joined, self._unjoined)
        world.hierarchy.link_listeners.append(self._relinked)

    def _attached(self, entity: int, component: Any) -> None:
        self._touched.add(entity)
        watch(component, entity, self._touched)

    def _detached(self, entity: int, component: Any) -> None:
        self._touched.add(entity)
        unwatch(component, entity, self._touched)

    def _joined(self, entity: int, joint: Any) -> None:
        self._rejoined.add(entity)
        watch(joint, entity, self._rejoined)

    def _unjoined(self, entity: int, joint: Any) -> None:
        self._rejoined.add(entity)
        unwatch(joint, entity, self._rejoined)

    def _relinked(self, entity: int) -> None:
        """It may have another `Transform`, or none."""
        if entity in self._colliders or entity in self._bodies or entity in self._characters:
            self._touched.add(entity)

    @property
    def _simulation(self) -> Simulation:
        if self._started is None:
            try:
                from engine.play.physics.rapier.simulation import Simulation
            except ModuleNotFoundError as error:
                raise GnomonError("physics needs the rapier3d package: pip install rapier3d") from error
            self._started = Simulation(self._world, self._touched, self._rejoined, self._schedule.emit)
        return self._started

    def _current(self) -> Queries:
        (simulation := self._started or self._simulation).refresh()
        return simulation.queries

    def raycast(
        self,
        origin: checks.Vector,
        direction: checks.Vector,
        distance: float | None = None,
        *,
        ignore: int | Iterable[int] = (),
        triggers: bool = False,
        mask: LayerNames | None = None,
    ) -> Hit | None:
        """The first collider or character along a ray, within `distance`, but for `ignore` and all that it carries.

        With a `mask`, only what is in one of those layers counts.
        """
        course, layers = _course(origin, direction, distance), None if mask is None else layer_names("mask", mask)
        return self._current().cast(*course, with_descendants(self._world, ignore), triggers, layers)

    def shapecast(
        self,
        shape: Collider,
        origin: checks.Vector,
        direction: checks.Vector,
        distance: float | None = None,
        *,
        rotation: checks.Vector = (0.0, 0.0, 0.0),
        ignore: int | Iterable[int] = (),
        triggers: bool = False,
        mask: LayerNames | None = None,
    ) -> Hit | None:
        """As `raycast`, for a shape such as `Collider.sphere(0.3)`. The hit's `distance` is how far the shape gets."""
        if checks.instance(Collider)("the shape", shape).size is None and shape.source is None:
            raise UsageError("a shape that is cast has no model to fit: give it measures, as in Collider.sphere(0.3)")
        start, way, reach = _course(origin, direction, distance)
        placement = (*start, *Transform(rotation=rotation).rotation.tolist())
        solid, ignored = measure(self._world, 0, shape, (1, 1, 1), True), with_descendants(self._world, ignore)
        layers = None if mask is None else layer_names("mask", mask)
        return self._current().cast_solid(solid, placement, way, reach, ignored, triggers, layers)

    def within(self, center: checks.Vector, radius: float, *, mask: LayerNames | None = None) -> list[int]:
        """The entities with something solid inside that ball."""
        layers = None if mask is None else layer_names("mask", mask)
        return self._current().within(triple("center", center), _positive("radius", radius), layers)

    def body_of(self, entity: int) -> int:
        """The entity with the `Body` or `Character` that this one's collider is part of, or else this one."""
        self._world.components(entity)
        return owner_of(self._world, entity)

    def touching(self, entity: int) -> list[int]:
        """What it touched after the last fixed step, or for a trigger what was in it."""
        self._world.components(entity)
        return self._started.touching(entity) if self._started else []

    # The rest is for the engine's own loop and cameras.

    @property
    def in_use(self) -> bool:
        """Whether a fixed step has anything to do."""
        return bool(self._colliders or self._bodies or self._characters or self._touched or self._rejoined)

    def process(self, dt: float) -> None:
        """Take one fixed step."""
        self._simulation.step(dt, tuple(self.gravity), any(map(self._schedule.handlers, _EVENT_KINDS)))

    def clearance(self, pivot: Floats, direction: Floats, reach: float, radius: float, rig: FollowCamera) -> float:
        """How far a camera can back away. It asks of the last step, as the transforms may be interpolated just now."""
        if not self._started:
            return reach
        ignored = _SeenPast(with_descendants(self._world, rig.target), self._started.is_loose)
        start, way = triple("pivot", pivot), triple("direction", direction)
        return self._started.queries.sweep(start, way, reach, radius, ignored, rig.mask)
