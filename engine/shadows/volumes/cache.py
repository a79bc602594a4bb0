"""What is kept for a light while it stands still: its static casters' silhouettes."""

from typing import TypeAlias

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, groups, grown
from engine.render.frame import Frame
from engine.shadows.volumes.records import FoundPieces
from engine.shadows.volumes.selection import Selection, Styles
from engine.shadows.volumes.silhouettes import NO_PIECES, find_pieces, together
from engine.shadows.volumes.styles import KEY_SHIFT, ZFAIL
from engine.world.mobility import Mobility

_NOT_CACHED = -(1 << 30)
_MOST_CAPS = 250_000
"""Triangles kept for one light, at 48 bytes each. Larger casters are left to the GPU."""

Split: TypeAlias = tuple[list[FoundPieces], Ints, Ints]


class RowPieces:
    """Edges or caps of many casters in one array, with a run for each row."""

    def __init__(self, pieces: Floats, row_count: int) -> None:
        self.pieces, self.rows = pieces, pieces[:, 0, 3].astype(np.intp)
        starts = (np.diff(self.rows, prepend=-1) != 0).nonzero()[0]
        self._first, self._count = np.zeros((2, row_count), np.int32)
        self._first[self.rows[starts]], self._count[self.rows[starts]] = starts, np.diff(starts, append=len(pieces))

    def ranges(self, rows: Ints) -> tuple[Ints, Ints]:
        """The first and the count of the runs of these rows, with neighbouring runs joined."""
        rows = rows[self._count.take(rows) > 0]  # `Device.draw_ranges` takes no empty ones.
        first, count = self._first.take(rows), self._count.take(rows)
        if len(rows) < 64:
            return first, count
        starts = np.append(0, (first[1:] != first[:-1] + count[:-1]).nonzero()[0] + 1)
        return first.take(starts), np.add.reduceat(count, starts)


class StaticSilhouettes:
    """One light's static casters' edges, and the caps of those that always need them."""

    def __init__(self, frame: Frame, light: Floats, rows: Ints, styles: Ints, old: "StaticSilhouettes | None") -> None:
        """What an `old` one has of these rows is not found again."""
        drawables, found = frame.drawables, [NO_PIECES]
        self.styles: Ints = np.full(len(drawables), _NOT_CACHED)
        """By row: the style that its pieces were found for."""
        self.styles[rows] = styles
        if old:
            is_known = (old.styles == self.styles) & (self.styles != _NOT_CACHED)
            found.append([one.pieces[is_known.take(one.rows)] for one in old.parts])
            rows = rows[~is_known.take(rows)]
        for style, alike in groups(self.styles.take(rows), rows):
            mesh = drawables.keys[style >> KEY_SHIFT].mesh
            found.append(find_pieces(mesh, alike, drawables.world_from_mesh, light, style))
        self.parts: list[RowPieces] = [RowPieces(pieces, len(drawables)) for pieces in together(found)]
        """By kind."""
        self._revision = drawables.revision

    def drop_changed(self, frame: Frame) -> None:
        self.styles = grown(self.styles, len(frame.drawables), _NOT_CACHED)
        self.styles[frame.drawables.changed_at > self._revision] = _NOT_CACHED


def _worth_keeping(known: Styles, wanted: Bools) -> Bools:
    """Less the largest of the capped casters, while there are too many caps."""
    capped = (wanted & (known.cap_count > 0)).nonzero()[0]
    capped = capped.take(known.cap_count.take(capped).argsort(kind="stable"))
    wanted[capped[known.cap_count.take(capped).cumsum() > _MOST_CAPS]] = False
    return wanted


class LightCache:
    def __init__(self, key: object) -> None:
        self.key = key
        """All of the light and of the settings that it holds for."""
        self.frames = 0
        self._silhouettes: StaticSilhouettes | None = None
        self._version = -1
        self._split: tuple[object, Split] = None, ([], np.zeros(0, int), np.zeros(0, int))

    def split(self, frame: Frame, known: Styles, selection: Selection, mobility: Mobility) -> Split:
        """Of the casters that matter: the static ones' pieces, and the rows and styles of the rest."""
        holds_for = known, mobility.version, selection.matters.tobytes(), selection.styles.tobytes()
        if holds_for != self._split[0]:
            static, found = self._static(frame, known, selection, mobility), []
            rows, styles = selection.that_matter(known)
            is_cached = styles & ~ZFAIL == static.styles.take(rows)
            for counting, alike in groups(styles.compress(is_cached) & ZFAIL, rows.compress(is_cached)):
                for kind, own in enumerate(static.parts):
                    if len(own.pieces):
                        found.append(FoundPieces(counting, kind, own.pieces, own.ranges(alike)))
            self._split = holds_for, (found, rows.take(left := (~is_cached).nonzero()[0]), styles.take(left))
        return self._split[1]

    def _static(self, frame: Frame, known: Styles, selection: Selection, mobility: Mobility) -> StaticSilhouettes:
        """Less those that have changed, and found again if more have come to rest."""
        cached = self._silhouettes
        if cached is None or self._version != mobility.version or len(cached.styles) != len(mobility.is_static):
            wanted = _worth_keeping(known, selection.in_range & known.cacheable & mobility.is_static.take(known.rows))
            rows, styles = known.rows[wanted], known.usual[wanted]
            if cached:
                cached.drop_changed(frame)
            if cached is None or (cached.styles.take(rows) != styles).any():
                cached = StaticSilhouettes(frame, selection.light.vector, rows, styles, cached)
            self._silhouettes, self._version = cached, mobility.version
        return cached
