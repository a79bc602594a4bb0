"""Keeps a clipmap up with the eye and the world, on a thread."""

from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from time import perf_counter

import numpy as np

from engine.geometry.arrays import Floats, Ints
from engine.render.frame import Frame
from engine.shadows.sky.blockers import Blockers, Candidates
from engine.shadows.sky.clipmap import Block, Clipmap, Request, finest_spacing

_LOOK_EVERY = 6
"""Frames between looks at the world. What has not moved from one to the next is at rest."""
_PAUSE, _PERIOD = 3.0, 10.0
"""While it only follows the camera, the thread pauses so many times as long as it works, so that frames hardly feel it.
From the start of one such job to the next is so many times its work."""
_threads = ThreadPoolExecutor(2, "gnomon-sky")


class Follower:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        """The latest that are finished."""
        self.has_ground = False
        self._clipmap: Clipmap | None = None
        self._job: Future[float] | None = None
        self._resume_at, self._hurry = 0.0, Event()
        self._hurry.set()
        self._unsent: Candidates | None = None
        self._looked_at: object = None
        self._calm_at: int | None = None
        """The world's revision, if all was at rest when it was last looked at."""
        self._last_look: tuple[Ints, Floats] = np.zeros(0, np.intp), np.zeros((0, 4, 4))
        self._eye: Floats = np.full(3, np.inf)

    def blockers(self) -> Blockers:
        """Once the thread has done with them."""
        assert self._clipmap
        if self._job:
            self._hurry.set()
            self._job.result()
        return self._clipmap.blockers

    def follow(self, frame: Frame, receivers: Floats) -> None:
        if self._job and (frame.waits or self._job.done()):
            self._hurry.set()
            self._resume_at, self._job = self._job.result(), None
            self._take_result()
        has_changes = bool(self._clipmap and self._clipmap.has_changes)
        if not (frame.waits or has_changes or self._unsent or frame.number % _LOOK_EVERY == 0):
            return
        if self._job and self._clipmap:
            self._unsent = self._candidates(frame, self._clipmap) or self._unsent
            if self._unsent:
                self._hurry.set()
            return
        spacing = finest_spacing(receivers, frame.view.lens.near, frame.view.lens.far)
        if not self._clipmap or self._clipmap.spacing != spacing:
            self._clipmap, self._looked_at, self._calm_at = Clipmap(spacing), None, None
        clipmap, eye = self._clipmap, frame.view.eye
        request = Request(eye, receivers.item(0, 1), self._candidates(frame, clipmap) or self._unsent)
        self._unsent = None
        if frame.waits:
            frame.progress(0, "tracing the sky's shadows")
            clipmap.settle(request, _threads.map)
            self._eye = eye
            self._take_result()
        elif request.candidates or has_changes or self._should_follow(clipmap, eye):
            if not (request.candidates or has_changes):
                self._hurry.clear()
            self._eye, self._job = eye, _threads.submit(_advance, clipmap, request, self._hurry)

    def _should_follow(self, clipmap: Clipmap, eye: Floats) -> bool:
        has_walked = clipmap.blocks and np.abs(eye - self._eye).max() > clipmap.spacing
        return (clipmap.has_work or bool(has_walked)) and perf_counter() >= self._resume_at

    def _candidates(self, frame: Frame, clipmap: Clipmap) -> Candidates | None:
        """Those that are at rest, or in a frame that waits all. None if they are the same, or it is too soon."""
        drawables, (old_rows, old_matrices) = frame.drawables, self._last_look
        is_calm = self._calm_at == drawables.revision and not clipmap.blockers.is_partial
        if is_calm or (not frame.waits and frame.number % _LOOK_EVERY):
            return None
        rows = Candidates.rows_of(drawables, clipmap.spacing)
        self._last_look = rows, (matrices := drawables.world_from_mesh.take(rows, axis=0))
        if not frame.waits and len(old_rows):
            before = old_matrices.take(old_rows.searchsorted(rows), axis=0, mode="clip")
            rests = (matrices == before).reshape(-1, 16).all(axis=1)
            rows, matrices = rows[rests], matrices[rests]
        self._calm_at = drawables.revision if len(rows) == len(self._last_look[0]) else None
        shapes = drawables.keys.serials.take(drawables.shadow_key.take(rows)).tobytes()
        region = clipmap.blockers.is_partial and np.floor(frame.view.eye / (16 * clipmap.spacing)).tobytes()
        old, self._looked_at = self._looked_at, (rows.tobytes(), matrices.tobytes(), shapes, region)
        return None if old == self._looked_at else Candidates.of(drawables, rows)

    def _take_result(self) -> None:
        assert self._clipmap
        self.has_ground = self._clipmap.blockers.has_ground
        if [*map(id, self._clipmap.blocks)] != [*map(id, self.blocks)]:
            self.blocks = self._clipmap.blocks


def _advance(clipmap: Clipmap, request: Request, hurry: Event) -> float:
    """Returns when the next such job may start."""
    started = resumed = perf_counter()
    worked = 0.0

    def pause() -> None:
        nonlocal resumed, worked
        worked += (spell := perf_counter() - resumed)
        hurry.wait(_PAUSE * spell)
        resumed = perf_counter()

    clipmap.advance(request, pause)
    return started + _PERIOD * (worked + perf_counter() - resumed)
