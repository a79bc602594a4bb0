"""Keeps probes of the sky's light round each camera."""

import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from time import perf_counter

import numpy as np

from engine.core.errors import GnomonError, GnomonWarning
from engine.geometry.arrays import Floats, Ints, starts_of
from engine.gpu.layouts import Layout
from engine.gpu.objects import R32F, TABLE_WIDTH, Framebuffer, Image, Table
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import DepthPrepass, GBuffer, VisibleSet
from engine.render.surfaces import visible_surfaces
from engine.render.systems import RenderSystem
from engine.shadows.embree import require_embree
from engine.shadows.sky.blockers import Candidates
from engine.shadows.sky.cells import Cells
from engine.shadows.sky.clipmap import SIZE, SPACINGS, STEP, Block, Clipmap, Request, finest_spacing
from engine.shadows.sky.paths import traced_shares
from engine.shadows.sky.probes import PHASE
from engine.shadows.sky.records import SkyShadows

_LEVEL = Layout(
    "SkyLevel",
    origin="vec3",  # Its first probe, from the eye.
    inverse_spacing="float",
    counts="vec3",  # Of cells.
    first_texel="int",
    middle="vec3",  # Of the box where it is used.
    half_size="vec3",
)
_AT_EYE, _ON_SCREEN = Shader("sky/eye.frag"), Shader("sky/screen.frag")
_LOOK_EVERY = 6
"""Frames between looks at the world. What has not moved from one to the next is at rest."""
_REST = 6.0
"""While it only follows the camera, the thread rests this many times as long as it has worked."""
_TRACED_PATHS = 96
_threads = ThreadPoolExecutor(2, "gnomon-sky")


class SkyShadowSystem(RenderSystem):
    """Traces probes of the sky's light on a thread, and hands on the latest. A frame that waits gets the final ones."""

    reads, may_read, writes = (VisibleSet, DepthPrepass), (GBuffer,), (SkyShadows,)

    def process(self, frame: Frame) -> None:
        sky, view = frame.graphics.sky, frame.graphics.view
        is_wanted = view == "sky" or (not frame.shows_data and (sky.ambient or frame.graphics.fog))
        if not (sky.shadows and is_wanted and (shared := frame.shared_cache(_Shared)).has_embree):
            return
        # An overlay stands where the camera under it does.
        probes = shared.of_base = shared.of_base if frame.is_overlay and shared.of_base else frame.cache(_Probes)
        if not frame.is_overlay:
            probes.follow(frame)
        frame.put(probes.record(frame))


class _Shared:
    def __init__(self, frame: Frame) -> None:
        self.of_base: _Probes | None = None
        self.has_embree = True
        try:
            require_embree()
        except GnomonError as error:
            self.has_embree = False
            warnings.warn(f"the sky is left unshadowed: {error}", GnomonWarning, stacklevel=1)


class _Probes:
    def __init__(self, frame: Frame) -> None:
        objects = frame.device.objects
        self._table, self._at_eye = Table(objects), Framebuffer(objects, Image(objects, (1, 1), R32F))
        self._clipmap: Clipmap | None = None
        self._job: Future[float] | None = None
        self._resume_at, self._has_ground, self._has_had_blocks = 0.0, False, False
        self._looked_at: object = None
        self._last_look: tuple[Ints, Floats] = np.zeros(0, np.intp), np.zeros((0, 4, 4))
        self._eye: Floats = np.full(3, np.inf)
        self._blocks: list[Block] = []
        self._uploaded: dict[int, Cells] = {}
        self._show([])

    def follow(self, frame: Frame) -> None:
        if self._job and (frame.waits or self._job.done()):
            self._resume_at, self._job = self._job.result(), None
            self._take_result()
        has_changes = bool(self._clipmap and self._clipmap.has_changes)
        if self._job or not (frame.waits or has_changes or frame.number % _LOOK_EVERY == 0):
            return
        receivers = frame[VisibleSet].receiver_box
        spacing = finest_spacing(frame.view.lens.near, receivers)
        if not self._clipmap or self._clipmap.spacing != spacing:
            self._clipmap, self._looked_at = Clipmap(spacing), None
        clipmap, eye = self._clipmap, frame.view.eye
        request = Request(eye, receivers.item(0, 1), self._candidates(frame, clipmap))
        if frame.waits:
            frame.progress(0, "tracing the sky's shadows")
            clipmap.settle(request, _threads.map)
            self._take_result()
        elif request.candidates or has_changes or self._should_follow(clipmap, eye):
            self._eye, self._job = eye, _threads.submit(_advance, clipmap, request)

    def _should_follow(self, clipmap: Clipmap, eye: Floats) -> bool:
        has_walked = clipmap.blocks and np.abs(eye - self._eye).max() > clipmap.spacing
        return (clipmap.has_work or bool(has_walked)) and perf_counter() >= self._resume_at

    def _candidates(self, frame: Frame, clipmap: Clipmap) -> Candidates | None:
        """Those that are at rest, or in a frame that waits all. None if they are the same, or it is too soon."""
        if not frame.waits and frame.number % _LOOK_EVERY:
            return None
        drawables, (old_rows, old_matrices) = frame.drawables, self._last_look
        rows = Candidates.rows_of(drawables, clipmap.spacing)
        self._last_look = rows, (matrices := drawables.world_from_mesh.take(rows, axis=0))
        if not frame.waits and len(old_rows):
            before = old_matrices.take(old_rows.searchsorted(rows), axis=0, mode="clip")
            rests = (matrices == before).reshape(-1, 16).all(axis=1)
            rows, matrices = rows[rests], matrices[rests]
        shapes = drawables.keys.serials.take(drawables.shadow_key.take(rows)).tobytes()
        region = clipmap.blockers.is_partial and np.floor(frame.view.eye / (16 * clipmap.spacing)).tobytes()
        old, self._looked_at = self._looked_at, (rows.tobytes(), matrices.tobytes(), shapes, region)
        return None if old == self._looked_at else Candidates.of(drawables, rows)

    def _take_result(self) -> None:
        assert self._clipmap
        blocks, self._has_ground = self._clipmap.blocks, self._clipmap.blockers.has_ground
        if [*map(id, blocks)] != [*map(id, self._blocks)]:
            self._show(blocks)

    def _show(self, blocks: list[Block]) -> None:
        heights = np.array([-(-len(block.cells.texels) // TABLE_WIDTH) for block in blocks], int)
        old, rows = {} if self._table.reserve(int(heights.sum())) else self._uploaded, starts_of(heights).tolist()
        self._uploaded = {row: block.cells for row, block in zip(rows, blocks, strict=True)}
        for row, cells in self._uploaded.items():
            if old.get(row) is not cells:
                self._table.write(cells.texels, row)
        self._has_had_blocks |= bool(blocks)
        self._blocks, self._levels = blocks, _LEVEL.zeros(len(SPACINGS))
        levels = self._levels[: len(blocks)]
        spacings = np.array([block.spacing for block in blocks]).reshape(-1, 1)
        firsts, counts = (np.array([block.cells[field] for block in blocks]).reshape(-1, 3) for field in (0, 1))
        limits = np.array([block.limits for block in blocks]).reshape(-1, 2, 3).transpose(1, 0, 2)
        self._levels["counts"], levels["counts"], levels["inverse_spacing"] = 1, counts, 1 / spacings[:, 0]
        levels["first_texel"] = np.multiply(rows, TABLE_WIDTH)
        self._origins = (firsts + PHASE) * spacings
        # Where a block can move no further it is used to its edge, and at the bottom beyond that.
        reach = self._reach = np.where(limits[1] - limits[0] > SIZE, SIZE / 2 - STEP, SIZE) * spacings
        self._ends = self._origins + counts * spacings
        self._eye_limits = (limits[0] + PHASE) * spacings + reach, (limits[1] + PHASE) * spacings - reach
        self._sinking = np.where((firsts == limits[0]) & (np.arange(3) == 1), 3 * spacings, 0)

    def record(self, frame: Frame) -> SkyShadows:
        if not self._has_had_blocks:
            return SkyShadows(None, np.array([0, self._has_ground, 0, 0], np.float32).tobytes(), None)
        device, eye, levels = frame.device, frame.view.eye, self._levels[: len(self._blocks)]
        middle = np.minimum(np.maximum(eye, self._eye_limits[0]), self._eye_limits[1])
        low = np.maximum(self._origins, middle - self._reach) - self._sinking
        high = np.minimum(self._ends, middle + self._reach)
        levels["origin"], levels["middle"], levels["half_size"] = (
            self._origins - eye,
            (low + high) / 2 - eye,
            (high - low) / 2,
        )
        numbers = np.array([len(levels), self._has_ground, 0, 0], np.float32).tobytes() + self._levels.tobytes()
        device.use(_AT_EYE).set(sky_levels=numbers)
        device.bind("sky_table", self._table.image)
        device.draw_to(self._at_eye)
        device.fill(RenderState())
        device.bind("sky_at_eye", self._at_eye.color)
        on_screen = _read_for_screen(frame, numbers)
        return SkyShadows(self._table.image, numbers, self._at_eye.color, on_screen, self._traced(frame))

    def _traced(self, frame: Frame) -> Image | None:
        if not (frame.graphics.sky.traced and self._clipmap):
            return None
        if self._job:
            self._job.result()
        seen, (width, height) = visible_surfaces(frame), frame.size
        frame.progress(0, "tracing the sky's light at each pixel")
        roots = np.ones(width * height, np.float32)
        roots[seen.pixels] = np.sqrt(traced_shares(self._clipmap.blockers, seen.origins, seen.normals, _TRACED_PATHS))
        image = Image(frame.device.objects, frame.size, R32F)
        image.write(roots.reshape(height, width, 1))
        return image


def _read_for_screen(frame: Frame, levels: bytes) -> Image | None:
    device, prepass, samples = frame.device, frame[DepthPrepass], frame.targets.samples
    if not prepass.deferred:
        return None
    device.use(_ON_SCREEN, SAMPLES=samples * (samples > 1), SAMPLE_OFFSETS=prepass.sample_offsets).set(
        sky_levels=levels
    )
    device.bind("sample_gbuffer" if samples > 1 else "gbuffer", prepass.samples)
    device.draw_to(frame.targets.single.half_size)
    device.fill(RenderState())
    return frame.targets.single.half_size.color


def _advance(clipmap: Clipmap, request: Request) -> float:
    """Returns when the next such job may start."""
    started = perf_counter()
    clipmap.advance(request)
    return (now := perf_counter()) + _REST * (now - started)
