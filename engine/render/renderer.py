"""Draws a world: the one place that lists the engine's render systems, in order."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from engine.components.camera import Camera
from engine.components.graphics import Graphics
from engine.core.errors import UsageError, shown
from engine.geometry.arrays import Pixels
from engine.gpu.api import gl
from engine.gpu.borrowing import borrowed
from engine.gpu.device import Device
from engine.gpu.driver import driver_of, make_current
from engine.gpu.objects import SRGBA8, Framebuffer, Image
from engine.render.frame import Caches, Frame, Stats
from engine.render.meshes import Meshes
from engine.render.records import FinalColor
from engine.render.studies import may_use_lods
from engine.render.systems import RenderSystem, RenderSystems
from engine.render.targets import Targets
from engine.render.textures import Textures
from engine.render.views import CameraStack, RenderSettings, camera_stacks, viewpoint_of
from engine.systems.render.batching import BatchingSystem
from engine.systems.render.culling import CullingSystem
from engine.systems.render.debug_views import DebugViewSystem
from engine.systems.render.opaque import OpaqueSystem
from engine.systems.render.penumbra import PenumbraSystem
from engine.systems.render.post_process import PostProcessSystem
from engine.systems.render.prepass import PrepassSystem
from engine.systems.render.resolve import ResolveSystem
from engine.systems.render.shafts import NearShaftSystem, ShaftSystem
from engine.systems.render.skinning import SkinningSystem
from engine.systems.render.sky_shadow import SkyShadowSystem
from engine.systems.render.ssao import SSAOSystem
from engine.systems.render.traced_shadow import TracedShadowSystem
from engine.systems.render.transparency import TransparencySystem
from engine.systems.shadow_map import ShadowMapSystem
from engine.systems.silhouette import SilhouetteSystem
from engine.systems.stencil_pass import StencilPassSystem
from engine.systems.volume_extrusion import VolumeExtrusionSystem
from engine.world.world import World

_SYSTEMS: tuple[type[RenderSystem], ...] = (
    CullingSystem,
    SkinningSystem,
    BatchingSystem,
    SilhouetteSystem,
    VolumeExtrusionSystem,
    ShadowMapSystem,
    PrepassSystem,
    StencilPassSystem,
    PenumbraSystem,
    TracedShadowSystem,
    SSAOSystem,
    SkyShadowSystem,
    OpaqueSystem,
    ShaftSystem,
    TransparencySystem,
    NearShaftSystem,
    DebugViewSystem,
    ResolveSystem,
    PostProcessSystem,
)
_IDLE_FRAMES = 120
"""How long a camera's caches outlast its last picture, so that one that draws now and then finds them again."""
_MIDDLING_HEIGHT = 720


@dataclass
class _Kept:
    """What lasts between frames, for a camera or for a whole world."""

    caches: Caches = field(default_factory=dict)
    targets: Targets | None = None
    last_frame: int = 0
    scene_number: int = -1


class Renderer:
    """Draws the current esper world in a pyglet window, with all that is in it already. `App.renderer` is one too.

    Args:
        window: any pyglet window with OpenGL 3.3. It needs no depth or stencil bits.
    """

    def __init__(self, window: Any) -> None:
        if getattr(window, "context", None) is None:
            raise UsageError(f"a Renderer needs an open pyglet window, not {shown(window)}")
        self.window = window
        self.driver = driver_of(window)
        """Its `vendor`, `renderer` and `version`, and whether it `is_software`."""
        self.systems = RenderSystems(system() for system in _SYSTEMS)
        """The passes, in order."""
        self.stats = Stats()
        """The last frame's `draws`, `casters` and `gl_calls`, and the milliseconds of its `systems`."""
        self.time: float | None = None
        """The seconds that shaders see; None for those since the renderer was made. An `App` sets it."""
        self.progress: Callable[[float, str], None] = lambda share, doing: None
        """Told how far slow work has got: ray tracing, and whatever a frame waits for."""
        self._settings = RenderSettings()
        self._started, self._now, self._frames = perf_counter(), 0.0, 0
        self._kept: dict[tuple[World, object], _Kept] = {}
        self._targets: WeakValueDictionary[object, Targets] = WeakValueDictionary()
        self._cached_for: tuple[RenderSystem, ...] = ()
        self._prepared_for: object = None
        self._waits = False
        self._canvas: Framebuffer | None = None
        self._output: Framebuffer | None = None
        with borrowed():
            self._device = Device(self.driver)
        self._meshes, self._textures = Meshes(self._device), Textures(self._device)

    @property
    def graphics(self) -> Graphics:
        """Settings for the whole picture."""
        return self._settings.graphics

    @graphics.setter
    def graphics(self, graphics: Graphics) -> None:
        self._settings.graphics = graphics

    @property
    def camera(self) -> int | None:
        """The camera entity that fills the window; None for the oldest active one."""
        return self._settings.camera

    @camera.setter
    def camera(self, entity: int | None) -> None:
        self._settings.camera = entity

    def draw(self, *, wait: bool = False) -> None:
        """Draw the world as it stands over the whole window, and leave OpenGL's state as it was. It does not flip.

        Args:
            wait: finish the work that is otherwise spread over frames, and prepare all that is out of view. The first
                frame does so anyway.
        """
        self._make_current()
        with borrowed():
            self._device.forget_state()
            try:
                self.render(*self._subject(), wait)
                self.present()
            finally:
                self._device.forget_state()

    def pixels(self) -> Pixels:
        """The last frame as height x width x 3 bytes of sRGB, top row first."""
        if self._output is None:
            raise UsageError("there are no pixels until a frame has been drawn")
        self._make_current()
        with borrowed():
            return np.ascontiguousarray(self._output.read()[::-1, :, :3])

    def finish(self) -> None:
        """Wait until the GPU has drawn all that it was asked to."""
        self._make_current()
        gl.glFinish()

    def close(self) -> None:
        """Free the GPU's memory. The window and the world stay."""
        if self.window.context and self._device.objects.live:
            self._make_current()
            self._device.objects.delete_all()
        self._kept.clear()
        self._meshes.studies.close()

    # The rest is for `App`, which owns its context and draws its interface between the two halves of `draw`.

    def _subject(self) -> tuple[World, tuple[int, int]]:
        return World.current(), self.window_size

    def serve(self, settings: RenderSettings, subject: Callable[[], tuple[World, tuple[int, int]]]) -> None:
        """Share an app's settings, and draw its world at its size whichever world is current."""
        self._settings, self._subject = settings, subject  # type: ignore[method-assign]
        self._make_current()
        self._device.forget_state()

    @property
    def window_size(self) -> tuple[int, int]:
        """In real pixels, which a dense screen has more of than the window's size says."""
        width, height = self.window.get_framebuffer_size()
        return max(int(width), 1), max(int(height), 1)

    def render(
        self,
        world: World,
        size: tuple[int, int],
        wait: bool = False,
        after_camera: Callable[[Frame], None] | None = None,
    ) -> None:
        """`after_camera` is called as each camera ends, while the depth buffer is still its own."""
        calls, started, stats = gl.calls, perf_counter(), Stats()
        world.sync()
        self._now = perf_counter() - self._started if self.time is None else self.time
        world.drawables.set_time(self._now)
        self._make_current()
        self._begin_frame()
        kept = self._keep(world, None)
        self._waits, kept.scene_number = wait or kept.scene_number != world.scene_number, world.scene_number
        self._prepare_assets(world)
        stacks = camera_stacks(world, self._settings.camera, size)
        stats.systems["Extraction"] = 1000 * (perf_counter() - started)
        in_window = [stack for stack in stacks if not stack.target]
        fills_window = len(in_window) == 1 and in_window[0].size == size
        self._output = None if fills_window else self._blank_canvas(size)
        for stack in stacks:
            is_main = bool(in_window) and stack is in_window[0]
            picture = self._draw_stack(world, stack, size, stats, is_main, after_camera)
            if stack.target:
                self._textures.draw_into(stack.target, picture.color, stack.rect)
            elif self._output:
                self._device.stretch(picture.color, self._output, stack.rect)
            else:
                self._output = picture
        stats.draws, stats.gl_calls, self.stats = self._device.draws, gl.calls - calls, stats

    def draw_over(self, draw: Callable[[Device, Textures], None]) -> None:
        """Let `draw` draw on the last frame, as a system would."""
        assert self._output is not None
        self._device.draw_to(self._output)
        try:
            draw(self._device, self._textures)
        finally:
            self._device.end_system()

    def present(self) -> None:
        assert self._output is not None
        self._device.stretch(self._output.color, None, (0, 0, *self._output.size))

    def _make_current(self) -> None:
        if not (self.window.context and self._device.objects.live):
            raise UsageError("this Renderer, or its window, has been closed: make a new one")
        make_current(self.window)

    def _begin_frame(self) -> None:
        self._frames += 1
        for key in [key for key, kept in self._kept.items() if self._frames - kept.last_frame > _IDLE_FRAMES]:
            del self._kept[key]
        if self._cached_for is not self.systems._systems:
            for system in self._cached_for:  # Held until now, so that no new system can have been given its id.
                for kept in self._kept.values() if system not in self.systems else ():
                    kept.caches.pop(id(system), None)
            self._cached_for = self.systems._systems
        self._device.begin_frame()

    def _prepare_assets(self, world: World) -> None:
        drawables, meshes = world.drawables, self._meshes
        casts = any(light.shadows for light in world.lights.sources)
        wants_lods = self.graphics.savings.detail_levels
        if (structure := (world, drawables.structure, casts, wants_lods)) != self._prepared_for:
            keys, self._prepared_for = drawables.keys.by_number, structure
            self._textures.prepare(keys.values())
            shadow_keys = map(keys.__getitem__, np.unique(drawables.shadow_key[drawables.caster_rows]).tolist())
            proxied = (key for key in keys.values() if key.proxied and not key.is_proxy)
            dense = filter(may_use_lods, keys.values())
            meshes.studies.follow([*dense, *shadow_keys, *proxied] if casts else dense, self._frames, wants_lods)
        for mesh in meshes.studies.advance(self._frames, self._waits, self.progress):
            meshes.forget(mesh)

    def _keep(self, world: World, owner: object) -> _Kept:
        kept = self._kept.get((world, owner)) or self._kept.setdefault((world, owner), _Kept())
        kept.last_frame = self._frames
        return kept

    def _blank_canvas(self, size: tuple[int, int]) -> Framebuffer:
        device = self._device
        if self._canvas is None or self._canvas.size != size:
            self._canvas = Framebuffer(device.objects, Image(device.objects, size, SRGBA8, normalized=True))
        device.draw_to(self._canvas)
        device.clear((0, 0, 0, 1))
        return self._canvas

    def _draw_stack(
        self,
        world: World,
        stack: CameraStack,
        window: tuple[int, int],
        stats: Stats,
        is_main: bool,
        after_camera: Callable[[Frame], None] | None,
    ) -> Framebuffer:
        graphics, device, base = self.graphics, self._device, stack.cameras[0]
        width, height = (max(round(side * (1 if stack.target else graphics.resolution)), 1) for side in stack.size)
        shape = (width, height), device.samples_for(graphics.samples)
        targets = self._targets.get(shape) or self._targets.setdefault(shape, Targets(device.objects, *shape))
        for camera in stack.cameras:
            # The main view keeps its caches when the game cuts to another camera.
            kept = self._keep(world, "main" if is_main and camera == base else camera)
            kept.targets = targets
            frame = Frame(
                device=device,
                meshes=self._meshes,
                textures=self._textures,
                graphics=graphics,
                camera=camera,
                base_camera=base,
                size=targets.size,
                time=self._now,
                world=world,
                view=viewpoint_of(world, camera, targets.size),
                layers=world.layers.mask(world.get(camera, Camera).layers),
                is_topmost=camera == stack.cameras[-1],
                output_size=stack.size,
                shadow_detail=graphics.shadow_detail
                * min(max(stack.size[1] / min(window[1], _MIDDLING_HEIGHT), 0.25), 1),
                targets=targets,
                stats=stats,
                progress=self.progress,
                number=self._frames,
                waits=self._waits,
                wanted=self.systems._wanted,
                camera_caches=kept.caches,
                world_caches=self._keep(world, None).caches,
            )
            self._run_systems(frame)
            if after_camera:
                after_camera(frame)
        if not (final := frame.result(FinalColor)):
            raise UsageError(f"no system put a FinalColor in the frame, so there is nothing to show: {self.systems!r}")
        return final.target

    def _run_systems(self, frame: Frame) -> None:
        times, now = frame.stats.systems, perf_counter()
        for system in self._cached_for:
            if frame.hand_to(system):
                try:
                    system.process(frame)
                finally:
                    self._device.end_system()
                name, started, now = type(system).__name__, now, perf_counter()
                times[name] = times.get(name, 0.0) + 1000 * (now - started)
