"""Draws a world: the one place that lists the drawing systems, in order."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from engine.components.graphics import Graphics
from engine.geometry.arrays import Floats, Pixels
from engine.gpu.api import gl
from engine.gpu.context import Context
from engine.gpu.objects import Framebuffer
from engine.render.frame import Frame
from engine.render.systems import DrawingSystem, Stage
from engine.render.targets import Targets
from engine.render.views import find_viewpoint
from engine.systems.render.batching import BatchingSystem
from engine.systems.render.culling import CullingSystem
from engine.systems.render.debug_views import InspectionSystem
from engine.systems.render.opaque import ShadingSystem
from engine.systems.render.penumbra import PenumbraSystem
from engine.systems.render.post_process import FinishSystem
from engine.systems.render.prepass import DepthSystem
from engine.systems.render.skinning import PoseSystem
from engine.systems.render.ssao import AmbientOcclusionSystem
from engine.systems.render.traced_shadow import TracedShadowSystem
from engine.systems.render.transparency import TransparencySystem
from engine.systems.shadow_map import ShadowMapSystem
from engine.systems.silhouette import SilhouetteSystem
from engine.systems.stencil_pass import StencilPassSystem
from engine.systems.volume_extrusion import VolumeExtrusionSystem
from engine.world.world import World

SYSTEMS: tuple[type[DrawingSystem], ...] = (
    CullingSystem,
    PoseSystem,
    BatchingSystem,
    SilhouetteSystem,
    VolumeExtrusionSystem,
    ShadowMapSystem,
    DepthSystem,
    StencilPassSystem,
    PenumbraSystem,
    TracedShadowSystem,
    AmbientOcclusionSystem,
    ShadingSystem,
    TransparencySystem,
    InspectionSystem,
    FinishSystem,
)


@dataclass
class Stats:
    """What the last frame cost."""

    systems: dict[str, float] = field(default_factory=dict)
    """Milliseconds of the host's time, by system. The GPU works on after they return."""
    draws: int = 0
    casters: int = 0
    """Counted once for each volume light and each map view that they were drawn for."""
    gl_calls: int = 0


class Renderer:
    def __init__(self, world: World, context: Context) -> None:
        self.world, self.context = world, context
        self.stats = Stats()
        self.time = 0.0
        """The seconds that materials' shaders see."""
        self.progress: Callable[[float, str], None] = lambda share, doing: None
        """Told how far ray tracing has got, which can take many seconds."""
        # Freeing one large block teaches glibc to keep as much, rather than hand back and refault each frame's arrays.
        np.empty(24 << 20, np.uint8)
        context.make_current()
        self.stage = Stage()
        self._systems = [system(self.stage) for system in SYSTEMS]
        self._targets: Targets | None = None
        self._output: Framebuffer

    def draw(
        self,
        graphics: Graphics,
        camera: int | None,
        size: tuple[int, int] | None,
        particles: Floats | None = None,
        overlay: Callable[[int, int], None] | None = None,
    ) -> None:
        """Draw at `size`, or else at the window's. `overlay` then draws over it, in OpenGL's default state."""
        device, calls, started = self.stage.device, gl.calls, time.perf_counter()
        self.world.sync()
        self.context.make_current()
        device.begin_frame()
        size = (size[0], size[1]) if size else self.context.framebuffer_size
        targets = self._fit_targets(graphics, size)
        view = find_viewpoint(self.world, camera, targets.size)
        frame = Frame(self.world, graphics, view, targets, size, self.time, particles, self.progress)
        times = {"World": 1000 * ((now := time.perf_counter()) - started)}
        for system in self._systems:
            system.process(frame)
            times[type(system).__name__] = 1000 * (-now + (now := time.perf_counter()))
        self._output = frame.output
        self.stats = Stats(times, device.draws, frame.casters_drawn, gl.calls - calls)
        if overlay:
            device.hand_over(frame.output)
            overlay(*size)
            device.forget_state()

    def _fit_targets(self, graphics: Graphics, size: tuple[int, int]) -> Targets:
        device = self.stage.device
        width, height = (max(round(side * graphics.resolution), 1) for side in size)
        samples = device.samples_for(graphics.samples)
        if self._targets is None or (self._targets.size, self._targets.samples) != ((width, height), samples):
            self._targets = Targets(device.names, (width, height), samples)
        return self._targets

    def present(self) -> None:
        """Show the last frame, if there is a window to show it in."""
        if self.context.visible:
            self.stage.device.copy_to_window(self._output)
            self.context.window.flip()

    def finish(self) -> None:
        """Wait until the GPU has drawn all that it was asked to."""
        gl.glFinish()

    def pixels(self) -> Pixels:
        """The last frame as height x width x 3 bytes, top row first."""
        self.context.make_current()
        return np.ascontiguousarray(self._output.read()[::-1, :, :3])

    def close(self) -> None:
        self.context.make_current()
        self.stage.device.names.delete_all()
        self.context.close()
