"""Sorts what is in view into instanced draws."""

import numpy as np

from engine.geometry.arrays import Ints, is_constant, runs
from engine.render.frame import Frame
from engine.render.model_draws import MATRIX_ONLY, RowRecords, back_then_front, full_instances
from engine.render.records import Batch, DrawLists, PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.world.extraction import POSED, TRANSPARENT


def _matrices(frame: Frame) -> RowRecords:
    return RowRecords(MATRIX_ONLY)


class BatchingSystem(RenderSystem):
    """Makes a batch of the models in view that share a draw key."""

    reads, may_read, writes = (VisibleSet,), (PosedVertices,), (DrawLists,)

    def process(self, frame: Frame) -> None:
        frame.cache(_matrices).refresh(frame)
        drawables, rows, lists = frame.drawables, frame[VisibleSet].rows, DrawLists([], [])
        if drawables.any_flags & TRANSPARENT:
            blended = drawables.flags[rows] & TRANSPARENT != 0
            depth = frame.view.forward @ drawables.bounds[rows[blended]].center
            furthest_first = rows[blended][np.argsort(-depth, kind="stable")]
            lists.transparent.extend(
                batch for _, batch in _batches(frame, furthest_first, _kinds(frame, furthest_first))
            )
            rows = rows[~blended]
        if len(rows):
            # Nearest first and floors last, so that hidden pixels are not shaded. A float's top 16 bits sort
            # as it does, and numpy sorts those without comparing.
            depth = frame.view.sphere_depths(drawables.bounds, 1).take(rows).astype("<f4").view("<i2")[1::2]
            kinds, order = _kinds(frame, rows), depth.argsort(kind="stable")
            if not is_constant(kinds):
                order = order.take(kinds.take(order).argsort(kind="stable"))
            batches = _batches(frame, rows.take(order), kinds.take(order))
            batches.sort(key=lambda pair: depth.item(order.item(pair[0])))
            lists.opaque.extend(batch for _, batch in batches)
        frame.put(lists)


def _kinds(frame: Frame, rows: Ints) -> Ints:
    """Each row's draw key, and in the two lowest bits whether some joints are mirrored, and whether it is."""
    drawables = frame.drawables
    kinds: Ints = drawables.draw_key.take(rows) * 4 + drawables.mirrored.take(rows)
    if drawables.any_flags & POSED:
        kinds += 2 * drawables.has_mirrored_joints.take(rows)
    return kinds


def _batches(frame: Frame, rows: Ints, kinds: Ints) -> list[tuple[int, Batch]]:
    """A batch for each run of equal `kinds`, with the index at which that run ends."""
    matrices, keys, posed, batches = (
        frame.cache(_matrices).records.take(rows),
        frame.drawables.keys,
        frame.get(PosedVertices),
        [],
    )
    for kind, run in runs(kinds):
        key, material, instances = keys[kind // 4], keys.shared_material[kind // 4], matrices[run]
        if kind & 2:  # Its triangles are wound both ways, so none can be culled.
            key = key._replace(double_sided=True)
        if key.deformed or key.proxied or key.by_sides or not material:
            instances = full_instances(frame, rows[run], instances["world_from_mesh"], posed and posed.drawn_start)
        if key.by_sides:
            instances = back_then_front(instances)
        batches.append((run.stop - 1, Batch(key, kind % 2 == 1, instances, material)))
    return batches
