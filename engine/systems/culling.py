"""Finds what is in view, which lights reach it, and what has been standing still."""

import numpy as np

from engine.core.errors import UsageError
from engine.geometry.arrays import BOX_CORNERS, Bools, Floats, Ints, grown
from engine.render.frame import Extents, Frame, LightInView, Stillness
from engine.render.stage import DrawingSystem, Stage
from engine.scene.lights import Lights
from engine.shadows.settings import ShadowMaps, ShadowVolumes

SETTLING_FRAMES = 32
"""How long a caster must rest before it counts as still. Those that have are let in together, this often."""

_VOLUME_VIEWS = ("volumes", "silhouettes", "stencil", "overdraw")
_BOTH_WAYS = np.array([-1.0, 1.0])[:, None]


class CullingSystem(DrawingSystem):
    """Reads the world's arrays. Writes `extents`, `stillness`, `visible_rows`, `lights_in_view` and `shown_light`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._revision, self._frames = -1, 0
        self._settled_revision = -1
        self._extents: Extents | None = None
        self._stillness = Stillness(np.zeros(0, bool), 0)

    def process(self, frame: Frame) -> None:
        drawables = frame.drawables
        if self._extents is None or drawables.revision != self._revision:
            self._extents = _extents(frame)
        frame.extents, frame.stillness = self._extents, self._watch(drawables.changed_at, drawables.revision)
        frame.visible_rows = drawables.seen_rows
        if frame.graphics.savings.culling:
            frame.visible_rows = drawables.seen_rows[frame.extents.seen.beyond(frame.view.planes).max(axis=0) <= 0]
        frame.shown_light = _shown_light(frame)
        frame.lights_in_view = _lights_in_view(frame)

    def _watch(self, changed_at: Ints, revision: int) -> Stillness:
        old, version = self._stillness
        still: Bools = old if len(old) == len(changed_at) else grown(old, len(changed_at))
        if self._frames == 0:
            still, self._settled_revision = changed_at > 0, revision
        elif self._frames % SETTLING_FRAMES == 0:
            still, self._settled_revision = (changed_at > 0) & (changed_at <= self._settled_revision), revision
        elif revision != self._revision:
            still = still & (changed_at <= self._revision)
        self._frames, self._revision = self._frames + 1, revision
        same = still is old or (np.array_equal(still[: len(old)], old) and not still[len(old) :].any())
        self._stillness = Stillness(still, version + (not same))
        return self._stillness


def _extents(frame: Frame) -> Extents:
    drawables = frame.drawables
    seen = drawables.bounds[drawables.seen_rows]
    receiver_box = seen.enclosure() if len(drawables.seen_rows) else np.zeros((2, 3))
    if drawables.seen_rows.tobytes() == drawables.caster_rows.tobytes():
        return Extents(seen, seen, receiver_box, receiver_box)
    casters = drawables.bounds[drawables.caster_rows]
    return Extents(seen, casters, receiver_box, casters.enclosure() if len(drawables.caster_rows) else receiver_box)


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


def _lights_in_view(frame: Frame) -> list[LightInView]:
    lights, scene = frame.lights, frame.extents.receiver_box
    found = [
        LightInView(number, np.append(-lights.direction[number], 0), scene, frame.whole_screen)
        for number in range(lights.sun_count)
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
        if seen:
            found.append(LightInView(number, vectors[place], boxes[place], tuple(rect)))
        elif number == frame.shown_light or not frame.graphics.savings.culling:
            found.append(LightInView(number, vectors[place], boxes[place], frame.whole_screen))
    return found


def _lamp_boxes(lights: Lights, lamps: slice, scene: Floats) -> Floats:
    """(n, 2, 3): the part of the scene's box that each lamp's sphere or cone may reach."""
    position, reach = lights.position[lamps, None], np.minimum(lights.range[lamps], 1e30)[:, None, None]
    angle = np.radians([light.angle if light.kind == "spot" else 180 for light in lights.sources[lamps]])
    off_axis = np.arccos((lights.direction[lamps, None] * _BOTH_WAYS).clip(-1, 1)) - angle[:, None, None]
    boxes: Floats = position + _BOTH_WAYS * reach * np.cos(off_axis.clip(0, np.pi / 2))
    margin = 1e-4 * (scene[1] - scene[0]).max()
    boxes[:, 0], boxes[:, 1] = np.maximum(boxes[:, 0], scene[0] - margin), np.minimum(boxes[:, 1], scene[1] + margin)
    return boxes


def _screen_rects(frame: Frame, boxes: Floats) -> tuple[Ints, Bools]:
    """The pixels that each box may cover, and whether there are any."""
    view, size = frame.view, np.array(frame.targets.size)
    corners = np.where(BOX_CORNERS > 0, boxes[:, 1:], boxes[:, :1])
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
