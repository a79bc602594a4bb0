"""Sorts what is in view into batches."""

import numpy as np

from engine.geometry.arrays import Bools, Ints, is_constant, runs
from engine.geometry.lod import LEVEL_BITS
from engine.render.families import Families
from engine.render.frame import Frame
from engine.render.lod import choose_levels, lods_of
from engine.render.model_draws import MATRIX_ONLY, FullInstances, RowRecords, back_then_front
from engine.render.records import Batch, DrawLists, PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.world.extraction import POSED, TRANSPARENT

# A kind is a level of detail, these bits, and above them the number of a draw key.
_MIRRORED, _HAS_MIRRORED_JOINTS, _KIND_BITS = 1 << LEVEL_BITS, 2 << LEVEL_BITS, LEVEL_BITS + 2
_SORT_EVERY = 30
"""Frames, while the same models are in view and some of them move."""
_LONG_RUN = 1000
"""In a batch of more models, only those that have moved are written again."""


def _families(frame: Frame) -> Families:
    return Families(of_casters=False)


class _Kept:
    def __init__(self, frame: Frame) -> None:
        self.matrices, self.full = RowRecords(MATRIX_ONLY), FullInstances(frame)
        self.opaque: list[Batch] = []
        self.rows: Ints = np.zeros(0, np.intp)
        self.runs: list[tuple[int, slice]] = []
        """Each opaque batch's kind, and its place in `rows`."""
        self.order_key: object = None
        self.kinds, self.revision, self.material_revision, self.sorted_at = b"", -1, -1, 0
        self._with_lods: tuple[object, Bools | None] = None, None

    def with_lods(self, frame: Frame) -> Bools | None:
        """By draw key, if any has levels of detail."""
        keys, version = frame.drawables.keys, frame.meshes.studies.lod_version
        holds_for = frame.drawables.structure, version, frame.graphics.savings.detail_levels
        if version and holds_for != self._with_lods[0]:
            found = np.zeros(keys.table_size, bool)
            found[[number for number, key in keys.by_number.items() if lods_of(frame, key)]] = True
            self._with_lods = holds_for, found if found.any() else None
        return self._with_lods[1]


class BatchingSystem(RenderSystem):
    """Makes a batch of the models in view that share a draw key, or a family of keys that have few models each."""

    reads, may_read, writes = (VisibleSet,), (PosedVertices,), (DrawLists,)

    def process(self, frame: Frame) -> None:
        drawables, rows, kept, transparent = frame.drawables, frame[VisibleSet].rows, frame.cache(_Kept), list[Batch]()
        families = frame.shared_cache(_families).update(frame)
        if drawables.any_flags & TRANSPARENT:
            blended = drawables.flags[rows] & TRANSPARENT != 0
            depth = frame.view.forward @ drawables.bounds[rows[blended]].center
            furthest_first, rows = rows[blended][np.argsort(-depth, kind="stable")], rows[~blended]
            kinds = _kinds(frame, families, furthest_first)
            transparent = [_batch(frame, kept, families, kind, furthest_first[run]) for kind, run in runs(kinds)]
        _update_opaque(frame, kept, families, rows)
        lists = DrawLists(list(kept.opaque), transparent)
        if frame.waits:
            _add_empty_batches(frame, kept, families, lists)
        frame.put(lists)


def _update_opaque(frame: Frame, kept: _Kept, families: Families, rows: Ints) -> None:
    """Make again only the batches whose models have changed."""
    drawables, with_lods = frame.drawables, kept.with_lods(frame)
    detail = frame.meshes.studies.version, frame.graphics.savings.detail_levels
    order_key = rows.tobytes(), drawables.structure, drawables.flips, frame.origin.tobytes(), detail
    has_moved, is_new = drawables.revision != kept.revision, order_key != kept.order_key or frame.waits
    is_new = is_new or (has_moved and frame.number >= kept.sorted_at + _SORT_EVERY)
    if is_new or with_lods is not None:
        kinds = _kinds(frame, families, rows)
        if with_lods is not None:
            kinds += choose_levels(frame, rows, kinds >> _KIND_BITS, with_lods, frame.view.pixel_at, drawn=True)
        if is_new := is_new or kinds.tobytes() != kept.kinds:
            kept.rows, kept.runs = _nearest_first(frame, rows, kinds)
            kept.order_key, kept.kinds, kept.sorted_at = order_key, kinds.tobytes(), frame.number
    if is_new or drawables.material_revision != kept.material_revision:
        kept.opaque = [_batch(frame, kept, families, kind, kept.rows[run]) for kind, run in kept.runs]
    elif has_moved:
        moved = drawables.changed_at.take(kept.rows) > kept.revision
        flags = moved.tobytes()  # Quicker to search than an array.
        for place, (kind, run) in enumerate(kept.runs):
            if run.stop - run.start > _LONG_RUN and not kept.opaque[place].merged:
                some = moved[run].nonzero()[0]
                fresh = _batch(frame, kept, families, kind, kept.rows[run].take(some))
                kept.opaque[place].instances.put(some, fresh.instances)
            elif True in flags[run]:
                kept.opaque[place] = _batch(frame, kept, families, kind, kept.rows[run])
    kept.revision, kept.material_revision = drawables.revision, drawables.material_revision


def _nearest_first(frame: Frame, rows: Ints, kinds: Ints) -> tuple[Ints, list[tuple[int, slice]]]:
    """Rows by kind, with floors last so that hidden pixels are not shaded. The origin stands for the eye."""
    bounds = frame.drawables.bounds[rows]
    offsets = bounds.center - frame.origin[:, None]
    # A float's top 16 bits sort as it does, and numpy sorts those without comparing.
    distances = (np.sqrt(np.einsum("in,in->n", offsets, offsets)) + bounds.radius).astype("<f4").view("<i2")[1::2]
    order = distances.argsort(kind="stable")
    if not is_constant(kinds):
        order = order.take(kinds.take(order).argsort(kind="stable"))
    rows, distances = rows.take(order), distances.take(order)
    return rows, sorted(runs(kinds.take(order)), key=lambda pair: distances.item(pair[1].stop - 1))


def _kinds(frame: Frame, families: Families, rows: Ints) -> Ints:
    drawables = frame.drawables
    kinds: Ints = families.leader.take(drawables.draw_key.take(rows)) << _KIND_BITS
    kinds += _MIRRORED * drawables.mirrored.take(rows)
    if drawables.any_flags & POSED:
        kinds += _HAS_MIRRORED_JOINTS * drawables.has_mirrored_joints.take(rows)
    return kinds


def _batch(frame: Frame, kept: _Kept, families: Families, kind: int, rows: Ints) -> Batch:
    keys, number, merged = frame.drawables.keys, kind >> _KIND_BITS, None
    key, is_merged = keys[number], families.is_merged[number]
    # Forward shaders are slow to compile, so a model that changes colour must not need another.
    material = keys.shared_material[number] if key.fits_gbuffer and not is_merged else None
    if kind & _HAS_MIRRORED_JOINTS:  # Its triangles are wound both ways, so none can be culled.
        key = key._replace(double_sided=True)
    if key.deformed or not material:
        instances = kept.full.of(frame, rows, frame[PosedVertices].drawn_start if key.deformed else None)
    else:
        kept.matrices.refresh(frame)
        instances = kept.matrices.records.take(rows)
    if key.transparent and key.by_sides:
        instances = back_then_front(instances)
    if is_merged:
        merged = families.merge(frame.drawables.draw_key.take(rows), instances)
    level = kind % _MIRRORED
    mesh = lods_of(frame, key)[level - 1].drawn if level else key.mesh
    return Batch(key, mesh, bool(kind & _MIRRORED), instances, material, keys.memos[number], merged)


def _add_empty_batches(frame: Frame, kept: _Kept, families: Families, lists: DrawLists) -> None:
    """For all that is out of view, so that its meshes, textures and shaders are ready when it is first seen."""
    drawables, drawn = frame.drawables, {id(batch.memo) for batch in (*lists.opaque, *lists.transparent)}
    rows = drawables.in_layers(drawables.drawn_rows, frame.layers)
    for number in np.unique(families.leader.take(drawables.draw_key.take(rows))).tolist():
        is_drawn = id(drawables.keys.memos[number]) in drawn
        lods = lods_of(frame, drawables.keys[number])
        if is_drawn and not lods:  # With levels of detail, some are out of view even if one is drawn.
            continue
        for level in range(1 + len(lods)):
            batch = _batch(frame, kept, families, number << _KIND_BITS | level, rows[:0])
            (lists.transparent if batch.key.transparent else lists.opaque).append(batch)
