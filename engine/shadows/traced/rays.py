"""Shadow rays on the CPU: through proxies, poses, cutouts and glass, as the picture's shadows go."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot, groups, length
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose, posed_positions
from engine.geometry.simplify import welded
from engine.shadows.embree import Tree
from engine.shadows.texels import let_through
from engine.shadows.traced.caster_trees import CasterTrees, Merged, inverses
from engine.shadows.traced.crossing import crosses
from engine.shadows.traced.one_ray import OneRay
from engine.world.draw_keys import NONE
from engine.world.extraction import CUTOUT, PROXIED, SKIP_CUTOUT, TRANSLUCENT
from engine.world.layers import EVERY_LAYER
from engine.world.world import World

_PAIRS = 1 << 21
"""Rays times loose casters that are tested at once."""
_FEW, _PASSES_UNREAD = 200, 8
"""With fewer hits on cutouts and glass than `_FEW`, their textures are read only every `_PASSES_UNREAD` passes."""
_RAYS_A_TREE = 300
"""Testing so many rays against every triangle of a mesh costs as much as building its tree."""
_ONE_BY_ONE = 6
"""Up to so many rays are quicker to trace singly than as arrays."""
_DARK = 0.5 / 255
_SUM = np.ones(3, np.float32)


@dataclass
class _Query:
    origins: Floats
    directions: Floats
    distances: Floats
    in_proxies: tuple[Ints, Ints] | None
    """Rays, and the rows whose models cast on them in place of their proxies."""
    skips_cutouts: Bools
    glass: bool
    counts: Bools
    """By row: whether it casts for this query."""
    light: Floats
    """What sheer casters have left of each ray so far."""
    lit: Bools
    """Which rays have not been stopped."""
    by_models: bool = False
    """Whether it is those models' turn."""

    def starts_in(self, rays: Ints, rows: Ints) -> Bools:
        if not self.in_proxies:
            return np.zeros(len(rays), bool)
        return np.isin(rays * len(self.counts) + rows, self.in_proxies[0] * len(self.counts) + self.in_proxies[1])


class Rays:
    """Tells how much light gets past a world's casters."""

    def __init__(self, world: World) -> None:
        self._drawables, self._trees = world.drawables, CasterTrees(world)
        self._one_ray = OneRay(self._drawables, self._trees)

    def along(
        self,
        origin: Sequence[float],
        direction: Sequence[float],
        distance: float,
        ignored_rows: Collection[int],
        layers: int,
    ) -> Sequence[float]:
        """`transmittance` for one ray."""
        self._trees.follow(origin, 1)
        if (share := self._one_ray.share(origin, direction, distance, ignored_rows, layers)) is not None:
            return share, share, share
        ray = np.array([origin]), np.array([direction]), np.array([distance])
        light: list[float] = self._trace_all(*ray, None, False, True, ignored_rows, layers)[0].tolist()
        return light

    def transmittance(
        self,
        origins: Floats,
        directions: Floats,
        distances: Floats,
        *,
        own_rows: Ints | None = None,
        skip_cutouts: Bools | bool = False,
        glass: bool = True,
        ignored_rows: Collection[int] = (),
        layers: int = EVERY_LAYER,
    ) -> Floats:
        """(n, 3) shares of red, green and blue that get along each ray, as of the world's last `sync`.

        Args:
            origins: (n, 3) in the world. Lift them off the surfaces that they start on.
            directions: (n, 3) of unit length.
            distances: (n,), which may be infinite.
            own_rows: (n,) the world's row that each ray starts on, or -1. By default, any whose box it starts in.
                Such a row's model casts on it, in place of its proxy.
            skip_cutouts: for all rays or for each, leave out the casters that volume lights skip.
            glass: False lets everything through translucent casters, but where they let nothing through.
            ignored_rows: casters to leave out.
            layers: the mask of those that cast.
        """
        if not len(origins):
            return np.ones((0, 3), np.float32)
        is_few = len(origins) <= _ONE_BY_ONE and own_rows is None
        self._trees.follow((origins[0] if is_few else _middle(origins)).tolist(), len(origins))
        if is_few:
            rays = zip(origins.tolist(), directions.tolist(), distances.tolist(), strict=True)
            if None not in (shares := [self._one_ray.share(*ray, ignored_rows, layers) for ray in rays]):
                return np.array([(share,) * 3 for share in shares], np.float32)
        return self._trace_all(origins, directions, distances, own_rows, skip_cutouts, glass, ignored_rows, layers)

    def _trace_all(
        self,
        origins: Floats,
        directions: Floats,
        distances: Floats,
        own_rows: Ints | None,
        skip_cutouts: Bools | bool,
        glass: bool,
        ignored_rows: Collection[int],
        layers: int,
    ) -> Floats:
        light, loose = np.ones((len(origins), 3), np.float32), self._trees.loose
        counts = (self._drawables.shadow_key != NONE) & (self._drawables.layers & layers != 0)
        counts[list(ignored_rows)] = False
        lit = np.ones(len(origins), bool)
        own = self._proxies_around(origins, own_rows, counts) if self._drawables.any_flags & PROXIED else None
        query = _Query(
            origins, directions, np.minimum(distances, 1e30), own, lit & skip_cutouts, glass, counts, light, lit
        )
        for merged in self._trees.merged:
            self._trace_merged(query, merged)
        if len(loose := loose[counts[loose]]):
            rays, size = lit.nonzero()[0], max(_PAIRS // len(loose), 1)
            for start in range(0, len(rays), size):
                self._trace_loose(query, rays[start : start + size], loose)
        if own:
            query.by_models = True
            self._trace_pairs(query, *own, np.zeros(len(own[0])), self._drawables.draw_key)
        light *= lit[:, None]
        return light

    def _proxies_around(self, origins: Floats, own_rows: Ints | None, counts: Bools) -> tuple[Ints, Ints]:
        """Each ray, with each row whose proxy it starts on or within the box of."""
        drawables = self._drawables
        is_proxied = counts & (drawables.flags & PROXIED != 0) & (drawables.draw_key != NONE)
        if own_rows is not None:
            rays = ((own_rows >= 0) & is_proxied[own_rows]).nonzero()[0]
            return rays, own_rows[rays]
        bounds = drawables.bounds[rows := is_proxied.nonzero()[0]]
        rays, places = (np.abs(origins[:, :, None] - bounds.center) <= 1.01 * bounds.half).all(axis=1).nonzero()
        return rays, rows[places]

    def _trace_merged(self, query: _Query, merged: Merged) -> None:
        def identify(_: Ints, hits: Ints) -> tuple[Ints, Ints]:
            return merged.rows[hits], merged.triangles[hits]

        rays, counts = query.lit.nonzero()[0], query.counts & self._trees.is_merged
        if merged.is_solid and counts[merged.members].all():
            rays = self._stop_at_any_hit(query, merged.tree, rays)
        if len(rays):
            origins, directions = query.origins.take(rays, axis=0), query.directions.take(rays, axis=0)
            self._trace(query, merged.tree, rays, origins, directions, query.distances[rays], identify, counts)

    def _stop_at_any_hit(self, query: _Query, tree: Tree, rays: Ints) -> Ints:
        """The quick way. It returns the rays that need a closer look, as a proxy around them may be what they hit."""
        origins, directions = query.origins.take(rays, axis=0), query.directions.take(rays, axis=0)
        stopped: Ints = rays[tree.stops(origins, directions, query.distances[rays])]
        doubtful = np.isin(stopped, query.in_proxies[0]) if query.in_proxies else np.zeros(len(stopped), bool)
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
        ray, row, skipped = rays[ray[near]], rows[row[near]], np.maximum(along - 1.01 * radius, 0)[near]
        counted = ~query.starts_in(ray, row)
        # Starting at the sphere keeps float32 exact, however far off the ray began.
        self._trace_pairs(query, ray[counted], row[counted], skipped[counted], self._drawables.shadow_key)

    def _trace_pairs(self, query: _Query, ray: Ints, row: Ints, skipped: Floats, numbers: Ints) -> None:
        """Each ray, from `skipped` along it, against its row's mesh: that of the draw key which `numbers` gives it."""
        if not len(ray):
            return
        rows, which = np.unique(row, return_inverse=True)
        matrices, directions = self._drawables.world_from_mesh[rows], query.directions[ray]
        mesh_from_world = inverses(matrices[:, :3, :3])[which]
        starts = query.origins[ray] - matrices[which, :3, 3] + directions * skipped[:, None]
        starts, ways = (np.einsum("nij,nj->ni", mesh_from_world, vectors) for vectors in (starts, directions))
        stretch = np.maximum(length(ways), 1e-30)
        ways, distances = ways / stretch[:, None], np.minimum((query.distances[ray] - skipped) * stretch, 1e30)
        for key, pose, pairs in self._trees.by_shape(row, np.arange(len(row)), numbers):
            first = int(row[pairs[0]])
            if not (key.has_holes or key.transparent):
                stopped = self._meets(key.mesh, pose, first, starts[pairs], ways[pairs], distances[pairs])
                query.lit[ray[pairs[stopped]]] = False
                continue

            def identify(places: Ints, hits: Ints, owners: Ints = row[pairs]) -> tuple[Ints, Ints]:
                return owners[places], hits

            tree = self._trees.tree_of(key.mesh, pose, first)
            self._trace(query, tree, ray[pairs], starts[pairs], ways[pairs], distances[pairs], identify, query.counts)

    def _meets(
        self, mesh: Mesh, pose: Pose | None, row: int, origins: Floats, ways: Floats, distances: Floats
    ) -> Bools:
        """Which rays, in the mesh's space, meet any of it."""
        if pose and len(origins) < _RAYS_A_TREE and len(origins) * len(mesh.triangles) < _PAIRS:
            shape = welded(mesh)
            return crosses(posed_positions(shape, pose), shape.triangles, origins, ways, distances)
        return self._trees.tree_of(mesh, pose, row).stops(origins, ways, distances)

    def _trace(
        self,
        query: _Query,
        tree: Tree,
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
            casts &= query.by_models | ~query.starts_in(ray, rows)
            is_sheer = query.by_models | (met & (CUTOUT | TRANSLUCENT) != 0)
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
        for number, own in groups(
            (drawables.draw_key if query.by_models else drawables.shadow_key)[rows], np.arange(len(rows))
        ):
            key = drawables.keys[number]
            shares = let_through(key, drawables.material[rows[own]], triangles[own], u[own], v[own])
            if key.transparent and not query.glass:
                shares = shares.max(axis=1, keepdims=True) > _DARK
            np.multiply.at(query.light, rays[own], shares.astype(np.float32))
        query.lit[rays] &= query.light[rays].any(axis=1)


def _middle(points: Floats) -> Floats:
    """One of the points, about the middle of them all."""
    sample = points[:: max(len(points) // 64, 1)]
    middle: Floats = sample[length(sample - sample.mean(axis=0)).argmin()]
    return middle


def _just_past(origins: Floats, directions: Floats, distances: Floats, normals: Floats) -> Floats:
    """Distances far enough past hits that float32 rounding cannot find them again, even at a grazing angle."""
    slant = np.abs((normals * directions) @ _SUM) / (np.abs(normals) @ _SUM + 1e-37)
    past: Floats = distances + (np.abs(origins) @ _SUM + distances + 1e-6) * 1e-6 / np.maximum(slant, 0.01)
    return past
