"""The depth pass, drawn only if something needs it."""

from engine.gpu.state import NO_CHANNELS, State
from engine.render.frame import Frame, Mask
from engine.render.model_draws import draw_depth
from engine.render.stage import DrawingSystem
from engine.render.targets import Layers
from engine.shadows.settings import TracedShadows

_SKY = (-1.0, 0.0, 0.0, 0.0)
_RECORDING = State(depth="LESS", depth_write=True)


class DepthSystem(DrawingSystem):
    """Reads `opaque` and `volumes`. Writes `has_depth`, and gives out the `soft_masks`.

    Hard volumes need the scene's own depths, sample by sample. Soft effects need one surface for each pixel.
    """

    def process(self, frame: Frame) -> None:
        scene, single, graphics = frame.targets.scene, frame.targets.single, frame.graphics
        soft: list[int | None] = [None] * (graphics.ambient_occlusion is not None or graphics.view == "ao")
        soft += [volumes.light.number for volumes in frame.volumes if volumes.settings.softening != "none"]
        soft += [i for i, *_ in frame.lights_in_view if isinstance(frame.lights.sources[i].shadows, TracedShadows)]
        frame.soft_masks = {user: Mask(*divmod(place, 4), -1) for place, user in enumerate(soft)}
        hard = [volumes for volumes in frame.volumes if volumes.settings.softening == "none"]

        if soft or graphics.view in ("stencil", "overdraw"):
            self._draw(frame, single, record=True)
        if hard and not frame.has_depth:
            has_proxies = any(draw.casters.proxied for volumes in hard for draw in volumes.draws)
            self._draw(frame, scene, record=has_proxies or scene.samples > 1)
        if soft:
            masks = single.masks("soft", -(-len(soft) // 4))
            self.device.bind("soft_masks", masks[0].colors[0])
            for layer in masks:
                self.device.draw_to(layer)
                self.device.clear((1, 1, 1, 1))

    def _draw(self, frame: Frame, layers: Layers, record: bool) -> None:
        self.device.draw_to(layers.surface if record else layers.depth_only)
        self.device.clear(_SKY if record else None, depth=True)
        state = _RECORDING if record else _RECORDING._replace(channels=NO_CHANNELS)
        for batch in frame.opaque:
            soft_cut = layers.samples > 1 and batch.look.alpha == "cutout"
            draw_depth(self.stage, batch, state._replace(alpha_to_coverage=True) if soft_cut else state, record)
        if record:
            self.device.bind("surface_buffer" if layers.samples == 1 else "sample_buffer", layers.surface.colors[0])
        frame.has_depth |= layers is frame.targets.scene
