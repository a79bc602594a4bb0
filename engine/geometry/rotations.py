"""Quaternions (x, y, z, w, as in glTF) and the matrices made from them. Matrices act on column vectors."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from engine.core.triples import Triple
from engine.geometry.arrays import Floats, by_rows, dot, normalized

Numbers: TypeAlias = Iterable[float]
"""One vector or quaternion."""
Quaternion: TypeAlias = tuple[float, float, float, float]

IDENTITY = (0.0, 0.0, 0.0, 1.0)
HALF_DEGREE = math.pi / 360
_LAST_ROW = np.eye(4)[3]


def _product_table() -> Floats:
    """The 16 x 9 matrix that takes a unit quaternion's pairwise products to its rotation matrix."""
    table = np.zeros((4, 4, 3, 3))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        table[3, 3, i, i] = table[i, i, i, i] = 1
        table[j, j, i, i] = table[k, k, i, i] = -1
        table[i, j, i, j] = table[i, j, j, i] = table[k, 3, j, i] = 2
        table[k, 3, i, j] = -2
    return table.reshape(16, 9)


_ROTATION_FROM_PRODUCTS = _product_table()


def top_rows(*placement: Any) -> tuple[Any, ...]:
    """The 12 numbers of the matrix of a position, a rotation and a scale: of ten floats, or of ten arrays."""
    left, bottom, back, x, y, z, w, wide, high, deep = placement
    factor = 2 / (x * x + y * y + z * z + w * w + 1e-300)
    i, j, k = factor * x, factor * y, factor * z
    xx, yy, zz, xy, yz, zx, xw, yw, zw = i * x, j * y, k * z, i * y, j * z, k * x, i * w, j * w, k * w
    return (
        *((1 - yy - zz) * wide, (xy - zw) * high, (zx + yw) * deep, left),
        *((xy + zw) * wide, (1 - zz - xx) * high, (yz - xw) * deep, bottom),
        *((zx - yw) * wide, (yz + xw) * high, (1 - xx - yy) * deep, back),
    )


def compose(rows: Floats) -> Floats:
    """(n, 10) rows of position, rotation and scale as (n, 4, 4) matrices."""
    matrices = np.empty((len(rows), 16))
    matrices[:, :12], matrices[:, 12:] = by_rows(top_rows, rows).T, _LAST_ROW
    return matrices.reshape(-1, 4, 4)


def quaternion_of(rotation: Floats) -> Floats:
    """The unit quaternion of (..., 3, 3) rotation matrices."""
    products = (rotation.reshape(-1, 9) @ _ROTATION_FROM_PRODUCTS.T).reshape(-1, 4, 4)
    # This sum is 4 q qᵀ, so every row is a multiple of q; the longest is the most exact.
    outer = (products + products.transpose(0, 2, 1)) / 2 + np.eye(4)
    longest = np.einsum("nii->ni", outer).argmax(axis=1)
    return normalized(outer[np.arange(len(outer)), longest]).reshape(*rotation.shape[:-2], 4)


def from_angles(pitch: Any, yaw: Any, roll: Any) -> tuple[Any, Any, Any, Any]:
    """The quaternion's parts for degrees of roll, then pitch, then yaw: of three numbers, or of three arrays."""
    sin, cos = (np.sin, np.cos) if isinstance(pitch, np.ndarray) else (math.sin, math.cos)
    x, y, z = pitch * HALF_DEGREE, yaw * HALF_DEGREE, roll * HALF_DEGREE
    sx, sy, sz, cx, cy, cz = sin(x), sin(y), sin(z), cos(x), cos(y), cos(z)
    return (
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    )


def angles_of(quaternion: Numbers) -> Triple:
    """Degrees of pitch, yaw and roll, where roll is done first and yaw last. Straight up or down, roll is 0."""
    x, y, z, w = quaternion
    xx, yy, zz, ww = x * x, y * y, z * z, w * w
    across, upright = 2 * (x * y + z * w), ww - xx + yy - zz
    level = math.hypot(across, upright)
    if level > 1e-9 * (xx + yy + zz + ww):
        yaw, roll = math.atan2(2 * (x * z + y * w), ww - xx - yy + zz), math.atan2(across, upright)
    else:
        yaw, roll = math.atan2(2 * (y * w - x * z), ww + xx - yy - zz), 0.0
    return math.degrees(math.atan2(2 * (x * w - y * z), level)), math.degrees(yaw), math.degrees(roll)


def multiply(second: Numbers, first: Numbers) -> Quaternion:
    """The one rotation that does `first` and then `second`."""
    ax, ay, az, aw = second
    bx, by, bz, bw = first
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def about(axis: Numbers, degrees: float) -> Quaternion:
    """A turn about `axis`, anticlockwise as seen from its tip."""
    (x, y, z), half = axis, degrees * HALF_DEGREE
    factor = math.sin(half) / math.hypot(x, y, z)
    return x * factor, y * factor, z * factor, math.cos(half)


def turned(quaternion: Numbers, vector: Numbers) -> Triple:
    """The vector after a rotation. The quaternion may have any length but zero, which gives NaN."""
    (x, y, z, w), (a, b, c) = quaternion, vector
    factor = 2 / (x * x + y * y + z * z + w * w or math.nan)
    i, j, k = factor * (y * c - z * b), factor * (z * a - x * c), factor * (x * b - y * a)
    return a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i


def axes_along(forward: Numbers, up: Numbers = (0.0, 1.0, 0.0)) -> tuple[Triple, Triple, Triple]:
    """The columns of `basis_along`."""
    (x, y, z), (ux, uy, uz) = forward, up
    size = -math.hypot(x, y, z) or math.nan
    zx, zy, zz = x / size, y / size, z / size
    xx, xy, xz = uy * zz - uz * zy, uz * zx - ux * zz, ux * zy - uy * zx
    if (size := math.hypot(xx, xy, xz)) <= 1e-6:
        is_along_z = math.hypot(zx, zy) <= 1e-6
        return axes_along((x, y, z), (0, 1, 0) if is_along_z else (0, 0, -math.copysign(1, zy)))
    xx, xy, xz = xx / size, xy / size, xz / size
    return (xx, xy, xz), (zy * xz - zz * xy, zz * xx - zx * xz, zx * xy - zy * xx), (zx, zy, zz)


def basis_along(forward: Floats, up: tuple[float, ...] = (0, 1, 0)) -> Floats:
    """The rotation matrix whose -Z is `forward`. Looking along `up`, the top of the view is -Z, or else +Y."""
    return np.array([*zip(*axes_along(forward.tolist(), up), strict=True)])


def facing(forward: Numbers, up: Numbers) -> Quaternion:
    """`quaternion_of(basis_along(forward, up))`, in plain floats."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes_along(forward, up)
    trace = xx + yy + zz
    if trace > xx and trace > yy and trace > zz:
        x, y, z, w = yz - zy, zx - xz, xy - yx, 1.0 + trace
    elif xx >= yy and xx >= zz:
        x, y, z, w = 1.0 + 2.0 * xx - trace, xy + yx, xz + zx, yz - zy
    elif yy >= zz:
        x, y, z, w = xy + yx, 1.0 + 2.0 * yy - trace, yz + zy, zx - xz
    else:
        x, y, z, w = xz + zx, yz + zy, 1.0 + 2.0 * zz - trace, xy - yx
    size = math.hypot(x, y, z, w)
    return x / size, y / size, z / size, w / size


def slerp(start: Floats, end: Floats, share: Floats | float) -> Floats:
    """(..., 4) unit quaternions a `share` of the short way from `start` to `end`."""
    cosine = dot(start, end)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    from_start, from_end = np.sin((1 - share) * angle), np.sin(share * angle) * np.where(cosine < 0, -1, 1)
    return normalized(start * from_start[..., None] + end * from_end[..., None])
