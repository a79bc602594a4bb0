"""Sorts what is in view into instanced draws, and gives the GPU what is the same for the whole frame."""

import numpy as np

from engine.geometry.arrays import Ints, is_constant, runs
from engine.gpu.api import float_bytes
from engine.render.frame import Batch, Frame
from engine.render.model_draws import back_then_front, full_instances
from engine.render.row_table import RowTable
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.maps.projections import power_of_two_above
from engine.world.extraction import TRANSPARENT


class BatchingSystem(DrawingSystem):
    """Reads `visible_rows` and `posed`. Writes `origin`, `opaque`, `transparent` and the block of `common/frame.glsl`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._matrices = RowTable(12)

    def process(self, frame: Frame) -> None:
        # The origin follows the eye in steps, so that still rows are seldom converted again.
        step = power_of_two_above(64 * max(frame.view.lens.near, frame.view.lens.near_radius / 8))
        frame.origin = np.rint(frame.view.eye / step) * step
        self.device.set_block("Frame", _frame_block(frame))
        self._matrices.refresh(frame)

        drawables, rows = frame.drawables, frame.visible_rows
        if drawables.any_flags & TRANSPARENT:
            blended = drawables.flags[rows] & TRANSPARENT != 0
            depth = frame.view.forward @ drawables.bounds[rows[blended]].center
            furthest_first = rows[blended][np.argsort(-depth, kind="stable")]
            batches = self._batches(frame, furthest_first, self._keys(frame, furthest_first))
            frame.transparent = [batch for _, batch in batches]
            rows = rows[~blended]
        if len(rows):
            # Nearest first and floors last, so that hidden pixels are not shaded. A float's top 16 bits sort
            # as it does, and numpy sorts those without comparing.
            depth = frame.view.sphere_depths(drawables.bounds, 1).take(rows).astype("<f4").view("<i2")[1::2]
            keys, order = self._keys(frame, rows), depth.argsort(kind="stable")
            if not is_constant(keys):
                order = order.take(keys.take(order).argsort(kind="stable"))
            batches = self._batches(frame, rows.take(order), keys.take(order))
            batches.sort(key=lambda pair: depth.item(order.item(pair[0])))
            frame.opaque = [batch for _, batch in batches]

    def _keys(self, frame: Frame, rows: Ints) -> Ints:
        keys: Ints = frame.drawables.look.take(rows) * 2 + frame.drawables.mirrored.take(rows)
        return keys

    def _batches(self, frame: Frame, rows: Ints, keys: Ints) -> list[tuple[int, Batch]]:
        """A batch for each run of rows that look alike, with the place of its last."""
        matrices, batches = self._matrices.numbers.take(rows, axis=0), []
        for key, run in runs(keys):
            look, material = frame.drawables.looks[key // 2], frame.drawables.looks.shared_material[key // 2]
            instances = matrices[run]
            if look.posed or look.proxied or look.by_sides or not material:
                instances = full_instances(frame, rows[run], instances, frame.posed and frame.posed.seen_start)
            if look.by_sides:
                instances = back_then_front(instances)
            batches.append((run.stop - 1, Batch(look, key % 2 == 1, instances, material)))
        return batches


def _frame_block(frame: Frame) -> bytes:
    view, graphics, (width, height) = frame.view, frame.graphics, frame.targets.size
    lens, sky, fog = view.lens, graphics.sky, graphics.fog
    ((rx, ry, rz), (ux, uy, uz), (bx, by, bz)), (across, up) = view.axes.tolist(), lens.half_size.tolist()
    casters_low, casters_high = (frame.extents.caster_box - view.eye).tolist()
    numbers = (
        *view.clip_from(frame.origin).ravel().tolist(),
        *(*(view.eye - frame.origin).tolist(), lens.near + lens.near_radius),
        *(-bx, -by, -bz, lens.perspective),
        *(rx * across, ry * across, rz * across, 0),
        *(ux * up, uy * up, uz * up, 2 * up / height),
        *(width, height, 1 / width, 1 / height),
        *(*view.eye.tolist(), frame.time),
        *(*((fog and fog.color) or sky.horizon), 0),
        *(*casters_low, 0, *casters_high, 0),
    )
    return float_bytes(numbers)
