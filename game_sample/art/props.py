"""The meshes of things that stand about. Each stands on its origin, and is built once."""

from functools import cache

import numpy as np

from engine import Material, Mesh
from game_sample.art.shapes import Triple, arch_curve, block, lathe, limb, placed, tube, unit

CRATE_SIDE = 1.5
_BOUGHS: list[Triple] = [(0, 3.7, 0), (0.95, 3.0, 0.3), (-0.75, 3.1, 0.65), (-0.5, 2.9, -0.85), (0.5, 3.2, -0.8)]


@cache
def trunk() -> Mesh:
    bark, fork = "#5c4433", (0.08, 1.6, 0.03)
    parts = [limb((0, -0.1, 0), fork, (0.26, 0.16), bark, 7)]
    return Mesh.merged(parts + [limb((0.08, 1.45, 0.03), bough, (0.12, 0.04), bark, 5) for bough in _BOUGHS])


@cache
def crown(color: str, cards: int) -> Mesh:
    """Sprays of leaves round each bough. Their normals point out of the whole crown, so it is shaded as one ball."""
    random = np.random.default_rng(cards)
    outward = unit(random.normal(size=(cards, 3)))
    middles = np.resize(_BOUGHS, (cards, 3)) + outward * random.uniform(0.55, 1, (cards, 1)) * (0.95, 0.7, 0.95)
    facing = unit(outward + random.normal(0, 0.5, (cards, 3)))
    right = unit(np.cross(facing, random.normal(size=(cards, 3))))
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners = middles[:, None] + 0.48 * square @ np.stack([right, np.cross(facing, right)], axis=1)
    tints = np.array(Material(color).color)[:3] * random.uniform(0.7, 1.35, (cards, 1)) ** (1.8, 1, 1)
    return Mesh(
        corners.reshape(-1, 3),
        (np.arange(cards)[:, None] * 4 + (0, 1, 2, 0, 2, 3)).reshape(-1, 3),
        normals=unit(corners.reshape(-1, 3) - (0, 2.6, 0)),
        uvs=np.tile(square / 2 + 0.5, (cards, 1)),
        colors=tints.repeat(4, axis=0),
    )


@cache
def thicket(color: str) -> Mesh:
    """A solid heart for a crown, so that the middle of its shadow has no holes."""
    return Mesh.merged(placed(Mesh.sphere(0.7, 8), at, scale=(1, 0.75, 1), color=color) for at in _BOUGHS)


@cache
def banner() -> Mesh:
    """A pointed strip that hangs from its origin, in enough pieces to ripple."""
    x, drop = np.meshgrid(np.linspace(-0.45, 0.45, 5), np.linspace(0, 1, 13))
    points = np.column_stack([x.ravel(), (drop * (0.4 * abs(x) / 0.45 - 2.3)).ravel(), np.zeros(x.size)])
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, 5, 1, 1, 5, 6])
    return Mesh(points, triangles.reshape(-1, 3), normals=np.tile((0, 0, 1), (x.size, 1)))


@cache
def column(height: float, radius: float, color: str, sides: int = 12) -> Mesh:
    foot = [(1.5 * radius, 0), (1.5 * radius, 0.5 * radius), (radius, radius)]
    head = [(0.85 * radius, height - 1.2 * radius), (1.5 * radius, height - 0.4 * radius), (1.5 * radius, height)]
    return placed(lathe(foot + head, sides), color=color)


@cache
def knot() -> Mesh:
    """A braided trefoil of 61,440 triangles."""
    steps, sides = 640, 48
    angle = np.arange(steps) * 2 * np.pi / steps
    reach = 0.78 + 0.36 * np.cos(3 * angle)
    path = np.column_stack([reach * np.sin(2 * angle), -reach * np.cos(2 * angle), 0.36 * np.sin(3 * angle)])
    strands = np.cos(4 * np.arange(sides) * 2 * np.pi / sides + 28 * angle[:, None])
    return tube(path, 0.185 + 0.02 * strands, sides)


@cache
def grille(width: float, height: float, gap: float, rails: int) -> Mesh:
    bars = np.linspace(-width / 2, width / 2, round(width / gap) + 1)
    parts = [block((0.075, height, 0.06), (x, height / 2, 0)) for x in bars]
    levels = np.linspace(0.12 * height, 0.9 * height, rails)
    return Mesh.merged(parts + [block((width, 0.075, 0.08), (0, y, 0)) for y in levels])


@cache
def pane(radius: float, sill: float, spring: float) -> Mesh:
    """A sheet that fills a round arch."""
    outline = np.vstack([(-radius, sill), arch_curve(radius, spring), (radius, sill)])
    count = len(outline)
    return Mesh(
        np.column_stack([outline, np.zeros(count)]),
        [(0, corner + 1, corner) for corner in range(1, count - 1)],
        normals=np.tile((0, 0, 1), (count, 1)),
        uvs=(outline - (-radius, spring + radius)) / (2 * radius, sill - spring - radius),
    )


@cache
def crate() -> Mesh:
    """Unlike the rest, it is built about its middle, as a body's mesh should be."""
    inner, edge, frame = CRATE_SIDE - 0.12, CRATE_SIDE / 2 - 0.08, "#7a5230"
    woods = ("#b98a52", "#a97b47", "#c2945c", "#b0824c")
    parts = [block((inner / 4, inner, inner), ((n - 1.5) * inner / 4, 0, 0), wood) for n, wood in enumerate(woods)]
    for a in (-edge, edge):
        for b in (-edge, edge):
            parts += [
                block((0.16, CRATE_SIDE, 0.16), (a, 0, b), frame),
                block((2 * edge - 0.16, 0.16, 0.16), (0, a, b), frame),
                block((0.16, 0.16, 2 * edge - 0.16), (a, b, 0), frame),
            ]
        parts += [
            block((1.75, 0.16, 0.1), (0, 0, a), frame, (0, 0, 45)),
            block((1.75, 0.1, 0.16), (0, a, 0), frame, (0, 45, 0)),
        ]
    return Mesh.merged(parts)


@cache
def lantern_cage() -> Mesh:
    """About its flame."""
    roof = lathe([(0.17, 0.13), (0.04, 0.25), (0.015, 0.27), (0.015, 0.4)], 4)
    ribs = [block((0.02, 0.28, 0.02), (x, 0, z)) for x in (-0.09, 0.09) for z in (-0.09, 0.09)]
    return Mesh.merged([roof, lathe([(0.1, -0.18), (0.15, -0.13)], 4), *ribs])


@cache
def lantern_glass() -> Mesh:
    return lathe([(0.115, -0.13), (0.115, 0.13)], 4)


@cache
def brazier() -> Mesh:
    return lathe([(0.36, 0), (0.3, 0.1), (0.09, 0.2), (0.09, 0.5), (0.36, 0.68), (0.4, 0.8)], 8)


@cache
def chalice() -> Mesh:
    return lathe([(0.22, 0), (0.05, 0.08), (0.04, 0.26), (0.2, 0.36), (0.28, 0.62), (0.23, 0.62), (0.1, 0.45)], 10)


@cache
def gem() -> Mesh:
    return lathe([(0.001, 0), (0.2, 0.22), (0.12, 0.33)], 6)


def battlements(length: float, depth: float, at: Triple, yaw: float, color: str, height: float = 0.55) -> Mesh:
    """A ledge along x with a row of merlons, for the top of a wall."""
    count = max(round(length / 1.3), 1)
    places = (np.arange(count) + 0.5 - count / 2) * length / count
    merlons = [block((0.7, height, depth), (x, 0.19 + height / 2, 0)) for x in places]
    ledge = block((length, 0.2, depth + 0.24), (0, 0.1, 0))
    return placed(Mesh.merged([ledge, *merlons]), at, (0, yaw, 0), color=color)


def turret(radius: float, height: float, at: Triple, stone: str, slate: str) -> Mesh:
    wide = 1.22 * radius
    shaft = lathe([(radius, 0), (radius, height - 1.2), (wide, height - 0.8), (wide, height)], 8)
    roof = lathe([(1.15 * wide, height), (0.55 * wide, height + radius), (0.02, height + 2.7 * radius)], 8)
    return Mesh.merged([placed(shaft, at, color=stone), placed(roof, at, color=slate)])
