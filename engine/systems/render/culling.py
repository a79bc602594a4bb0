"""Frustum culling, of models and of lights."""

from operator import sub

import numpy as np

from engine.components.techniques import ShadowMaps, ShadowVolumes
from engine.core.errors import UsageError
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.bounds import box_tests
from engine.render.frame import Frame
from engine.render.frustum import KeptTests, LooseFrustum
from engine.render.records import LightInView, VisibleSet
from engine.render.screen_rects import screen_rects
from engine.render.systems import RenderSystem
from engine.world.billboards import IS_LIT, LAYERS, Billboards
from engine.world.extraction import Drawables
from engine.world.layers import EVERY_LAYER
from engine.world.lights import Lights
from engine.world.mobility import Mobility, MobilityTracker

_VOLUME_VIEWS = ("volumes", "silhouettes", "stencil", "overdraw")
_BOTH_WAYS = np.array([-1.0, 1.0])[:, None]


class _Tracking:
    def __init__(self, frame: Frame) -> None:
        self.tracker, self.frame_number = MobilityTracker(), -1
        self.mobility: Mobility


class _Models:
    def __init__(self, frame: Frame) -> None:
        self._kept = KeptTests()
        self._planes: Floats | None = None
        self._tests: Floats
        self._inside: Bools | None = None
        self._rows: Ints

    def within(self, drawables: Drawables, planes: Floats) -> Ints:
        if planes is not self._planes:
            self._planes, self._tests = planes, box_tests(planes)
        if (inside := self._kept.inside(drawables, drawables.drawn_rows, self._tests)) is not self._inside:
            self._inside, self._rows = inside, drawables.drawn_rows.compress(inside)
        return self._rows


class _Lamps:
    def __init__(self, frame: Frame) -> None:
        self._shapes: object = None
        self._position: Floats | None = None

    def of(self, lights: Lights) -> tuple[Floats, Floats]:
        """Each lamp's position and 1, and the (2, 3) box round its sphere or cone."""
        lamps = slice(lights.sun_count, None)
        aims = lights.direction.compress(lights.cone[:, 0] > 0, axis=0)  # Only a spot's shape turns with it.
        shapes = lights.range.tobytes(), lights.cone.tobytes(), lights.sun_count, aims.tobytes()
        if shapes != self._shapes:
            angle = np.radians([light.angle if light.kind == "spot" else 180 for light in lights.sources[lamps]])
            off_axis = np.arccos((lights.direction[lamps, None] * _BOTH_WAYS).clip(-1, 1)) - angle[:, None, None]
            ranges = np.minimum(lights.range[lamps], 1e30)[:, None, None]
            self._reach = _BOTH_WAYS * ranges * np.cos(off_axis.clip(0, np.pi / 2))
            self._shapes, self._position = shapes, None
        if lights.position is not self._position:
            self._position, vectors = lights.position, np.ones((len(self._reach), 4))
            vectors[:, :3] = lights.position[lamps]
            self._found = vectors, vectors[:, None, :3] + self._reach
        return self._found


class CullingSystem(RenderSystem):
    """Finds the models in view, the lights that reach them, and which casters are static."""

    writes = (VisibleSet,)

    def process(self, frame: Frame) -> None:
        drawables, tracking, shown = frame.drawables, frame.shared_cache(_Tracking), _shown_light(frame)
        if tracking.frame_number != frame.number:
            tracking.frame_number, tracking.mobility = frame.number, tracking.tracker.update(drawables)
        planes, rows, tracker = frame.cache(LooseFrustum).follow(frame), drawables.drawn_rows, tracking.tracker
        if frame.graphics.savings.culling:
            rows = frame.cache(_Models).within(drawables, planes)
        if frame.layers != EVERY_LAYER:
            rows = drawables.in_layers(rows, frame.layers)
        receivers, casters = tracker.receiver_box(drawables, frame.layers), tracker.caster_box(drawables)
        particles = _particles(frame)
        smoke = particles.box() if particles and particles.looks[IS_LIT].any() else None
        if smoke is not None:
            receivers = _around(receivers, smoke)
        air = None
        if fog := frame.scattering_fog:
            receivers = _with_shaded_air(frame, receivers, casters)
            air = _around(receivers, frame.view.eye + _BOTH_WAYS * (fog._reach + frame.view.lens.near_radius))
        lights = _lights_in_view(frame, receivers, air, shown)
        frame.put(VisibleSet(rows, planes, lights, receivers, casters, tracking.mobility, particles, smoke, shown))


def _around(*boxes: Floats) -> Floats:
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _with_shaded_air(frame: Frame, receivers: Floats, casters: Floats) -> Floats:
    """Fog receives shadows too, from the eye to the casters, but a sun leaves none above them."""
    if not len(frame.drawables.caster_rows):
        return receivers
    x, y, z = frame.view.eye.tolist()
    return _around(receivers, casters, np.array([(x, min(y, casters[1, 1]), z)]))


def _particles(frame: Frame) -> Billboards | None:
    particles = frame.world.billboards() if frame.graphics.view == "lit" else None
    if particles and frame.layers != EVERY_LAYER:
        seen = (particles.looks[LAYERS].astype(int) & frame.layers).nonzero()[0]
        return particles.only(seen) if len(seen) else None
    return particles


def _shown_light(frame: Frame) -> int | None:
    view, entity, lights = frame.graphics.view, frame.graphics.view_light, frame.lights
    if view not in ("visibility", "cascades", *_VOLUME_VIEWS):
        return None
    if entity is not None:
        if entity not in lights.entities:
            raise UsageError(f"graphics.view_light is {frame.world.describe(entity)}, which is not an enabled light")
        return lights.entities.index(entity)
    wanted = object if view == "visibility" else ShadowMaps if view == "cascades" else ShadowVolumes
    return next((number for number, light in enumerate(lights.sources) if isinstance(light.shadows, wanted)), None)


def _lights_in_view(frame: Frame, scene: Floats, air: Floats | None, shown: int | None) -> list[LightInView]:
    """A lamp that scatters in the box of `air` is in view even where it lights no surface."""
    lights = frame.lights
    found = [
        LightInView(number, np.array([-x, -y, -z, 0]), scene, frame.whole_screen)
        for number, (x, y, z) in enumerate(lights.direction[: lights.sun_count].tolist())
    ]
    if lights.sun_count == len(lights):
        return found
    vectors, reaches = frame.shared_cache(_Lamps).of(lights)
    boxes = _within(reaches, scene)
    if air is not None:
        scatters = np.array([light.scattering > 0 for light in lights.sources[lights.sun_count :]])
        boxes = np.where(scatters[:, None, None], _within(reaches, air), boxes)
    are_empty = (boxes[:, 0] > boxes[:, 1]).tolist()
    # A frame that waits shadows one light of each technique wherever it is, so that their shaders are ready.
    techniques = [type(light.shadows) for light in lights.sources] if frame.waits else []
    warmed = [techniques.index(kind) for kind in (ShadowMaps, ShadowVolumes) if kind in techniques]
    for place, rect in enumerate(screen_rects(frame, boxes)):
        number = lights.sun_count + place
        if rect and not any(are_empty[place]) and lights.layers[number] & frame.layers:
            found.append(LightInView(number, vectors[place], boxes[place], rect))
        elif number in (shown, *warmed) or not frame.graphics.savings.culling:
            found.append(LightInView(number, vectors[place], boxes[place], frame.whole_screen))
    return found


def _within(boxes: Floats, outer: Floats) -> Floats:
    """(n, 2, 3) boxes, cut to a little more than another. One that misses it is left inside out."""
    low, high = outer.tolist()
    margin = 1e-4 * max(map(sub, high, low))
    cut: Floats = np.minimum(boxes * _BOTH_WAYS, outer * _BOTH_WAYS + margin) * _BOTH_WAYS
    return cut
