"""The arrays of the built-in shapes: positions, normals, texture coordinates and triangles."""

from typing import TypeAlias

import numpy as np

from engine.geometry.arrays import Floats, Ints, normalized
from engine.geometry.rotations import basis_along

Shape: TypeAlias = tuple[Floats, Floats, Floats, Ints]

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def _squares(normals: Floats, distance: float, size: tuple[float, float, float]) -> Shape:
    corners = np.column_stack([_SQUARE, np.full(4, distance)])
    positions = np.concatenate([corners @ basis_along(-normal).T for normal in normals]) * size
    triangles = (np.arange(len(normals))[:, None] * 4 + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    return positions, normals.repeat(4, axis=0), np.tile(_SQUARE * (1, -1) + 0.5, (len(normals), 1)), triangles


def box(x: float, y: float, z: float) -> Shape:
    return _squares(np.concatenate([np.eye(3), -np.eye(3)]), 0.5, (x, y, z))


def plane(x: float, z: float) -> Shape:
    return _squares(np.array([(0.0, 1.0, 0.0)]), 0.0, (x, 1.0, z))


def _lathe(outline: Floats, normals: Floats, segments: int) -> Shape:
    """Turn an outline of (radius, height), from bottom to top, about the Y axis. A repeated point is a crease."""
    outline = np.where(np.abs(outline) < 1e-12 * np.abs(outline).max(), 0, outline)
    steps = np.arange(segments + 1)
    angle = steps % segments * (2 * np.pi / segments)  # The seam's two sides must weld.
    around = np.column_stack([np.sin(angle), np.ones_like(angle), np.cos(angle)])
    positions, turned = ((pairs[:, None, [0, 1, 0]] * around).reshape(-1, 3) for pairs in (outline, normals))
    along = np.concatenate([[0], np.hypot(*np.diff(outline, axis=0).T).cumsum()])
    uvs = np.stack(np.meshgrid(steps / segments, 1 - along / along[-1]), axis=-1).reshape(-1, 2)
    first = (np.arange(len(outline) - 1)[:, None] * (segments + 1) + steps[:-1]).reshape(-1, 1)
    triangles = (first + np.array([0, 1, segments + 2, 0, segments + 2, segments + 1])).reshape(-1, 3)
    corners = positions[triangles]
    has_area = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)
    return positions, turned, uvs, triangles[has_area]


def frustum(bottom: float, top: float, height: float, segments: int) -> Shape:
    low, high, side = -height / 2, height / 2, normalized(np.array([height, bottom - top]))
    outline = np.array([(0, low), (bottom, low), (bottom, low), (top, high), (top, high), (0, high)])
    return _lathe(outline, np.array([(0, -1), (0, -1), side, side, (0, 1), (0, 1)]), segments)


def capsule(radius: float, straight: float, segments: int) -> Shape:
    quarter = np.linspace(0, np.pi / 2, max(segments // 4, 1) + 1)
    latitude = np.concatenate([quarter - np.pi / 2, quarter])
    normals = np.column_stack([np.cos(latitude), np.sin(latitude)])
    lift = np.repeat([(0, -straight / 2), (0, straight / 2)], len(quarter), axis=0)
    return _lathe(normals * radius + lift, normals, segments)


def torus(radius: float, thickness: float, segments: int) -> Shape:
    sides = max(segments // 2, 3)
    angle = np.arange(sides + 1) % sides * (2 * np.pi / sides)
    normals = np.column_stack([np.cos(angle), np.sin(angle)])
    return _lathe(normals * thickness + (radius, 0), normals, segments)
