"""Ready-made ways to move a camera. Give one to an entity that has a `Camera`."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np

from engine.components.layers import LayerNames, layer_names
from engine.core import checks
from engine.core.watched import Checked
from engine.geometry.arrays import Floats

STEEPEST = 89.0
"""Degrees up or down that a rig can look."""

_finite, _positive, _not_negative = checks.number(), checks.number(above=0), checks.number(0)


@dataclass
class OrbitCamera(Checked):
    """Circles a point, from wherever its `Transform` is. Left drag turns, right or middle drag pans, the wheel zooms.

    All of it goes by the distance to the point, so it feels the same at any scale.
    """

    target: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    _: KW_ONLY
    sensitivity: float = 0.3
    """Degrees for each pixel of mouse motion."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"target": checks.vector_field, "sensitivity": _finite}


@dataclass
class FlyCamera(Checked):
    """Flies through everything by the "move_", "rise", "sink" and "sprint" actions.

    Dragging with either button looks round, as does a captured mouse, and the wheel changes the speed.
    """

    speed: float | None = None
    """Units a second; None for 50 times `Camera.near`, which follows the scale of the world."""
    _: KW_ONLY
    sensitivity: float = 0.15
    """Degrees for each pixel of mouse motion."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"speed": checks.optional(_positive), "sensitivity": _finite}


@dataclass
class _Tracking(Checked):
    target: int
    """The entity that it stays with."""
    _: KW_ONLY
    yaw: float = 0.0
    """Degrees to the left of -Z that it looks."""
    pitch: float = 0.0
    """Degrees above the horizon that it looks."""
    height: float = 1.6
    """Above the target's position."""
    sensitivity: float = 0.15
    """Degrees for each pixel of mouse motion."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "target": checks.entity,
        "pitch": checks.number(-90, 90),
        **dict.fromkeys(("yaw", "height", "sensitivity"), _finite),
    }

    def heading(self, move: checks.Vector) -> Floats:
        """The level direction in the world of (right, forward) in this view, such as `app.input.move`."""
        right, forward = checks.vector("move", move, 2)
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        return np.array([right * cos - forward * sin, 0.0, -right * sin - forward * cos])


@dataclass(kw_only=True)
class FirstPersonCamera(_Tracking):
    """Looks out of its target's eyes, and captures the mouse. If the target has a `Character`, it walks it too."""

    speed: float = 4.0
    """Units a second by the "move_" actions, and twice that with "sprint". At 0 it leaves the walking to you."""
    jump: float = 5.0
    """The upward speed that the "jump" action gives; 0 for none."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **_Tracking.field_checks,
        **dict.fromkeys(("speed", "jump"), _not_negative),
    }


@dataclass(kw_only=True)
class FollowCamera(_Tracking):
    """Trails its target. A captured mouse, a right drag or the right stick turns it, unless `sensitivity` is 0."""

    pitch: float = -25.0
    height: float = 1.0
    distance: float = 7.0
    lag: float = 0.1
    """Seconds that it takes to make up most of a move."""
    avoid_walls: bool = True
    """Come closer when a wall or a door is in the way: anything solid but characters and loose dynamic bodies."""
    mask: LayerNames | None = None
    """The colliders' layers that count as walls; None for all."""
    nearest: float | None = None
    """Walls bring it no closer: it slides along them instead. None goes by `height` and the target's `Character`."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **_Tracking.field_checks,
        "distance": _positive,
        "lag": _not_negative,
        "avoid_walls": checks.flag,
        "mask": checks.optional(layer_names),
        "nearest": checks.optional(_not_negative),
    }
