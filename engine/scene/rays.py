"""Shadow rays on the CPU, against the very casters that the picture uses.

Embree's Python binding has no instances, and building its tree costs about a microsecond a triangle. So casters at
rest are merged into two trees, one solid and one sheer, and the others stay loose: rays are taken into their own space
and traced against a tree of their mesh. A merged caster that moves becomes a ghost, which rays pass through, until
enough has changed to be worth a new merge.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.errors import GnomonError
from engine.geometry.arrays import Bools, Floats, Ints, dot, groups, grown, length
from engine.geometry.crossing import crosses
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose, posed_positions
from engine.geometry.simplify import welded
from engine.scene.drawables import CUTOUT, POSED, PROXIED, SKIP_CUTOUT, TRANSLUCENT
from engine.scene.looks import NONE
from engine.scene.texels import let_through
from engine.scene.world import World

_AT_REST = 5000
"""Queries for which a caster must stay still to count as at rest: long, so that a guard's halt causes no merge."""
_MANY_LOOSE, _SOON = 256, 50
"""With more loose casters than this, so many queries are enough."""
_HEAVY = 20_000
"""Meshes of more triangles are never merged, so that they are built once however many entities share them."""
_PAIRS = 1 << 21
"""Rays times loose casters that are tested at once."""
_FEW, _PASSES_UNREAD = 200, 8
"""While hits on sheer casters are this few, their textures are read once in so many passes."""
_RAYS_A_TREE = 300
"""Testing so many rays against every triangle of a mesh costs as much as building its tree."""
_DARK = 0.5 / 255
_SUM = np.ones(3, np.float32)


@cache
def _embree() -> tuple[Any, Any, Any]:
    try:
        from embreex import mesh_construction, rtcore, rtcore_scene
    except ImportError as error:
        raise GnomonError("light queries and traced shadows need the embreex package: pip install embreex") from error
    return rtcore.EmbreeDevice(), rtcore_scene.EmbreeScene, mesh_construction.TriangleMesh


class _Tree:
    """Triangles in float32, about a centre that is kept in float64."""

    def __init__(self, positions: Floats, triangles: Ints, center: Floats | None = None) -> None:
        device, scene, triangle_mesh = _embree()
        self.center: Floats = (positions.min(axis=0) + positions.max(axis=0)) / 2 if center is None else center
        self.scene = scene(device, robust=True)
        triangle_mesh(self.scene, (positions - self.center).astype(np.float32), np.array(triangles, np.int32))

    def stops(self, origins: Floats, directions: Floats, distances: Floats) -> Bools:
        """Which rays meet anything."""
        rays = (array.astype(np.float32) for array in (origins - self.center, directions, distances))
        stopped: Bools = self.scene.run(*rays, "OCCLUDED") >= 0
        return stopped


@dataclass
class _Merged:
    tree: _Tree
    members: Ints
    is_solid: bool
    rows: Ints
    """Of each triangle."""
    triangles: Ints
    """Each one's number in its own mesh."""


@dataclass
class _Query:
    origins: Floats
    directions: Floats
    distances: Floats
    own_rows: Ints | None
    skips_cutouts: Bools
    glass: bool
    counts: Bools
    """By row: whether it casts for this query."""
    light: Floats
    """What sheer casters have left of each ray so far."""
    lit: Bools
    """Which rays have not been stopped."""


class Rays:
    """Follows a world's casters, and tells how much light gets past them."""

    def __init__(self, world: World) -> None:
        self._drawables, self._hierarchy = world.drawables, world.hierarchy
        self._revision, self._queries = -1, 0
        self._entity: Ints = np.zeros(0, np.intp)
        self._moved_at: Ints = np.zeros(0, np.int64)
        self._is_merged: Bools = np.zeros(0, bool)
        self._ghosts = 0
        self._merged: list[_Merged] = []
        self._center: Floats = np.zeros(3)
        self._reach = np.inf
        self._triangle_counts: Ints = np.zeros(0, np.intp)
        self._mesh_trees: WeakKeyDictionary[Mesh, _Tree] = WeakKeyDictionary()
        self._posed_trees: dict[int, tuple[Mesh, Pose, _Tree]] = {}

    def transmittance(
        self,
        origins: Floats,
        directions: Floats,
        distances: Floats,
        *,
        own_rows: Ints | None = None,
        skip_cutouts: Bools | bool = False,
        glass: bool = True,
        ignored_rows: Sequence[int] = (),
    ) -> Floats:
        """(n, 3) shares of red, green and blue that get along each ray, as of the world's last `sync`.

        Args:
            origins: (n, 3) in the world. Lift them off the surfaces that they start on.
            directions: (n, 3) of unit length.
            distances: (n,), which may be infinite.
            own_rows: (n,) the `Transform.row` that each ray starts on, or -1. A proxy never shadows its own row.
            skip_cutouts: for all rays or for each, leave out the casters that volume lights skip.
            glass: False lets everything through translucent casters, but where they let nothing through.
            ignored_rows: casters to leave out.
        """
        light = np.ones((len(origins), 3), np.float32)
        if not len(origins):
            return light
        loose = self._follow(origins)
        counts = self._drawables.cast != NONE
        counts[list(ignored_rows)] = False
        lit = np.ones(len(origins), bool)
        query = _Query(
            origins, directions, np.minimum(distances, 1e30), own_rows, lit & skip_cutouts, glass, counts, light, lit
        )
        for merged in self._merged:
            self._trace_merged(query, merged)
        if len(loose := loose[counts[loose]]):
            rays, size = lit.nonzero()[0], max(_PAIRS // len(loose), 1)
            for start in range(0, len(rays), size):
                self._trace_loose(query, rays[start : start + size], loose)
        light *= lit[:, None]
        return light

    def _follow(self, origins: Floats) -> Ints:
        """Take in what has changed, merge afresh if that pays, and return the loose rows."""
        self._queries += 1
        if self._drawables.revision != self._revision or len(self._entity) != len(self._drawables):
            self._take_changes()
        casters = self._drawables.caster_rows
        small = casters[self._triangle_counts[casters] <= _HEAVY]
        is_loose, posed = ~self._is_merged[small], self._drawables.flags[small] & POSED != 0
        kept = len(small) - int(is_loose.sum())
        resting = self._queries - self._moved_at[small] > (_SOON if len(small) - kept > _MANY_LOOSE else _AT_REST)
        sample = origins[:: max(len(origins) // 64, 1)]
        center = sample[length(sample - sample.mean(axis=0)).argmin()]
        # Testing a ray against a loose caster's bounds costs about a hundredth of merging a triangle.
        if len(origins) * (len(small) - kept) > 100 * int(self._triangle_counts[small].sum()) + _PAIRS:
            self._merge(small, center)
        elif (
            self._ghosts + (is_loose & resting & ~posed).sum() > max(min(kept, 16), kept // 8)
            or length(center - self._center) > self._reach
        ):
            self._merge(small[resting & ~posed], center)
        loose: Ints = casters[~self._is_merged[casters]]
        return loose

    def _take_changes(self) -> None:
        drawables = self._drawables
        for name in ("_entity", "_moved_at", "_is_merged", "_triangle_counts"):
            if len(getattr(self, name)) != len(drawables):
                setattr(self, name, grown(getattr(self, name), len(drawables)))
        rows = (drawables.changed_at > self._revision).nonzero()[0]
        entities = self._hierarchy.entity[rows]
        self._moved_at[rows] = np.where(entities == self._entity[rows], self._queries, -_AT_REST)
        self._ghosts += int(self._is_merged[rows].sum())
        self._entity[rows], self._is_merged[rows] = entities, False
        if drawables.structure > self._revision:
            by_look = np.zeros(drawables.looks.limit + 1, np.intp)  # The spare one answers for NONE.
            for number, look in drawables.looks.by_number.items():
                by_look[number] = len(look.mesh.triangles)
            self._triangle_counts = by_look[drawables.cast]
            self._posed_trees = {row: kept for row, kept in self._posed_trees.items() if row in drawables.poses.by_row}
        self._revision = drawables.revision

    def _merge(self, rows: Ints, center: Floats) -> None:
        is_sheer = self._drawables.flags[rows] & (CUTOUT | TRANSLUCENT) != 0
        self._center = center.copy()
        # Beyond this, float32 about the centre would blur a typical caster's edges.
        self._reach = 1000 * float(np.median(self._drawables.bounds.radius[rows]) or 1) if len(rows) else np.inf
        parts = (rows[~is_sheer], True), (rows[is_sheer], False)
        self._merged = [self._merged_tree(part, is_solid) for part, is_solid in parts if len(part)]
        self._is_merged[:], self._ghosts = False, 0
        self._is_merged[rows] = True

    def _merged_tree(self, rows: Ints, is_solid: bool) -> _Merged:
        positions, triangles, owners, numbers, count = [], [], [], [], 0
        for mesh, pose, alike in self._by_shape(rows, rows):
            matrices = self._drawables.world_from_mesh[alike]
            local = posed_positions(mesh, pose) if pose else mesh.positions
            positions.append((local @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]).reshape(-1, 3))
            starts = count + len(local) * np.arange(len(alike), dtype=np.int32)
            triangles.append((mesh.triangles + starts[:, None, None]).reshape(-1, 3))
            owners.append(alike.astype(np.int32).repeat(len(mesh.triangles)))
            numbers.append(np.tile(np.arange(len(mesh.triangles), dtype=np.int32), len(alike)))
            count += len(local) * len(alike)
        tree = _Tree(np.concatenate(positions), np.concatenate(triangles), self._center)
        return _Merged(tree, rows, is_solid, np.concatenate(owners), np.concatenate(numbers))

    def _by_shape(self, rows: Ints, items: Ints) -> Iterator[tuple[Mesh, Pose | None, Ints]]:
        """`items`, one for each of `rows`, split so that the rows of each part have the same triangles."""
        drawables = self._drawables
        for number, places in groups(drawables.cast[rows], np.arange(len(rows))):
            look = drawables.looks[number]
            if look.posed:
                for row, own in groups(rows[places], items[places]):
                    yield look.mesh, drawables.poses.by_row[row], own
            else:
                yield look.mesh, None, items[places]

    def _tree_of(self, mesh: Mesh, pose: Pose | None, row: int) -> _Tree:
        if pose is None:
            if mesh not in self._mesh_trees:
                self._mesh_trees[mesh] = _Tree(mesh.positions.astype(float), mesh.triangles)
            return self._mesh_trees[mesh]
        kept = self._posed_trees.get(row)
        if not kept or kept[0] is not mesh or kept[1] is not pose:
            kept = self._posed_trees[row] = mesh, pose, _Tree(posed_positions(mesh, pose), mesh.triangles)
        return kept[2]

    def _trace_merged(self, query: _Query, merged: _Merged) -> None:
        def identify(_: Ints, hits: Ints) -> tuple[Ints, Ints]:
            return merged.rows[hits], merged.triangles[hits]

        rays, counts = query.lit.nonzero()[0], query.counts & self._is_merged
        if merged.is_solid and counts[merged.members].all():
            rays = self._stop_at_any_hit(query, merged.tree, rays)
        if len(rays):
            origins, directions = query.origins.take(rays, axis=0), query.directions.take(rays, axis=0)
            self._trace(query, merged.tree, rays, origins, directions, query.distances[rays], identify, counts)

    def _stop_at_any_hit(self, query: _Query, tree: _Tree, rays: Ints) -> Ints:
        """The quick way. It returns the rays that need a closer look, as a proxy of their own may be what they hit."""
        origins, directions = query.origins.take(rays, axis=0), query.directions.take(rays, axis=0)
        stopped: Ints = rays[tree.stops(origins, directions, query.distances[rays])]
        doubtful = np.zeros(len(stopped), bool)
        if query.own_rows is not None:
            own = query.own_rows[stopped]
            doubtful = (own >= 0) & (self._drawables.flags[own] & PROXIED != 0)
        query.lit[stopped[~doubtful]] = False
        return stopped[doubtful]

    def _trace_loose(self, query: _Query, rays: Ints, rows: Ints) -> None:
        bounds, middle = self._drawables.bounds[rows], query.origins[rays[0]]
        origins, directions, centers = query.origins[rays] - middle, query.directions[rays], bounds.center.T - middle
        # Which rays pass through which casters' spheres: first as endless lines, which leaves few.
        along = directions @ centers.T - dot(origins, directions)[:, None]
        outside = (
            origins @ (-2 * centers.T) + dot(origins, origins)[:, None] + (dot(centers, centers) - bounds.radius**2)
        )
        ray, row = (along * along >= outside).nonzero()
        along, radius = along[ray, row], bounds.radius[row]
        near = (along > -radius) & (along - radius < query.distances[rays[ray]])
        if not near.any():
            return
        ray, row, skipped = ray[near], row[near], np.maximum(along - 1.01 * radius, 0)[near]
        # Starting at the sphere keeps float32 exact, however far off the ray began.
        starts = origins[ray] + directions[ray] * skipped[:, None]
        matrices = self._drawables.world_from_mesh[rows]
        mesh_from_world = _inverses(matrices[:, :3, :3])[row]
        starts = np.einsum("nij,nj->ni", mesh_from_world, starts + (middle - matrices[row, :3, 3]))
        ways = np.einsum("nij,nj->ni", mesh_from_world, directions[ray])
        stretch = np.maximum(length(ways), 1e-30)
        ray, row = rays[ray], rows[row]
        ways, distances = ways / stretch[:, None], np.minimum((query.distances[ray] - skipped) * stretch, 1e30)
        counted = np.arange(len(row))
        if query.own_rows is not None:
            counted = counted[(self._drawables.flags[row] & PROXIED == 0) | (query.own_rows[ray] != row)]
        for mesh, pose, pairs in self._by_shape(row[counted], counted):
            first = int(row[pairs[0]])
            if not self._drawables.flags[first] & (CUTOUT | TRANSLUCENT):
                stopped = self._meets(mesh, pose, first, starts[pairs], ways[pairs], distances[pairs])
                query.lit[ray[pairs[stopped]]] = False
                continue

            def identify(places: Ints, hits: Ints, owners: Ints = row[pairs]) -> tuple[Ints, Ints]:
                return owners[places], hits

            tree = self._tree_of(mesh, pose, first)
            self._trace(query, tree, ray[pairs], starts[pairs], ways[pairs], distances[pairs], identify, query.counts)

    def _meets(
        self, mesh: Mesh, pose: Pose | None, row: int, origins: Floats, ways: Floats, distances: Floats
    ) -> Bools:
        """Which rays, in the mesh's space, meet any of it."""
        if pose and len(origins) < _RAYS_A_TREE and len(origins) * len(mesh.triangles) < _PAIRS:
            shape = welded(mesh)
            return crosses(posed_positions(shape, pose), shape.triangles, origins, ways, distances)
        return self._tree_of(mesh, pose, row).stops(origins, ways, distances)

    def _trace(
        self,
        query: _Query,
        tree: _Tree,
        rays: Ints,
        origins: Floats,
        directions: Floats,
        distances: Floats,
        identify: Callable[[Ints, Ints], tuple[Ints, Ints]],
        counts: Bools,
    ) -> None:
        """Dim `rays` by each triangle that they cross, in turn. `identify` gives the rows and triangles of hits."""
        flags, places = self._drawables.flags, np.arange(len(rays))
        origins, directions = (origins - tree.center).astype(np.float32), directions.astype(np.float32)
        distances = distances.astype(np.float32)
        crossed: list[tuple[Ints, Ints, Ints, Floats, Floats]] = []
        while len(places):
            found = tree.scene.run(origins, directions, dists=distances.copy(), output=1)
            hit = (found["primID"] >= 0).nonzero()[0]
            if not len(hit):
                break
            places = places[hit]
            rows, triangles = identify(places, found["primID"][hit])
            ray, met = rays[places], flags[rows]
            casts = counts[rows] & ~(query.skips_cutouts[ray] & (met & SKIP_CUTOUT != 0))
            if query.own_rows is not None:
                casts &= (met & PROXIED == 0) | (query.own_rows[ray] != rows)
            is_sheer = met & (CUTOUT | TRANSLUCENT) != 0
            query.lit[ray[casts & ~is_sheer]] = False
            if len(sheer := (casts & is_sheer).nonzero()[0]):
                crossed.append(
                    (ray[sheer], rows[sheer], triangles[sheer], found["u"][hit[sheer]], found["v"][hit[sheer]])
                )
            # Reading textures ends rays early, but for a few rays it costs more than tracing them on.
            if len(sheer) > _FEW or len(crossed) == _PASSES_UNREAD:
                self._filter(query, *map(np.concatenate, zip(*crossed, strict=True)))
                crossed.clear()
            onward = query.lit[ray]
            hit, places = hit[onward], places[onward]
            if len(hit):
                origins, directions = origins.take(hit, axis=0), directions.take(hit, axis=0)
                reached = _just_past(origins, directions, found["tfar"][hit], found["Ng"].take(hit, axis=0))
                origins, distances = origins + directions * reached[:, None], np.maximum(distances[hit] - reached, 0)
        if crossed:
            self._filter(query, *map(np.concatenate, zip(*crossed, strict=True)))

    def _filter(self, query: _Query, rays: Ints, rows: Ints, triangles: Ints, u: Floats, v: Floats) -> None:
        drawables = self._drawables
        for number, own in groups(drawables.cast[rows], np.arange(len(rows))):
            look = drawables.looks[number]
            shares = let_through(look, drawables.material[rows[own]], triangles[own], u[own], v[own])
            if look.transparent and not query.glass:
                shares = shares.max(axis=1, keepdims=True) > _DARK
            np.multiply.at(query.light, rays[own], shares.astype(np.float32))
        query.lit[rays] &= query.light[rays].any(axis=1)


def _just_past(origins: Floats, directions: Floats, distances: Floats, normals: Floats) -> Floats:
    """Distances far enough past hits that float32 rounding cannot find them again, even at a grazing angle."""
    slant = np.abs((normals * directions) @ _SUM) / (np.abs(normals) @ _SUM + 1e-37)
    past: Floats = distances + (np.abs(origins) @ _SUM + distances + 1e-6) * 1e-6 / np.maximum(slant, 0.01)
    return past


def _inverses(matrices: Floats) -> Floats:
    """Of (n, 3, 3) matrices. A caster that is scaled flat still casts, so it is given a hair of thickness."""
    sizes = np.sqrt(np.einsum("nij,nij->n", matrices, matrices))
    if not (np.abs(np.linalg.det(matrices)) > 1e-9 * sizes**3).all():
        left, sizes, right = np.linalg.svd(matrices)
        matrices = left * np.maximum(sizes, np.maximum(sizes[:, :1] * 1e-4, 1e-12))[:, None] @ right
    inverses: Floats = np.linalg.inv(matrices)
    return inverses
