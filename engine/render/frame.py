"""One camera's frame: what it is drawn from, and the records that its systems hand each other."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from engine.components.graphics import Fog, Graphics
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, power_of_two_above
from engine.geometry.viewpoint import Viewpoint
from engine.gpu.device import Device, Rect
from engine.gpu.layouts import UniformBlock
from engine.render.meshes import Meshes
from engine.render.targets import Targets
from engine.render.textures import Textures
from engine.world.extraction import Drawables
from engine.world.lights import Lights
from engine.world.world import World

R = TypeVar("R")

_BLOCK = UniformBlock(
    "Frame",
    clip_from_world="mat4",  # From positions less `Frame.origin`.
    eye="vec3",
    near_radius="float",  # From the eye to the near plane's corners.
    forward="vec3",
    perspective="float",  # 1, or 0 if orthographic.
    half_right="vec3",  # From the middle of the view to its side, at a depth of one.
    half_up="vec3",
    unit_pixel="float",  # A pixel's size at a depth of one.
    screen_size="vec2",
    inverse_screen_size="vec2",
    eye_in_world="vec3",
    time="float",
)


@dataclass
class Stats:
    """What the last frame cost, over all its cameras."""

    systems: dict[str, float] = field(default_factory=dict)
    """Milliseconds of the host's time, by system. The GPU works on after they return."""
    draws: int = 0
    casters: int = 0
    """Counted once for each volume light and each map view that they were drawn for."""
    gl_calls: int = 0


class Declaring(Protocol):
    """What a frame needs of the system that it is given to."""

    reads: tuple[type, ...]
    may_read: tuple[type, ...]
    writes: tuple[type, ...]


Caches = dict[int, dict[object, Any]]
"""By the id of a system, and then by class."""


@dataclass(kw_only=True, slots=True)
class Frame:
    """What a render system is given, once for each camera. Systems pass results on as records, found by their class."""

    device: Device
    meshes: Meshes
    """`meshes.draw(mesh, instances)` draws a `Mesh`."""
    textures: Textures
    """`textures.bind_as(name, texture)` gives a shader a `Texture`."""
    graphics: Graphics
    camera: int
    """The entity that it is drawn from."""
    base_camera: int
    """The same, or for an overlay the one that it is drawn over."""
    size: tuple[int, int]
    """In pixels, after `graphics.resolution`."""
    time: float
    origin: Floats = field(init=False)
    """A point near the eye. Subtract it from world positions before they become float32."""

    # The rest is for the engine's own passes.

    world: World
    view: Viewpoint
    layers: int
    is_topmost: bool
    """Whether no overlay is still to be drawn over it."""
    output_size: tuple[int, int]
    shadow_detail: float
    targets: Targets
    stats: Stats
    progress: Callable[[float, str], None]
    number: int
    """Counts the renderer's draws, so it is the same for all cameras."""
    waits: bool
    """Whether to do slow work at once, and to prepare what is out of view: as a scene starts, or for a screenshot."""
    wanted: Container[type]
    """The records in some system's `reads`. The dearer ones are made only when they are wanted."""
    camera_caches: Caches
    world_caches: Caches
    drawables: Drawables = field(init=False)
    lights: Lights = field(init=False)
    whole_screen: Rect = field(init=False)
    _records: dict[type, Any] = field(default_factory=dict)
    _system: Declaring = field(init=False)

    def __post_init__(self) -> None:
        self.drawables, self.lights, self.whole_screen = self.world.drawables, self.world.lights, (0, 0, *self.size)
        # The origin follows the eye in steps, so that static rows are seldom converted again.
        step = power_of_two_above(64 * max(self.view.lens.near, self.view.lens.near_radius / 8))
        self.origin = np.rint(self.view.eye / step) * step
        self.device.set_block(_BLOCK.name, self._block())

    def __getitem__(self, kind: type[R]) -> R:
        record = self.get(kind)
        if record is None:
            raise UsageError(f"this frame has no {kind.__name__}: put it in `reads`, or ask for it with frame.get")
        return record

    def get(self, kind: type[R]) -> R | None:
        """The record of that class, if a system has put one. For one in `reads`, write `frame[kind]`."""
        system = self._system
        if kind not in system.reads and kind not in system.may_read:
            raise self._undeclared(kind, "reads")
        return self._records.get(kind)

    def put(self, record: object) -> None:
        """Hand a record on to later systems, in place of any other of its class."""
        if type(record) not in self._system.writes:
            raise self._undeclared(type(record), "writes")
        self._records[type(record)] = record

    def cache(self, kind: Callable[[Frame], R]) -> R:
        """This system's own object of that class, kept for this camera. The first time, it is `kind(frame)`."""
        return self._cached(self.camera_caches, kind)

    def shared_cache(self, kind: Callable[[Frame], R]) -> R:
        """The same, but one for all cameras."""
        return self._cached(self.world_caches, kind)

    @property
    def is_overlay(self) -> bool:
        """Whether this camera draws over another's picture."""
        return self.camera != self.base_camera

    # The rest is for the engine's own passes.

    def _cached(self, caches: Caches, kind: Callable[[Frame], R]) -> R:
        own = caches.get(id(self._system)) or caches.setdefault(id(self._system), {})
        if kind not in own:
            own[kind] = kind(self)
        cached: R = own[kind]
        return cached

    def _undeclared(self, kind: type, verb: str) -> UsageError:
        system, record = type(self._system).__name__, getattr(kind, "__name__", kind)
        return UsageError(f"{system} {verb} {record} without declaring it: write `{verb} = ({record},)` in its class")

    def hand_to(self, system: Declaring) -> bool:
        """Returns whether all that the system needs is there."""
        self._system = system
        return self._records.keys() >= {*system.reads}

    def result(self, kind: type[R]) -> R | None:
        return self._records.get(kind)

    @property
    def shows_data(self) -> bool:
        """Whether the picture holds plain numbers rather than light."""
        return self.graphics.view in ("visibility", "ao")

    @property
    def scattering_fog(self) -> Fog | None:
        """The fog, if the picture shows shafts of light in it."""
        fog = self.graphics.fog
        return fog if fog and fog.scattering and self.graphics.view == "lit" else None

    def _block(self) -> bytes:
        view, lens, (width, height) = self.view, self.view.lens, self.size
        ((rx, ry, rz), (ux, uy, uz), (bx, by, bz)), (across, up) = view.axes.tolist(), lens.half_size.tolist()
        return _BLOCK.pack(
            clip_from_world=view.clip_from(self.origin).ravel().tolist(),
            eye=(view.eye - self.origin).tolist(),
            near_radius=lens.near + lens.near_radius,
            forward=(-bx, -by, -bz),
            perspective=lens.perspective,
            half_right=(rx * across, ry * across, rz * across),
            half_up=(ux * up, uy * up, uz * up),
            unit_pixel=2 * up / height,
            screen_size=self.size,
            inverse_screen_size=(1 / width, 1 / height),
            eye_in_world=view.eye.tolist(),
            time=self.time,
        )
