"""Selects each light's casters, and gives each a style."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.lod import LEVEL_BITS
from engine.geometry.mesh import Mesh
from engine.render.frame import Frame
from engine.render.frustum import KeptTests
from engine.render.lod import lods_of
from engine.render.records import LightInView, VisibleSet
from engine.shadows import culling
from engine.shadows.volumes.styles import (
    BENT,
    BY_PROXY,
    CAPPED,
    FROM_FAR_SIDE,
    FROM_NEAR_SIDE,
    KEY_SHIFT,
    UNSEEN,
    ZFAIL,
)
from engine.world.draw_keys import NONE
from engine.world.extraction import CUTOUT, DOUBLE_SIDED, POSED, PROXIED, TRANSLUCENT
from engine.world.layers import EVERY_LAYER

_PAIRS_AT_ONCE = 1 << 16

Wanted: TypeAlias = list[tuple[LightInView, ShadowVolumes]]


class Styles:
    """What does not depend on the light, for each of `rows`. It holds until the world's structure changes."""

    def __init__(self, frame: Frame) -> None:
        drawables, casters = frame.drawables, frame.drawables.caster_rows
        self.rows: Ints = casters[drawables.flags.take(casters) & (CUTOUT | TRANSLUCENT) == 0]
        """The casters whose shadows volumes can show."""
        numbers, flags = drawables.shadow_key.take(self.rows), drawables.flags.take(self.rows)
        self.meshes: dict[int, Mesh] = {}
        """By `style >> MESH_SHIFT`."""
        facts = np.zeros((5, drawables.keys.table_size), int)
        for number in np.bincount(numbers).nonzero()[0].tolist():
            key = drawables.keys[number]
            topology, lods = key.mesh.topology, lods_of(frame, key)
            self.meshes.update(enumerate((key.mesh, *(lod.mesh for lod in lods)), number << LEVEL_BITS))
            is_solid = frame.graphics.savings.solids and not key.displacement and topology.solid
            style = number << KEY_SHIFT | BENT * key.deformed | BY_PROXY * key.proxied
            facts[:, number] = style, is_solid, topology.depth_complexity, bool(lods), len(topology.triangles)
        own, solid, complexity, has_lods, triangles = facts.take(numbers, axis=1)
        self.with_lods: Bools | None = facts[3] != 0 if has_lods.any() else None
        """By draw key, if any has levels of detail."""

        # A z-pass volume needs no caps if its caster hides them, which it cannot if it is unseen or seen through.
        unseen = (drawables.draw_key.take(self.rows) == NONE) | (flags & PROXIED != 0)
        unseen |= drawables.layers.take(self.rows) & frame.layers == 0
        own |= UNSEEN * unseen
        self.whole: Ints = own | CAPPED * (unseen | (flags & DOUBLE_SIDED == 0))
        """With every triangle casting, which is right wherever the eye and the light are."""
        # A solid casts from its far side, where no cap can fight with a lit surface. That leaves its inside lit, so
        # one that is unseen casts from its near side instead.
        half = own | np.where(unseen, FROM_NEAR_SIDE | CAPPED, FROM_FAR_SIDE)
        self.usual: Ints = np.where(solid, half, self.whole)
        self.from_near_side: Ints = (self.usual & FROM_NEAR_SIDE).nonzero()[0]
        self.depth_complexity: Floats = complexity.astype(float)
        """The most that each may add to a count."""
        self.cacheable: Bools = own & (BENT | BY_PROXY) | has_lods == 0
        self.cap_count: Ints = triangles * (self.usual & CAPPED != 0)


class Selection(NamedTuple):
    """One light's casters. Each array is for `Styles.rows`."""

    light: LightInView
    settings: ShadowVolumes
    end: Floats
    in_range: Bools
    matters: Bools
    """In range, with a shadow that may be seen."""
    styles: Ints

    def that_matter(self, known: Styles) -> tuple[Ints, Ints]:
        """Their rows and their styles."""
        return known.rows.compress(self.matters), self.styles.compress(self.matters)


def select(frame: Frame, known: Styles, wanted: Wanted, in_view: defaultdict[int, KeptTests]) -> Iterator[Selection]:
    """`in_view` keeps whose shadows are, by the first of the lights that are tested together."""
    step = max(1, _PAIRS_AT_ONCE // (len(known.rows) + 1))
    for alike in ([pair for pair in wanted if pair[0].vector[3] == is_lamp] for is_lamp in (0, 1)):
        for first in range(0, len(alike), step):
            yield from _select_together(frame, known, alike[first : first + step], in_view[alike[first][0].number])


def _select_together(frame: Frame, known: Styles, wanted: Wanted, in_view: KeptTests) -> Iterator[Selection]:
    """Test some suns, or some lamps, against every caster at once."""
    drawables, view, visible = frame.drawables, frame.view, frame[VisibleSet]
    bounds = drawables.bounds_of(known.rows)
    vectors, numbers = np.array([light.vector for light, _ in wanted]), [light.number for light, _ in wanted]
    ends = np.array([culling.end_plane(visible.receiver_box, vector) for vector in vectors.tolist()], float)
    matters = in_range = culling.in_range(bounds, vectors, frame.lights.range.take(numbers))
    if min(layers := [frame.lights.caster_layers[number] for number in numbers]) != EVERY_LAYER:
        in_range &= drawables.layers.take(known.rows) & np.array(layers)[:, None] != 0
    if frame.graphics.savings.culling:
        spreads = [frame.lights.size[light.number] * (how.softening == "wedge") for light, how in wanted]
        planes = visible.planes
        if frame.is_overlay:  # An overlay's few models fill a small box, which culls far more than the view.
            planes = np.vstack([planes, culling.box_planes(visible.receiver_box)])
        tests = culling.shadow_tests(planes, vectors, ends, spreads)
        matters = in_range & in_view.inside(drawables, known.rows, tests)

    styles = known.usual[None].repeat(len(wanted), axis=0)
    if drawables.any_flags & POSED and len(some := drawables.has_mirrored_joints.take(known.rows).nonzero()[0]):
        styles[:, some] = known.whole.take(some)  # Part of it is inside out, so it is no solid.
    if vectors[0, 3] and len(some := known.from_near_side):  # With a lamp inside it, a solid has no near side.
        inside = culling.in_range(bounds[some], vectors, np.zeros(len(vectors)))
        styles[:, some] = np.where(inside, known.whole[some], styles[:, some])
    lights, some = culling.may_shade_eye(bounds, visible.caster_box, matters, view, vectors)
    if len(some):  # With the eye inside a solid, its inside is seen, and must be dark.
        styles[lights, some] = np.where(bounds[some].touching(view.near_box), known.whole[some], styles[lights, some])
    for place, (light, settings) in enumerate(wanted):
        if settings.counting == "zfail":
            styles[place] |= ZFAIL | CAPPED
        elif settings.counting != "zpass" and len(some):
            styles[place, some[lights == place]] |= ZFAIL | CAPPED
        yield Selection(light, settings, ends[place], in_range[place], matters[place], styles[place])
