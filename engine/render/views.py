"""Finds the camera to draw from."""

from functools import lru_cache

from engine.components.camera import Camera
from engine.components.transform import Transform
from engine.core.errors import UsageError
from engine.geometry.viewpoint import Lens, Viewpoint
from engine.world.world import World

_lens = lru_cache(8)(Lens)


def find_viewpoint(world: World, entity: int | None, size: tuple[int, int]) -> Viewpoint:
    """The view from that camera entity, or else from the first active one, as of the world's last `sync`."""
    if entity is None:
        entity = next((entity for entity, camera in world.all(Camera).items() if camera.active), None)
    if entity is None:
        cure = "app.spawn(Transform((0, 5, 9)).looking_at((0, 0, 0)), Camera())"
        raise UsageError(f"the world has no active Camera to draw from: add one with {cure}")
    camera = world.get(entity, Camera)
    camera.check_planes()
    lens = _lens(camera.fov, camera.near, camera.far, camera.height, (size[0], size[1]))
    return Viewpoint(lens, world.hierarchy.world_from_local[world.get(entity, Transform).row])
