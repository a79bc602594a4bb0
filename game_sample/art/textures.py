"""Pictures, painted with numpy."""

from functools import cache

import numpy as np

from engine import Texture
from game_sample.art.shapes import Array, unit


def _texture(channels: Array) -> Texture:
    return Texture((channels.clip(0, 1) * 255).round().astype(np.uint8))


def _noise(size: int, seed: int, smoothness: float = 1.2) -> Array:
    """Clouds that tile, with a deviation of 1."""
    waves = np.fft.fftfreq(size) * size
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(size, size)))
    clouds = np.fft.ifft2(spectrum / (np.hypot(waves, waves[:, None]) + 2) ** smoothness).real
    scaled: Array = (clouds - clouds.mean()) / clouds.std()
    return scaled


def _normals(height: Array) -> Texture:
    down, right = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (0, 1))
    return _texture(unit(np.dstack([-right, down, np.ones_like(height)])) / 2 + 0.5)


@cache
def stones(rows: int, columns: int, seed: int, size: int = 512) -> tuple[Texture, Texture]:
    """The colours and the normals of worn blocks, laid in courses."""
    random, grain = np.random.default_rng(seed), _noise(size, seed)
    down, across = np.mgrid[:size, :size] / size
    row = (down * rows).astype(int)
    along = across * columns + (np.arange(rows) / 2 + random.uniform(-0.15, 0.15, rows))[row]
    along += 0.16 * np.sin(along * 4 * np.pi / columns + random.uniform(0, 7, rows)[row])
    to_joint = np.minimum((0.5 - abs(along % 1 - 0.5)) / columns, (0.5 - abs(down * rows % 1 - 0.5)) / rows) * size
    face = ((to_joint - 0.3 + 0.55 * _noise(size, seed + 1, 1.5)) / 2.5).clip(0, 1)
    tones = random.uniform(0.76, 0.96, (rows, columns, 1)) + random.normal(0, 0.018, (rows, columns, 1)) * (1, 0, -1)
    colors = tones[row, np.floor(along).astype(int) % columns] * ((0.62 + 0.38 * face) * (1 + 0.035 * grain))[..., None]
    return _texture(colors), _normals(0.6 * face + 0.09 * grain)


@cache
def turf(size: int = 256) -> Texture:
    return _texture(0.8 + 0.06 * _noise(size, 5, 0.5)[..., None] + _noise(size, 6, 1.6)[..., None] * (0.07, 0.04, 0.02))


@cache
def leaves(size: int = 128) -> Texture:
    """A spray of leaves, with holes between them."""
    random = np.random.default_rng(3)
    y, x = np.mgrid[:size, :size] / size * 2 - 1
    picture = np.zeros((size, size, 4)) + np.array([0.8, 0.8, 0.7, 0])
    for number in range(17):
        bearing, out = number * 2.4, 0.72 * np.sqrt(number / 16)
        right, down, turn = x - out * np.cos(bearing), y - out * np.sin(bearing), bearing + random.normal(0, 0.5)
        along, across = right * np.cos(turn) + down * np.sin(turn), down * np.cos(turn) - right * np.sin(turn)
        inside = abs(across) < 0.125 * (1 - (along / 0.25) ** 2)
        picture[inside, :3] = (random.uniform(0.72, 1) - 0.1 * (across[inside, None] > 0)) * np.array([1, 1, 0.85])
        picture[inside, 3] = 1
    return _texture(picture)


@cache
def stained_glass(size: int = 256) -> Texture:
    """A rose above diamond panes, twice as high as it is wide."""
    panes = np.array([(1, 0.22, 0.24), (1, 0.88, 0.3), (0.25, 0.62, 1), (0.25, 0.95, 0.65)])
    y, x = np.mgrid[: 2 * size, :size] / size - 0.5
    rising, falling = 2 * x + 1.4 * y + 10, 2 * x - 1.4 * y + 10
    pane = np.array([[2, 0], [1, 3]])[rising.astype(int) % 2, falling.astype(int) % 2]
    to_lead = np.minimum(0.5 - abs(rising % 1 - 0.5), 0.5 - abs(falling % 1 - 0.5)) / 2.4
    radius, petal = np.hypot(x, y), (np.arctan2(y, x) / np.pi + 1) * 5
    in_heart, in_rose = radius < 0.16, radius < 0.48
    pane = np.select([in_heart, in_rose], [1, np.array([0, 2])[petal.astype(int) % 2]], pane)
    to_lead = np.select([in_heart, in_rose], [1, (0.5 - abs(petal % 1 - 0.5)) * radius * 0.63], to_lead)
    to_lead = np.minimum(to_lead, np.minimum(abs(radius - 0.16), abs(radius - 0.48)))
    return _texture(np.where(to_lead[..., None] < 0.012, 0.04, panes[pane]))


@cache
def gem_icon(size: int = 64) -> Texture:
    y, x = np.mgrid[:size, :size] / (size - 1) * 2 - 1
    edge = np.minimum(np.minimum(0.78 * (0.9 - y) - abs(x), y + 1.25 - abs(x)), y + 0.72)
    facets = 1 - 0.25 * (y > -0.3) - 0.18 * (abs(x) > 0.45 * edge + 0.1)
    return _texture(np.dstack([facets, facets, facets, edge * size / 2]))
