"""What is kept for a light while it stands still: its static casters' silhouettes, and how deeply they overlap."""

import numpy as np

from engine.geometry.arrays import Floats, Ints, groups, grown
from engine.render.frame import Frame
from engine.shadows import culling
from engine.shadows.volumes.selection import STYLE_BITS, Selection, Styles, side_of
from engine.shadows.volumes.silhouettes import find_pieces
from engine.world.mobility import Mobility

STENCIL_LIMIT = 256
_NOT_CACHED = -(1 << 30)


class StaticSilhouettes:
    """One light's static casters' edges, in one array with a run for each row."""

    def __init__(self, frame: Frame, light: Floats, rows: Ints, styles: Ints) -> None:
        drawables, found = frame.drawables, [np.zeros((0, 2, 4), np.float32)]
        for style, alike in groups(styles[rows], rows):
            mesh = drawables.keys[style >> STYLE_BITS].mesh
            found.append(find_pieces(mesh, alike, drawables.world_from_mesh, light, side_of(style))[0])
        self.edges: Floats = np.concatenate(found)
        self.styles: Ints = np.full(len(drawables), _NOT_CACHED, styles.dtype)
        """By row: the style that its edges were found for."""
        self.styles[rows], self._revision = styles[rows], drawables.revision
        self._first, self._count = np.zeros((2, len(drawables)), np.int32)
        own, first, counts = np.unique(self.edges[:, 0, 3].astype(np.intp), return_index=True, return_counts=True)
        self._first[own], self._count[own] = first, counts

    def drop_changed(self, frame: Frame) -> None:
        self.styles = grown(self.styles, len(frame.drawables), _NOT_CACHED)
        self.styles[frame.drawables.changed_at > self._revision] = _NOT_CACHED

    def ranges(self, rows: Ints) -> tuple[Ints, Ints]:
        """The first and the count of the runs of these rows' edges, with neighbouring runs joined."""
        first, count = self._first.take(rows), self._count.take(rows)
        if len(rows) < 64:
            return first, count
        starts = np.append(0, (first[1:] != first[:-1] + count[:-1]).nonzero()[0] + 1)
        return first.take(starts), np.add.reduceat(count, starts)


class LightCache:
    def __init__(self, key: object) -> None:
        self.key = key
        """All of the light and of the settings that it holds for."""
        self.frames = 0
        self._silhouettes: StaticSilhouettes | None = None
        self._version = self._overlap_arrivals = -1
        self._static_overlap = 0.0

    def silhouettes(self, frame: Frame, known: Styles, selection: Selection, mobility: Mobility) -> StaticSilhouettes:
        """Less those that have changed, and found again if more have come to rest."""
        cached = self._silhouettes
        if cached is None or self._version != mobility.version or len(cached.styles) != len(mobility.is_static):
            wanted = selection.in_range & known.cacheable & mobility.is_static
            if cached:
                cached.drop_changed(frame)
            if cached is None or (wanted & (cached.styles != known.usual)).any():
                cached = StaticSilhouettes(frame, selection.light.vector, wanted.nonzero()[0], known.usual)
            self._silhouettes, self._version = cached, mobility.version
        return cached

    def may_overflow(self, frame: Frame, known: Styles, selection: Selection, mobility: Mobility) -> bool:
        """Whether the stencil may wrap. Rough bounds on the count are tried before closer ones."""
        complexity, vector = known.depth_complexity, selection.light.vector
        is_stale = self._overlap_arrivals != mobility.arrivals
        if is_stale and complexity @ selection.matters < STENCIL_LIMIT:
            return False

        def overlap(rows: Ints) -> float:
            return culling.deepest_overlap(frame.drawables.bounds[rows], complexity.take(rows), vector)

        if is_stale:
            self._overlap_arrivals = mobility.arrivals
            self._static_overlap = overlap((selection.in_range & mobility.is_static).nonzero()[0])
        room = STENCIL_LIMIT - self._static_overlap
        dynamic = mobility.dynamic_casters[selection.matters.take(mobility.dynamic_casters)]
        return bool(complexity.take(dynamic).sum() >= room and overlap(dynamic) >= room)
