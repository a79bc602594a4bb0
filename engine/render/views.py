"""Finds the cameras to draw from, their order, and where each one's picture goes."""

from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from engine.assets.material import RenderTexture
from engine.components.camera import Camera
from engine.components.graphics import Graphics
from engine.components.transform import Transform
from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Checked
from engine.geometry.viewpoint import Lens, Viewpoint
from engine.gpu.device import Rect
from engine.world.world import World

_lens = lru_cache(32)(Lens)
_WHOLE = (0.0, 0.0, 1.0, 1.0)


class RenderSettings(Checked):
    """What an `App` and its renderer share."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "graphics": checks.instance(Graphics),
        "camera": checks.optional(checks.entity),
    }

    def __init__(self) -> None:
        self.graphics = Graphics()
        self.camera: int | None = None


class CameraStack(NamedTuple):
    """A camera and its overlays, which make one picture."""

    cameras: list[int]
    target: RenderTexture | None
    rect: Rect
    """Within the target or the window, from the bottom left."""

    @property
    def size(self) -> tuple[int, int]:
        return self.rect[2] - self.rect[0], self.rect[3] - self.rect[1]


def main_camera(world: World, chosen: int | None) -> int | None:
    """The chosen one, or else the first active camera that fills the window, or else the first with a part of it."""
    if chosen is not None:
        return chosen
    found = None
    for entity, camera in world.all(Camera).items():
        if camera.active and not (camera.target or camera.overlay):
            if camera.viewport is None:
                return entity
            found = found or entity
    return found


def _usable_main(world: World, chosen: int | None) -> int:
    if (main := main_camera(world, chosen)) is None:
        cure = "give an entity Transform((0, 5, 9)).looking_at((0, 0, 0)) and Camera()"
        raise UsageError(f"the world has no active Camera to draw the window from: {cure}")
    if main not in world.all(Camera):
        cure = "set app.camera, or renderer.camera, to another or to None"
        raise UsageError(f"the chosen camera, {world.describe(main)}, was destroyed or has no Camera: {cure}")
    if (camera := world.get(main, Camera)).target or camera.overlay:
        raise UsageError(f"{world.describe(main)} cannot be the main camera, as it has a target or is an overlay")
    return main


def camera_stacks(world: World, chosen: int | None, window: tuple[int, int]) -> list[CameraStack]:
    """In the order that they are drawn: those with a target first, so that the window shows this frame's of them."""
    cameras, main = world.all(Camera), _usable_main(world, chosen)
    others = [
        entity
        for entity, one in cameras.items()
        if (one.viewport or one.target or one.overlay) and (one.active or entity == main)
    ]
    bases = [main] * (main not in others) + [entity for entity in others if not cameras[entity].overlay]
    stacks = [stack_of(world, entity, window) for entity in bases]
    for entity in others:
        if cameras[entity].overlay:
            for stack in _under(world, entity, stacks, window)[-1:]:
                stack.cameras.append(entity)
    return sorted((stack for stack in stacks if min(stack.size) > 0), key=lambda stack: stack.target is None)


def _under(world: World, overlay: int, stacks: list[CameraStack], window: tuple[int, int]) -> list[CameraStack]:
    """The stack of the camera that carries an overlay, or else those that share its place."""
    cameras, carrier = world.all(Camera), world.get(overlay, Transform).parent
    while carrier is not None and (carrier not in cameras or cameras[carrier].overlay):
        carrier = world.get(carrier, Transform).parent
    if carrier is not None:
        return [stack for stack in stacks if stack.cameras[0] == carrier]
    place = stack_of(world, overlay, window)[1:]
    if not (under := [stack for stack in stacks if stack[1:] == place]):
        cure = "make a camera its parent, or give it the viewport and target of an active one"
        raise UsageError(f"{world.describe(overlay)} is an overlay with no camera to draw over: {cure}")
    return under


def stack_of(world: World, entity: int, window: tuple[int, int]) -> CameraStack:
    """Of that camera alone."""
    camera = world.get(entity, Camera)
    (width, height), (left, top, across, down) = (
        camera.target.size if camera.target else window,
        camera.viewport or _WHOLE,
    )
    rect = (
        round(left * width),
        round((1 - top - down) * height),
        round((left + across) * width),
        round((1 - top) * height),
    )
    return CameraStack([entity], camera.target, rect)


def viewpoint_of(world: World, entity: int, size: tuple[int, int]) -> Viewpoint:
    """The view from a camera entity, as of the world's last `sync`."""
    camera = world.get(entity, Camera)
    camera.check_planes()
    world.get(entity, Transform)
    lens = _lens(camera.fov, camera.near, camera.far, camera.height, size)
    return _viewpoint(lens, world.hierarchy.matrix_of(entity).tobytes())


@lru_cache(8)
def _viewpoint(lens: Lens, world_from_camera: bytes) -> Viewpoint:
    """A game may project hundreds of points from one."""
    return Viewpoint(lens, np.frombuffer(world_from_camera).reshape(4, 4))


class PlacedView(NamedTuple):
    """A camera's view, and where the top left of its viewport lies in the window or its target."""

    view: Viewpoint
    corner: tuple[int, int]

    @staticmethod
    def of(world: World, entity: int, window: tuple[int, int]) -> "PlacedView":
        stack = stack_of(world, entity, window)
        height = (stack.target.size if stack.target else window)[1]
        size = max(stack.size[0], 1), max(stack.size[1], 1)
        return PlacedView(viewpoint_of(world, entity, size), (stack.rect[0], height - stack.rect[3]))


def camera_at(world: World, chosen: int | None, window: tuple[int, int], pixel: tuple[float, ...] | None) -> int:
    """The topmost camera under a pixel from the window's top left, not counting overlays; or else the main one."""
    if pixel and len(world.all(Camera)) > 1:
        for cameras, target, (left, bottom, right, top) in reversed(camera_stacks(world, chosen, window)):
            if not target and left <= pixel[0] < right and bottom < window[1] - pixel[1] <= top:
                return cameras[0]
    return _usable_main(world, chosen)
