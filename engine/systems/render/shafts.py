"""Light in the air: what fog scatters of each light, through that light's shadows."""

import math

from engine.components.graphics import Fog
from engine.gpu.device import Rect
from engine.gpu.objects import RGBA32F, Framebuffer, Image
from engine.gpu.program import Program, Shader
from engine.gpu.state import ADD, RenderState
from engine.render.frame import Frame
from engine.render.glass import nearest_glass
from engine.render.light_table import light_table
from engine.render.model_draws import bind_poses
from engine.render.pictures import PicturedTable
from engine.render.records import (
    DepthPrepass,
    DrawLists,
    LightInView,
    NearShafts,
    PosedVertices,
    SceneColor,
    Shafts,
    VisibleSet,
)
from engine.render.screen_rects import screen_rects
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas, bind_atlas
from engine.world.extraction import TRANSLUCENT, TRANSPARENT

_ENDS, _MARCH = Shader("shafts/ends.frag"), Shader("shafts/march.frag")
_BLUR, _ADD = Shader("shafts/blur.frag"), Shader("shafts/add.frag")
_ADDING = RenderState(blend=ADD, channels=(True, True, True, False))
_REACH = 3
"""How many rays away the blur and the enlargement read, together."""


class _Kept:
    def __init__(self, frame: Frame) -> None:
        self.table = PicturedTable(frame)
        self._targets: list[Framebuffer] = []

    def targets(self, frame: Frame) -> list[Framebuffer]:
        """At half the picture's width and height: the rays' ends with their sums, the sums alone, and a spare."""
        objects, size = frame.device.objects, ((frame.size[0] + 1) // 2, (frame.size[1] + 1) // 2)
        if not self._targets or self._targets[0].size != size:
            ends, sums, spare = (Image(objects, size, RGBA32F) for _ in range(3))
            self._targets = [Framebuffer(objects, ends, sums), Framebuffer(objects, sums), Framebuffer(objects, spare)]
        return self._targets


class ShaftSystem(RenderSystem):
    """Marches a ray for each two by two pixels through each light's map, and adds what the fog scatters to the scene.

    Neighbouring rays take their steps at different places, and are then averaged among those that end at like depths.
    What lies before glass is taken out again, so that the glass does not tint or hide it.
    """

    reads, writes = (VisibleSet, DrawLists, DepthPrepass), (SceneColor, NearShafts)
    may_read = (SceneColor, ShadowAtlas, PosedVertices)

    def process(self, frame: Frame) -> None:
        if not (fog := frame.scattering_fog) or frame.is_overlay or not (shining := _shining(frame)):
            return
        table, atlas = frame.cache(_Kept).table, frame.get(ShadowAtlas)
        table.gather(frame)
        table.write(light_table(frame, shining, {}, atlas, table, transparent=True))
        bind_atlas(frame.device, atlas)
        frame.device.bind("light_table", table.image)
        lefts, bottoms, rights, tops = zip(*(light.rect for light in shining), strict=True)
        rect = min(lefts), min(bottoms), max(rights), max(tops)
        _add(frame, _shafts(frame, fog, shining, rect, None), 1)
        if (
            (batches := frame[DrawLists].transparent)
            and (glass := _glass_rect(frame))
            and (glazed := _overlap(rect, glass))
        ):
            bind_poses(frame)
            near = _shafts(frame, fog, shining, glazed, nearest_glass(frame, batches))
            _add(frame, near, -1)
            frame.put(NearShafts(near))


class NearShaftSystem(RenderSystem):
    """Adds the shafts that lie before transparent models, once those are drawn."""

    reads, may_read, writes = (DepthPrepass,), (SceneColor, NearShafts), (SceneColor,)

    def process(self, frame: Frame) -> None:
        if near := frame.get(NearShafts):
            _add(frame, near.shafts, 1)


def _shining(frame: Frame) -> list[LightInView]:
    lights = frame.lights
    return [
        light
        for light in frame[VisibleSet].lights
        if lights.sources[light.number].scattering
        and lights.radiance[light.number].any()
        and lights.layers[light.number] & frame.layers
    ]


def _glass_rect(frame: Frame) -> Rect | None:
    drawables, rows = frame.drawables, frame[VisibleSet].rows
    if not len(glass := rows[drawables.flags.take(rows) & TRANSPARENT != 0]):
        return None  # A frame that waits has batches for glass that is out of view.
    return screen_rects(frame, drawables.bounds[glass].enclosure()[None])[0]


def _shafts(frame: Frame, fog: Fog, shining: list[LightInView], rect: Rect, glass: Image | None) -> Shafts:
    device, kept, rays = frame.device, frame.cache(_Kept), _halved(rect, _REACH)
    ends, sums, spare = kept.targets(frame)
    device.draw_to(ends, rays)
    _use_depths(frame, _ENDS, glass)
    device.fill(RenderState())
    device.bind("source", ends.color)
    for place, light in enumerate(shining):
        if lit := _overlap(rays, _halved(light.rect, 0)):
            device.draw_to(sums, lit)
            _use_march(frame, fog, light).set(light_number=place, first_picture=kept.table.first_picture)
            device.fill(_ADDING)
    for source, target, along in ((sums, spare, (1, 0)), (spare, sums, (0, 1))):
        device.draw_to(target, rays)
        device.use(_BLUR).set(along=along)
        device.bind("source", source.color)
        device.fill(RenderState())
    return Shafts(sums.color, rect, glass)


def _use_march(frame: Frame, fog: Fog, light: LightInView) -> Program:
    source = frame.lights.sources[light.number]
    program = frame.device.use(
        _MARCH,
        MORE_SUNS=source.kind == "sun",
        SPOTS=source.kind == "spot",
        MAPS=source.shadows is not None,
        TINTS=bool(source.shadows and frame.drawables.any_flags & TRANSLUCENT),
        PROJECTS=source.texture is not None,
    )
    gain = fog.scattering * source.scattering * frame.graphics.exposure
    program.set(extinction=math.log(2) / fog.distance, anisotropy=fog.anisotropy, gain=gain)
    return program


def _use_depths(frame: Frame, shader: Shader, glass: Image | None) -> Program:
    """Choose a shader that calls `ray_depth`."""
    device, samples, fog = frame.device, frame.targets.samples, frame.scattering_fog
    assert fog
    frame[DepthPrepass].bind(device)
    device.bind("glass_depths", glass)
    program = device.use(shader, SAMPLES=samples * (samples > 1), TO_GLASS=glass is not None)
    program.set(furthest=fog._reach, depth_terms=frame.view.lens.clip_from_view[2:, 2:])
    return program


def _add(frame: Frame, shafts: Shafts, gain: float) -> None:
    """Each sample gets its own, or edges would be jagged."""
    device, samples = frame.device, frame.targets.samples
    device.draw_to(frame[SceneColor].target, shafts.rect)
    device.bind("source", shafts.image)
    program = _use_depths(frame, _ADD, shafts.glass)
    for number in range(samples):
        device.only_samples(1 << number if samples > 1 else None)
        program.set(sample_number=number, gain=gain)
        device.fill(_ADDING)
    device.only_samples(None)


def _overlap(a: Rect, b: Rect) -> Rect | None:
    left, bottom, right, top = *map(max, a[:2], b[:2]), *map(min, a[2:], b[2:])
    return (left, bottom, right, top) if left < right and bottom < top else None


def _halved(rect: Rect, margin: int) -> Rect:
    left, bottom, right, top = rect
    return left // 2 - margin, bottom // 2 - margin, (right + 1) // 2 + margin, (top + 1) // 2 + margin
