"""What a caster lets through at a point of one of its triangles, by the rule that the shaders follow."""

import numpy as np

from engine.assets.material import Texture, Wrap
from engine.core import srgb
from engine.geometry.arrays import Floats, Ints
from engine.world.draw_keys import DrawKey

_LINEAR = srgb.decoded(np.arange(256) / 255).astype(np.float32)


def let_through(key: DrawKey, materials: Floats, triangles: Ints, u: Floats, v: Floats) -> Floats:
    """(n, 3) or (n, 1) shares of light, at barycentric `u` and `v` in those triangles with those material factors."""
    mesh, texture = key.mesh, key.textures.color
    corners = mesh.triangles[triangles]

    def between(values: Floats) -> Floats:
        a, b, c = values[corners.T]
        blended: Floats = a + (b - a) * u[:, None] + (c - a) * v[:, None]
        return blended

    # Most hits are on leaves, where only alpha counts.
    channels = slice(0 if key.transparent else 3, 4)
    color = materials["color"][:, channels]
    if mesh.colors is not None:
        color = color * between(mesh.colors[:, channels])
    if texture:
        uvs = mesh.uvs2 if texture.uv_set and mesh.uvs2 is not None else mesh.uvs
        color = color * _sample(texture, np.zeros((len(u), 2)) if uvs is None else between(uvs), channels)
    alpha = color[:, -1:]
    if key.alpha != "blend":
        cutoff = materials["alpha_cutoff"][:, None] if key.cutoff is None else key.cutoff * materials["color"][:, 3:]
        alpha = (alpha >= cutoff) * 1.0 if key.alpha == "cutout" else np.ones_like(alpha)
    passed: Floats = 1 - alpha * (1 - materials["transmission"][:, None])
    return passed * (1 + (color[:, :3] - 1) * np.minimum(2 * alpha, 1)) if key.transparent else passed


def _sample(texture: Texture, uvs: Floats, channels: slice) -> Floats:
    """Linear colour from the texture's finest level."""
    height, width, _ = texture.pixels.shape
    x, y = (texture.uv_matrix[:, :2] @ uvs.T + texture.uv_matrix[:, 2:]) * ((width,), (height,)) - 0.5
    left, top = np.floor(x), np.floor(y)
    across, down = (x - left)[:, None], (y - top)[:, None]
    if not texture.smooth:
        across, down = across >= 0.5, down >= 0.5
    columns, rows = _wrapped(left, width, texture.wrap_u), _wrapped(top, height, texture.wrap_v)
    stored = texture.pixels[rows[:, None], columns[None, :], channels]
    texels = _LINEAR[stored]
    texels[..., -1] = stored[..., -1] / 255
    upper, lower = texels[:, 0] + (texels[:, 1] - texels[:, 0]) * across
    blended: Floats = upper + (lower - upper) * down
    return blended


def _wrapped(first: Floats, size: int, wrap: Wrap) -> Ints:
    """(2, n): each index and the next, brought into the image."""
    pair: Ints = first.astype(np.intp) + np.array([[0], [1]])
    if wrap == "mirror":
        pair %= 2 * size
        pair = np.minimum(pair, 2 * size - 1 - pair)
    return pair.clip(0, size - 1) if wrap == "clamp" else pair % size
