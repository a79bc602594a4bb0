"""Decides which shadow maps a frame needs, and which casters go in each."""

from typing import NamedTuple

import numpy as np

from engine.components.techniques import ShadowMaps, ShadowVolumes
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.bounds import Bounds
from engine.render.frame import Frame
from engine.render.records import LightInView, VisibleSet
from engine.shadows import culling
from engine.world.extraction import BACKLIT, CUTOUT, PROXIED, SHADED, SKIP_CUTOUT, TRANSLUCENT, TRANSPARENT, Drawables
from engine.world.layers import EVERY_LAYER

COMPANION = ShadowMaps()
"""How a light of another technique has its maps drawn."""


# The surfaces that read a map, as bits.
FOR_OPAQUE = 1
"""All opaque ones. It holds all of a map light's casters, or those that another light's mask cannot show."""
FOR_UNMASKED = 2
"""Those that masks know nothing of: glass, particles, fog and leaves' backs. It holds all casters, and tints."""
FOR_PROXIED = 4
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
    readers: int
    tinted: bool = False


class Requester:
    """Remembers which casters masks cannot show, until the world's structure changes."""

    def __init__(self) -> None:
        self._structure = -1

    def requests(self, frame: Frame, visible: VisibleSet) -> list[Request]:
        """A map for each map light. Other lights need one for what their masks cannot show."""
        drawables, found = frame.drawables, list[Request]()
        if not len(drawables.caster_rows):
            return found
        if self._structure != drawables.structure:
            rows = _with_flags(drawables, drawables.caster_rows, CUTOUT | TRANSLUCENT | SHADED)
            self._structure, self._see_through = drawables.structure, _Casters(rows)
        proxied = _Casters(_with_flags(drawables, visible.rows, PROXIED))
        within_proxies, see_through = _Casters(_touching(drawables, proxied.rows)), self._see_through
        unmasked = _with_flags(drawables, visible.rows, TRANSPARENT | BACKLIT)
        for light in visible.lights:
            settings, layers = frame.lights.sources[light.number].shadows, frame.lights.caster_layers[light.number]
            if settings is None:
                continue
            tinted = see_through.box_if_reached(frame, light, Selection(layers, TRANSLUCENT)) is not None
            beside: list[tuple[_Casters, int, int, int]]
            if isinstance(settings, ShadowMaps):
                readers = FOR_OPAQUE | FOR_UNMASKED
                found.append(Request(light, settings, Selection(layers), visible.caster_box, readers, tinted))
                beside = [(within_proxies, 0, PROXIED, FOR_PROXIED)]
            elif isinstance(settings, ShadowVolumes):
                beside = [(see_through, CUTOUT, SKIP_CUTOUT, FOR_OPAQUE), (proxied, PROXIED, 0, FOR_PROXIED)]
            else:  # Rays cannot run a material's GLSL.
                beside = [(see_through, SHADED, 0, FOR_OPAQUE)]
            for casters, only, never, readers in beside:
                if (box := casters.box_if_reached(frame, light, own := Selection(layers, only, never))) is not None:
                    found.append(Request(light, COMPANION, own, box, readers))
            if not isinstance(settings, ShadowMaps) and (tinted or _lights_unmasked(frame, light, unmasked)):
                everything = Selection(layers, never=SKIP_CUTOUT * isinstance(settings, ShadowVolumes))
                found.append(Request(light, COMPANION, everything, visible.caster_box, FOR_UNMASKED, tinted))
        return found


class _Casters:
    """Some rows, with what has been found of them since they last moved."""

    def __init__(self, rows: Ints) -> None:
        self.rows, self._revision, self._placed = rows, -1, b""
        self._selected: dict[Selection, tuple[Bounds, Floats] | None] = {}
        self._reached: dict[tuple[int, Selection], tuple[object, bool]] = {}

    def box_if_reached(self, frame: Frame, light: LightInView, selection: Selection) -> Floats | None:
        """The box around those that are selected, if any of them is in the light's range."""
        drawables = frame.drawables
        if not len(self.rows) or (selection.only and not selection.only & drawables.any_flags):
            return None
        if self._revision != drawables.revision:
            self._revision, placed = drawables.revision, drawables.bounds_of(self.rows).numbers.tobytes()
            if placed != self._placed:
                self._placed, self._selected, self._reached = placed, {}, {}
        if selection not in self._selected:
            own = drawables.bounds[self.rows[selection.of(drawables, self.rows)]]
            self._selected[selection] = (own, own.enclosure()) if len(own.radius) else None
        if not (selected := self._selected[selection]):
            return None
        return selected[1] if self._reaches(frame, light, selection, selected[0]) else None

    def _reaches(self, frame: Frame, light: LightInView, selection: Selection, bounds: Bounds) -> bool:
        if not light.vector.item(3):
            return True
        ranges = frame.lights.range[light.number : light.number + 1]
        known, holds_for = self._reached.get((light.number, selection)), (light.vector.tobytes(), ranges.item())
        if not known or known[0] != holds_for:
            is_reached = True in culling.in_range(bounds, light.vector[None], ranges).tobytes()
            known = self._reached[light.number, selection] = holds_for, is_reached
        return known[1]


def _lights_unmasked(frame: Frame, light: LightInView, unmasked: Ints) -> bool:
    """Whether it reaches fog that scatters it, particles, or any of these rows."""
    if frame.scattering_fog and frame.lights.sources[light.number].scattering and not frame.is_overlay:
        return True
    smoke = frame[VisibleSet].lit_particle_box
    if smoke is not None and (smoke[0] <= light.box[1]).all() and (smoke[1] >= light.box[0]).all():
        return True
    return bool(len(unmasked) and np.count_nonzero(frame.drawables.bounds[unmasked].touching(light.box)))


def _with_flags(drawables: Drawables, rows: Ints, flags: int) -> Ints:
    chosen: Ints = rows[drawables.flags.take(rows) & flags != 0] if drawables.any_flags & flags else rows[:0]
    return chosen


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
