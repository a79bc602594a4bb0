"""What OBJ, STL and PLY have in common: bare polygons, and filling them with triangles."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from engine.assets.description import AT_REST, Description, Node
from engine.assets.files import Fault
from engine.assets.material import Material
from engine.core import srgb
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints, dot, normalized
from engine.geometry.rotations import basis_along

PLAIN = Material(double_sided=True)
"""These formats do not say which side of a face is meant to be seen."""


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """numpy and trimesh have no errors of their own for a bad file: they raise whatever they trip over, or log it."""
    log = logging.getLogger("trimesh")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="error", category=DeprecationWarning):  # How numpy 2.0 reports bad numbers.
            yield
    except (Fault, MemoryError):
        raise
    except UsageError as error:
        raise Fault(str(error)) from None
    except Exception as error:
        raise Fault(f"it is cut short, or is not {kind} ({error})") from None
    finally:
        log.setLevel(level)


def side_by_side(nodes: Sequence[Node]) -> Description:
    if not nodes:
        raise Fault("it has no faces", "export it again with its faces")
    return Description(list(nodes), np.tile(AT_REST, (len(nodes), 1)))


def linear_colors(encoded: Floats) -> Floats:
    """sRGB vertex colours from 0 to 1, as scanners and Blender write them. Any alpha is dropped."""
    linear: Floats = srgb.decoded(np.clip(encoded[:, :3], 0, 1))
    return linear


def filled(positions: Floats, polygons: Ints) -> Ints:
    """Triangles that cover (n, corners) polygons, concave ones too, and are wound as they are."""
    if not np.isfinite(positions).all():
        raise Fault("its positions hold NaN or infinity")
    if polygons.shape[1] == 3:
        return polygons
    spokes = positions[polygons].astype(float) - positions[polygons[:, :1]]
    blades = np.cross(spokes[:, 1:-1], spokes[:, 2:])
    facing = normalized(blades.sum(axis=1))
    folds = dot(normalized(blades), facing[:, None]).min(axis=1) < -1e-9
    fan = [(0, corner, corner + 1) for corner in range(1, polygons.shape[1] - 1)]
    if polygons.shape[1] == 4:  # Where one diagonal runs outside, the other does not.
        return np.where(folds[:, None], np.roll(polygons, 1, axis=1), polygons)[:, fan].reshape(-1, 3)
    clipped = [polygons[index][_ears(spokes[index], facing[index])] for index in folds.nonzero()[0]]
    return np.concatenate([polygons[~folds][:, fan].reshape(-1, 3), *clipped])


def _ears(corners: Floats, facing: Floats) -> Ints:
    import mapbox_earcut

    flat = np.ascontiguousarray(corners @ basis_along(-facing)[:, :2])
    triangles = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    a, b, c = corners[triangles.T]
    return np.where((np.cross(b - a, c - a) @ facing < 0)[:, None], triangles[:, ::-1], triangles)
