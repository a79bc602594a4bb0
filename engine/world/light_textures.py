"""The textures that lights project. `lighting/projection.glsl` reads them in the same way."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.assets.material import Texture
from engine.assets.panorama import linear_light, resized
from engine.geometry.arrays import Floats, length, normalized
from engine.world.world import World

LARGEST_SIDE = 512
_WIDEST = 85.0  # Degrees: a flat picture cannot fill a half space.
_slides: WeakKeyDictionary[Texture, Floats] = WeakKeyDictionary()


def slide_of(texture: Texture) -> Floats:
    """(height, width, 4): the linear light that each texel lets through."""
    if texture not in _slides:
        light = linear_light(texture.pixels) * (texture.pixels[..., 3:] / np.float32(255))
        _slides[texture] = resized(light, (min(texture.size[0], LARGEST_SIDE), min(texture.size[1], LARGEST_SIDE)))
    return _slides[texture]


class Projector(NamedTuple):
    texture: Texture
    kind: str
    position: Floats
    axes: Floats
    """Rows: its right, its down and its forward. A spot's forward is scaled so that the picture fills its cone."""

    def uvs(self, points: Floats) -> Floats:
        local = (points - self.position) @ self.axes.T
        flat = local[:, :2]
        if self.kind == "spot":
            flat = flat / np.maximum(local[:, 2:], 1e-9)
        elif self.kind == "point":
            around, down = np.arctan2(local[:, 0], local[:, 2]), np.arctan2(local[:, 1], length(local * (1, 0, 1)))
            flat = np.column_stack([around / (2 * np.pi), down / np.pi])
        uvs: Floats = (flat + 0.5) @ self.texture.uv_matrix[:, :2].T + self.texture.uv_matrix[:, 2]
        return uvs

    def wraps(self) -> tuple[str, str]:
        """A point light's picture ends at its poles."""
        return self.texture.wrap_u, "clamp" if self.kind == "point" else self.texture.wrap_v

    def colors(self, points: Floats) -> Floats:
        """(n, 3): the share of the light that it sends to each point."""
        slide = slide_of(self.texture)
        size = slide.shape[1::-1]
        texels = self.uvs(points) * size - 0.5
        first = np.floor(texels if self.texture.smooth else texels + 0.5)
        across, down = ((texels - first) * self.texture.smooth).T[..., None]
        (left, right), (top, bottom) = map(_wrapped, first.T[:, None] + [[0], [1]], size, self.wraps())
        upper, lower = (slide[row, left, :3] * (1 - across) + slide[row, right, :3] * across for row in (top, bottom))
        colors: Floats = upper * (1 - down) + lower * down
        return colors


def _wrapped(texels: Floats, size: int, wrap: str) -> Floats:
    if wrap == "mirror":
        texels = size - 0.5 - abs(texels % (2 * size) - size + 0.5)
    return (texels % size if wrap == "repeat" else texels.clip(0, size - 1)).astype(np.intp)


def projector_of(world: World, number: int) -> Projector | None:
    """For a light, by its place in `Lights`, if it has a texture."""
    lights, hierarchy = world.lights, world.hierarchy
    light = lights.sources[number]
    if light.texture is None:
        return None
    matrix = hierarchy.matrix_of(lights.entities[number])
    axes = normalized(matrix[:3, :3].T) * [[1], [-1], [-1]]
    if light.kind == "spot":
        axes[2] *= 2 * np.tan(np.radians(min(light.angle, _WIDEST)))
    return Projector(light.texture, light.kind, lights.position[number], axes)
