"""The depth pass, and what it records for the passes that work on the screen."""

from engine.components.techniques import TracedShadows
from engine.gpu.state import State
from engine.render.frame import Batch, Frame, Mask
from engine.render.model_draws import draw_depth, draw_surface
from engine.render.systems import DrawingSystem

_SKY_DEPTH, _SKY_WORD = -1.0, 0xBF800000  # The same number.
_RECORDING = State(depth="LESS", depth_write=True)
_HEAVY_TRIANGLES = 30_000


def _is_heavy(batch: Batch) -> bool:
    return len(batch.instances) * len(batch.look.mesh.triangles) > _HEAVY_TRIANGLES


class DepthSystem(DrawingSystem):
    """Reads `opaque` and `volumes`. Writes `deferred` and `has_depth`, and gives out the `soft_masks`.

    Hard volumes need the scene's own depths, sample by sample, and soft effects need one surface for each pixel.
    Without anti-aliasing those are one pass, which records plain materials too, so that they are not drawn again.
    """

    def process(self, frame: Frame) -> None:
        graphics = frame.graphics
        soft: list[int | None] = [None] * (graphics.ambient_occlusion is not None or graphics.view == "ao")
        soft += [volumes.light.number for volumes in frame.volumes if volumes.settings.softening != "none"]
        soft += [i for i, *_ in frame.lights_in_view if isinstance(frame.lights.sources[i].shadows, TracedShadows)]
        frame.soft_masks = {user: Mask(*divmod(place, 4), -1) for place, user in enumerate(soft)}
        has_hard = any(volumes.settings.softening == "none" for volumes in frame.volumes)
        reads_surfaces = bool(soft) or graphics.view in ("stencil", "overdraw")

        if frame.targets.samples == 1:
            frame.deferred = [batch for batch in frame.opaque if batch.look.is_plain]
            frame.opaque = [batch for batch in frame.opaque if not batch.look.is_plain]
            frame.has_depth = has_hard or reads_surfaces
        if frame.deferred or frame.has_depth or reads_surfaces:
            self._record_pixels(frame, with_forward=frame.has_depth or reads_surfaces, with_sky=reads_surfaces)
        if has_hard and frame.targets.samples > 1:
            self._record_samples(frame)
        if soft:
            masks = frame.targets.single.masks("soft", -(-len(soft) // 4))
            self.device.bind("soft_masks", masks[0].colors[0])
            for layer in masks:
                self.device.draw_to(layer)
                self.device.clear((1, 1, 1, 1))

    def _record_pixels(self, frame: Frame, with_forward: bool, with_sky: bool) -> None:
        target = frame.targets.single.surface
        self.device.draw_to(target)
        self.device.clear(depth=True)
        if with_sky or frame.has_proxies:
            self.device.clear_words((_SKY_WORD, 0, 0, 0))
        for batch in frame.opaque if with_forward else ():
            draw_surface(self.stage, batch, _RECORDING, deferred=False)
        # Light batches hold the floors and walls, which hide most. Each heavy one is filled in while the next is sent.
        follows_heavy = False
        for batch in sorted(frame.deferred, key=_is_heavy):
            if follows_heavy:
                self.device.flush()
            draw_surface(self.stage, batch, _RECORDING, deferred=True)
            follows_heavy = _is_heavy(batch)
        self.device.bind("surface_buffer", target.colors[0])

    def _record_samples(self, frame: Frame) -> None:
        target = frame.targets.scene.surface
        self.device.draw_to(target)
        self.device.clear((_SKY_DEPTH, 0, 0, 0), depth=True)
        for batch in frame.opaque:
            state = _RECORDING._replace(alpha_to_coverage=batch.look.alpha == "cutout")
            draw_depth(self.stage, batch, state, record=True)
        self.device.bind("sample_buffer", target.colors[0])
        frame.has_depth = True
