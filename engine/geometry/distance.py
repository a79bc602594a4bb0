"""How far one mesh strays from another."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, dot, length, normalized
from engine.geometry.mesh import Mesh

_SAMPLES, _CLUSTER, _POINTS_AT_ONCE = 1500, 32, 64
_known: WeakKeyDictionary[Mesh, WeakKeyDictionary[Mesh, float]] = WeakKeyDictionary()


def furthest_from(model: Mesh, proxy: Mesh) -> float:
    """The greatest distance from a point of `proxy` to the surface of `model`: the one-sided Hausdorff distance."""
    known = _known.setdefault(model, WeakKeyDictionary())
    if proxy not in known:
        known[proxy] = _furthest(_clusters(model), _points_on(proxy))
    return known[proxy]


def _points_on(mesh: Mesh) -> Floats:
    """Its corners and the middles of its triangles, and more points the larger a triangle is."""
    corners, dice = mesh.positions[mesh.triangles].astype(float), np.random.default_rng(0)
    areas = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) + 1e-300
    chosen = corners[dice.choice(len(areas), _SAMPLES, p=areas / areas.sum())]
    scattered = np.einsum("nk,nki->ni", dice.dirichlet((1, 1, 1), _SAMPLES), chosen)
    landmarks = np.vstack([mesh.positions[np.unique(mesh.triangles)], corners.mean(axis=1)])
    return np.vstack([scattered, dice.permutation(landmarks)[: 2 * _SAMPLES]])


def _clusters(mesh: Mesh) -> Floats:
    """(n, `_CLUSTER`, 3, 3): its triangles in runs that lie close together, by their Morton order."""
    corners = mesh.positions[mesh.triangles].astype(float)
    cells = ((corners.mean(axis=1) - mesh.bounds[0]) * (1023 / (np.ptp(mesh.bounds, axis=0).max() + 1e-30))).astype(int)
    order = np.argsort(sum(((cells >> bit & 1) << (3 * bit + np.arange(3))).sum(axis=1) for bit in range(10)))
    return corners[np.pad(order, (0, -len(order) % _CLUSTER), "edge")].reshape(-1, _CLUSTER, 3, 3)


def _furthest(clusters: Floats, points: Floats) -> float:
    low, high, furthest = clusters.min(axis=(1, 2)), clusters.max(axis=(1, 2)), 0.0
    for some in np.array_split(points, -(-len(points) // _POINTS_AT_ONCE)):
        least = length(np.maximum(np.maximum(low - some[:, None], some[:, None] - high), 0))
        nearest = _distances(some, clusters[least.argmin(axis=1)])
        # Only a point that may beat the record needs its other clusters tried.
        point, cluster = ((least < nearest[:, None]) & (nearest[:, None] > furthest)).nonzero()
        np.minimum.at(nearest, point, _distances(some[point], clusters[cluster]))
        furthest = max(furthest, float(nearest.max()))
    return furthest


def _distances(points: Floats, triangles: Floats) -> Floats:
    """From each of (n, 3) points to the nearest of its own (n, k, 3, 3) triangles."""
    offsets, edges = points[:, None, None] - triangles, np.roll(triangles, -1, axis=2) - triangles
    along = (dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-300)).clip(0, 1)
    to_edge = length(offsets - edges * along[..., None]).min(axis=2)
    normals = normalized(np.cross(edges[:, :, 0], edges[:, :, 1]))
    is_over = (dot(np.cross(edges, offsets), normals[:, :, None]) > 0).all(axis=2)
    nearest: Floats = np.where(is_over, np.abs(dot(offsets[:, :, 0], normals)), to_edge).min(axis=1)
    return nearest
