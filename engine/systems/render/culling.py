"""Frustum culling, of models and of lights."""

import numpy as np

from engine.components.techniques import ShadowMaps, ShadowVolumes
from engine.core.errors import UsageError
from engine.geometry.arrays import Bools, Floats, Ints, box_corners
from engine.render.frame import Frame
from engine.render.records import LightInView, VisibleSet
from engine.render.systems import RenderSystem
from engine.world.billboards import IS_LIT, LAYERS, Billboards
from engine.world.draw_keys import NONE
from engine.world.extraction import Lights
from engine.world.layers import EVERY_LAYER
from engine.world.mobility import Mobility, MobilityTracker

_VOLUME_VIEWS = ("volumes", "silhouettes", "stencil", "overdraw")
_BOTH_WAYS = np.array([-1.0, 1.0])[:, None]


class _Tracking:
    def __init__(self, frame: Frame) -> None:
        self.tracker, self.frame_number = MobilityTracker(), -1
        self.mobility: Mobility


class CullingSystem(RenderSystem):
    """Finds the models in view, the lights that reach them, and which casters are static."""

    writes = (VisibleSet,)

    def process(self, frame: Frame) -> None:
        drawables, tracking, shown = frame.drawables, frame.shared_cache(_Tracking), _shown_light(frame)
        if tracking.frame_number != frame.number:
            tracking.frame_number, tracking.mobility = frame.number, tracking.tracker.update(drawables)
        rows, tracker = drawables.drawn_rows, tracking.tracker
        if frame.graphics.savings.culling:
            rows = (drawables.bounds.inside(frame.view.box_tests) & (drawables.draw_key != NONE)).nonzero()[0]
        if frame.layers != EVERY_LAYER:
            rows = drawables.in_layers(rows, frame.layers)
        receivers, casters = tracker.receiver_box(drawables, frame.layers), tracker.caster_box(drawables)
        particles = _particles(frame)
        smoke = particles.box() if particles and particles.looks[IS_LIT].any() else None
        if smoke is not None:
            receivers = np.array([np.minimum(receivers[0], smoke[0]), np.maximum(receivers[1], smoke[1])])
        lights = _lights_in_view(frame, receivers, shown)
        frame.put(VisibleSet(rows, lights, receivers, casters, tracking.mobility, particles, smoke, shown))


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


def _lights_in_view(frame: Frame, scene: Floats, shown: int | None) -> list[LightInView]:
    lights = frame.lights
    found = [
        LightInView(number, np.array([-x, -y, -z, 0]), scene, frame.whole_screen)
        for number, (x, y, z) in enumerate(lights.direction[: lights.sun_count].tolist())
    ]
    if lights.sun_count == len(lights):
        return found
    lamps = slice(lights.sun_count, None)
    boxes = _lamp_boxes(lights, lamps, scene)
    rects, in_view = _screen_rects(frame, boxes)
    in_view &= (boxes[:, 0] <= boxes[:, 1]).all(axis=1)
    vectors = np.column_stack([lights.position[lamps], np.ones(len(boxes))])
    for place, (rect, seen) in enumerate(zip(rects.tolist(), in_view.tolist(), strict=True)):
        number = lights.sun_count + place
        if seen and lights.layers[number] & frame.layers:
            found.append(LightInView(number, vectors[place], boxes[place], tuple(rect)))
        elif number == shown or not frame.graphics.savings.culling:
            found.append(LightInView(number, vectors[place], boxes[place], frame.whole_screen))
    return found


def _lamp_boxes(lights: Lights, lamps: slice, scene: Floats) -> Floats:
    """(n, 2, 3): the part of the scene's box that each lamp's sphere or cone may reach."""
    position, ranges = lights.position[lamps, None], np.minimum(lights.range[lamps], 1e30)[:, None, None]
    angle = np.radians([light.angle if light.kind == "spot" else 180 for light in lights.sources[lamps]])
    off_axis = np.arccos((lights.direction[lamps, None] * _BOTH_WAYS).clip(-1, 1)) - angle[:, None, None]
    boxes: Floats = position + _BOTH_WAYS * ranges * np.cos(off_axis.clip(0, np.pi / 2))
    margin = 1e-4 * (scene[1] - scene[0]).max()
    boxes[:, 0], boxes[:, 1] = np.maximum(boxes[:, 0], scene[0] - margin), np.minimum(boxes[:, 1], scene[1] + margin)
    return boxes


def _screen_rects(frame: Frame, boxes: Floats) -> tuple[Ints, Bools]:
    """The pixels that each box may cover, and whether there are any."""
    view, size = frame.view, np.array(frame.size)
    corners = box_corners(boxes)
    in_view = (corners @ view.planes[:, :3].T + view.planes[:, 3]).max(axis=1).min(axis=1) >= 0
    local = (corners - view.eye) @ view.axes.T
    screen, depth = local[..., :2] / view.lens.half_size, -local[..., 2:]
    if view.lens.perspective:
        screen = screen / np.maximum(depth, 1e-30)
    pixels = (screen.clip(-2, 2) + 1) * (size / 2)
    rects = np.hstack([(pixels.min(axis=1) - 1).clip(0, size), (pixels.max(axis=1) + 2).clip(0, size)]).astype(int)
    if view.lens.perspective:
        rects[depth.min(axis=(1, 2)) <= 0] = frame.whole_screen
    return rects, in_view & (rects[:, :2] < rects[:, 2:]).all(axis=1)
