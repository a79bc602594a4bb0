"""Decides which shadow maps a frame needs, and which casters go in each."""

from enum import IntFlag, auto
from typing import NamedTuple

from engine.components.techniques import ShadowMaps, ShadowVolumes
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.bounds import Bounds
from engine.render.frame import Frame
from engine.render.records import LightInView, VisibleSet
from engine.shadows import culling
from engine.world.extraction import BACKLIT, CUTOUT, PROXIED, SHADED, SKIP_CUTOUT, TRANSLUCENT, TRANSPARENT, Drawables
from engine.world.layers import EVERY_LAYER

_COMPANION = ShadowMaps()


class Readers(IntFlag):
    """The surfaces that read a map."""

    OPAQUE = auto()
    """All opaque ones. It holds all of a map light's casters, or those that another light's mask cannot show."""
    UNMASKED = auto()
    """Those that masks know nothing of: glass, particles, fog and leaves' backs. It holds all casters, and tints."""
    PROXIED = auto()
    """Models with proxies. It holds what their own proxies hide in a map, or else what masks leave out: the proxies."""


class Selection(NamedTuple):
    """The casters of a map: those in its layers, with any flag of `only` if it has some, and none of `never`."""

    layers: int = EVERY_LAYER
    only: int = 0
    never: int = 0

    def of(self, drawables: Drawables, rows: Ints) -> Bools:
        flags = drawables.flags.take(rows)
        chosen: Bools = (flags & self.never == 0) & (drawables.layers.take(rows) & self.layers != 0)
        return chosen & (flags & self.only != 0) if self.only else chosen


class Request(NamedTuple):
    light: LightInView
    settings: ShadowMaps
    selection: Selection
    caster_box: Floats
    readers: Readers
    tinted: bool = False


def requests(frame: Frame, visible: VisibleSet) -> list[Request]:
    """A map for each map light. Other lights need one for what their masks cannot show."""
    drawables, found = frame.drawables, list[Request]()
    if not len(drawables.caster_rows):
        return found
    see_through = _with_flags(drawables, drawables.caster_rows, CUTOUT | TRANSLUCENT | SHADED)
    unmasked = _bounds_of(drawables, _with_flags(drawables, visible.rows, TRANSPARENT | BACKLIT))
    proxied = _with_flags(drawables, visible.rows, PROXIED)
    within_proxies, smoke = _touching(drawables, proxied), visible.lit_particle_box
    for light in visible.lights:
        settings, layers = frame.lights.sources[light.number].shadows, frame.lights.caster_layers[light.number]
        if settings is None:
            continue
        tinted = _box_in_range(frame, light, Selection(layers, TRANSLUCENT), see_through) is not None
        beside = []
        if isinstance(settings, ShadowMaps):
            readers = Readers.OPAQUE | Readers.UNMASKED
            found.append(Request(light, settings, Selection(layers), visible.caster_box, readers, tinted))
            beside.append((Selection(layers, never=PROXIED), within_proxies, Readers.PROXIED))
        elif isinstance(settings, ShadowVolumes):
            beside.append((Selection(layers, CUTOUT, SKIP_CUTOUT), see_through, Readers.OPAQUE))
            beside.append((Selection(layers, PROXIED), proxied, Readers.PROXIED))
        else:  # Rays cannot run a material's GLSL.
            beside.append((Selection(layers, SHADED), see_through, Readers.OPAQUE))
        for selection, rows, readers in beside:
            if (box := _box_in_range(frame, light, selection, rows)) is not None:
                found.append(Request(light, _COMPANION, selection, box, readers))
        has_smoke = smoke is not None and (smoke[0] <= light.box[1]).all() and (smoke[1] >= light.box[0]).all()
        has_shafts = frame.scattering_fog and frame.lights.sources[light.number].scattering and not frame.is_overlay
        needs_whole = tinted or has_smoke or has_shafts or (unmasked and unmasked.touching(light.box).any())
        if needs_whole and not isinstance(settings, ShadowMaps):
            everything = Selection(layers, never=SKIP_CUTOUT * isinstance(settings, ShadowVolumes))
            found.append(Request(light, _COMPANION, everything, visible.caster_box, Readers.UNMASKED, tinted))
    return found


def _with_flags(drawables: Drawables, rows: Ints, flags: int) -> Ints:
    chosen: Ints = rows[drawables.flags.take(rows) & flags != 0] if drawables.any_flags & flags else rows[:0]
    return chosen


def _bounds_of(drawables: Drawables, rows: Ints) -> Bounds | None:
    return drawables.bounds[rows] if len(rows) else None


def _touching(drawables: Drawables, proxied: Ints) -> Ints:
    """The casters that may reach inside these rows' proxies. What they only stand on does not."""
    if not len(proxied):
        return proxied
    own, rows = drawables.bounds[proxied], drawables.caster_rows
    rows = rows[drawables.bounds[rows].touching(own.enclosure()) & (drawables.flags.take(rows) & PROXIED == 0)]
    others = drawables.bounds[rows]
    gaps = abs(others.center[:, :, None] - own.center[:, None]) - others.half[:, :, None]
    touching: Ints = rows[(gaps < 0.96 * own.half[:, None]).all(axis=0).any(axis=1)]
    return touching


def _box_in_range(frame: Frame, light: LightInView, selection: Selection, rows: Ints) -> Floats | None:
    """The box around the selected casters among these that are in the light's range, if any is."""
    if not len(rows) or (selection.only and not selection.only & frame.drawables.any_flags):
        return None
    bounds = frame.drawables.bounds[rows[selection.of(frame.drawables, rows)]]
    if light.vector[3]:
        bounds = bounds[culling.in_range(bounds, light.vector[None], frame.lights.range[[light.number]]).nonzero()[1]]
    return bounds.enclosure() if len(bounds.radius) else None
