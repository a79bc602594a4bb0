"""The views that show how shadows are made, drawn over the picture."""

from engine.geometry.arrays import groups
from engine.gpu.state import ADD, OVER, State
from engine.render.frame import Frame, LightVolumes
from engine.render.model_draws import full_instances
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.volumes.draws import VolumeDrawer
from engine.world.extraction import PROXIED

_INK = State(blend=OVER, srgb=True)
_FULL_COUNTS = {"stencil": 5, "overdraw": 24}
"""The count that each view shows in red."""


class InspectionSystem(DrawingSystem):
    """Reads `graphics.view`, `volumes` and the atlas. Shading itself draws the visibility, occlusion and cascades."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._drawer = VolumeDrawer(stage)

    def process(self, frame: Frame) -> None:
        view, device = frame.graphics.view, self.device
        volumes = next((one for one in frame.volumes if one.light.number == frame.shown_light), None)
        if view == "proxies":
            self._show_proxies(frame)
        elif view == "atlas" and frame.atlas:
            device.bind("source", frame.atlas)
            self._fill(frame, ATLAS=1)
        elif view in _FULL_COUNTS and volumes:
            self._count(frame, volumes)
            device.bind("source", frame.targets.single.count.colors[0])
            self._fill(frame, FULL_COUNT=_FULL_COUNTS[view])
        elif view in ("volumes", "silhouettes") and volumes:
            self._show_sides(frame, volumes, only_edges=view == "silhouettes")

    def _fill(self, frame: Frame, **defines: int) -> None:
        self.device.use("common/screen.vert", "post/debug_view.frag", user_code=None, **defines)
        self.device.draw_to(frame.targets.scene.picture)
        self.device.fill(_INK)

    def _count(self, frame: Frame, volumes: LightVolumes) -> None:
        device, layers = self.device, frame.targets.single
        device.draw_to(layers.count)
        device.clear((0, 0, 0, 0))
        if frame.graphics.view == "stencil":
            return self._drawer.count(volumes, layers, in_stencil=False)
        device.set_block("Volume", volumes.block)
        device.draw_to(layers.count, volumes.scissor)
        for draw in volumes.draws:
            self._drawer.use(draw, "volumes/count.frag").set(front_and_back=(1.0, 1.0))
            self._drawer.submit(draw, State(depth_clamp=True, blend=ADD))

    def _show_sides(self, frame: Frame, volumes: LightVolumes, only_edges: bool) -> None:
        """Z-pass volumes are yellow, and z-fail ones red."""
        self.device.set_block("Volume", volumes.block)
        self.device.draw_to(frame.targets.scene.picture)
        for draw in volumes.draws:
            if not draw.is_caps:
                program = self._drawer.use(draw, "post/debug_view.frag", INSPECT=1, SILHOUETTES=only_edges)
                program.set(ink=(1.0, 0.1 if draw.casters.zfail else 0.75, 0.05, 1.0 if only_edges else 0.16))
                self._drawer.submit(draw, _INK._replace(depth=None if only_edges else "LESS", depth_clamp=True))

    def _show_proxies(self, frame: Frame) -> None:
        drawables, device = frame.drawables, self.device
        proxied = (drawables.flags & PROXIED).nonzero()[0]
        device.draw_to(frame.targets.scene.picture)
        device.set_state(_INK._replace(wireframe=True))
        for number, rows in groups(drawables.cast[proxied], proxied):
            look, matrices = drawables.looks[number], drawables.world_from_mesh[rows, :3]
            matrices[:, :, 3] -= frame.origin
            instances = full_instances(frame, rows, matrices.reshape(-1, 12), frame.posed and frame.posed.cast_start)
            device.use("common/model.vert", "post/debug_view.frag", POSED=look.posed, DEPTH_ONLY=1).set(ink=(1.0, 0.45, 0.05, 0.8))
            self.stage.meshes.draw(look.mesh, instances)
