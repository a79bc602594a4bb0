"""What keeps the sky's light out: the large casters that are at rest, and any floor that does not cast.

Embree holds Python's lock while it builds a tree. So what comes or moves in mid-game goes into small trees of its own,
and what leaves a large tree stays there as a ghost, which rays pass through.
"""

from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot, groups, length, normalized, placed
from engine.geometry.mesh import Mesh
from engine.shadows.embree import Tree
from engine.shadows.texels import let_through
from engine.world.draw_keys import NONE, DrawKey
from engine.world.extraction import DOUBLE_SIDED, POSED, TRANSPARENT, Drawables

SMALLEST_BLOCKER, _SMALLEST_FLOOR, _LARGEST_WORN = 0.75, 1.5, 2.0
"""Radii, in spacings of the finest probes."""
_THINNEST = 0.3
"""Half the width of what is more than a pole or a sword, in the same."""
_MOST_TRIANGLES = 800_000
"""Beyond this, those that look smallest from the eye are left out."""
_SMALL_TREE = 12_000
_MIXERS = np.random.default_rng(0).integers(1 << 62, size=16) * 2 + 1
_SPOTS = np.array([(u + 1 / 3, v + 1 / 3) for u in range(5) for v in range(5 - u)]) / 5
"""Spread over a triangle."""


class Candidates(NamedTuple):
    """A copy of the rows that may block, which a thread can read while the game goes on."""

    keys: dict[int, DrawKey]
    numbers: Ints
    serials: Ints
    matrices: Floats
    materials: Floats
    boxes: Floats
    """(n, 2, 3): centres and half sizes."""
    is_floor: Bools
    is_two_sided: Bools

    @staticmethod
    def rows_of(drawables: Drawables, spacing: float) -> Ints:
        rows = (drawables.bounds.radius >= SMALLEST_BLOCKER * spacing).nonzero()[0]
        bounds, flags = drawables.bounds[rows], drawables.flags.take(rows)
        is_wide = np.minimum(bounds.half[0], bounds.half[2]) > np.maximum(2 * bounds.half[1], _SMALLEST_FLOOR * spacing)
        is_floor = is_wide & (drawables.draw_key.take(rows) != NONE) & (flags & TRANSPARENT == 0)
        is_worn = drawables.poses.on_bones().take(rows) & (bounds.radius < _LARGEST_WORN * spacing)
        rows = rows[((drawables.shadow_key.take(rows) != NONE) | is_floor) & (flags & POSED == 0) & ~is_worn]
        widths = np.sort(drawables.local_bounds[rows, 3:6], axis=1)[:, 1] * drawables.stretch.take(rows)
        blocking: Ints = rows.compress(widths >= _THINNEST * spacing)
        return blocking

    @staticmethod
    def of(drawables: Drawables, rows: Ints) -> "Candidates":
        is_floor = drawables.shadow_key.take(rows) == NONE
        numbers = np.where(is_floor, drawables.draw_key.take(rows), drawables.shadow_key.take(rows))
        return Candidates(
            dict(drawables.keys.by_number),
            numbers,
            drawables.keys.serials.take(numbers),
            drawables.world_from_mesh.take(rows, axis=0),
            drawables.material.take(rows),
            drawables.bounds.numbers[:6].take(rows, axis=1).T.reshape(-1, 2, 3),
            is_floor,
            drawables.flags.take(rows) & DOUBLE_SIDED != 0,
        )

    def fingerprints(self) -> Ints:
        """Equal for as long as a row keeps its shape and its place."""
        bits = self.matrices.reshape(-1, 16).view(np.int64)
        prints: Ints = (bits ^ bits >> 32) @ _MIXERS + self.serials * _MIXERS[0] + self.is_two_sided
        return prints


class Hits(NamedTuple):
    distance: Floats
    """Infinite for a ray that gets out."""
    normal: Floats
    """On the ray's side, and of no particular length."""
    is_inside: Bools
    """Whether it met the back of something one-sided."""


class _Group:
    """Some blockers in one tree."""

    def __init__(self, found: Candidates, places: Ints, prints: Ints) -> None:
        self.prints, self.is_floor = prints.take(places), bool(found.is_floor[places[0]])
        self.is_live = np.ones(len(places), bool)
        positions, triangles, owners, one_sided, count = [], [], [], [], 0
        for number, alike in groups(found.numbers.take(places), np.arange(len(places))):
            key, own = found.keys[number], places.take(alike)
            mesh, matrices = _solid_part(key, found.materials[own[:1]]), found.matrices.take(own, axis=0)
            positions.append(placed(mesh.positions, matrices))
            wound = np.where(np.linalg.det(matrices)[:, None, None] < 0, mesh.triangles[:, ::-1], mesh.triangles)
            triangles.append(
                (wound + (count + len(mesh.positions) * np.arange(len(own)))[:, None, None]).reshape(-1, 3)
            )
            owners.append(alike.astype(np.int32).repeat(len(mesh.triangles)))
            one_sided.append((~found.is_two_sided.take(own) & (mesh is key.mesh)).repeat(len(mesh.triangles)))
            count += len(positions[-1])
        self._owners, self._is_one_sided = np.concatenate(owners), np.concatenate(one_sided)
        self.size = len(self._owners)
        centers, halves = found.boxes.take(places, axis=0).transpose(1, 0, 2)
        low, high = (centers - halves).min(axis=0), (centers + halves).max(axis=0)
        self._tree = Tree(np.concatenate(positions), np.concatenate(triangles), (low + high) / 2)
        self._radius = float(length(high - low)) * 0.51

    def shorten(self, origins: Floats, directions: Floats, among: Ints | None, hits: Hits) -> None:
        """Put in `hits` whatever these rays meet here before what is there already."""
        starts = (origins - self._tree.center).astype(np.float32)
        rays = np.arange(len(starts)) if among is None else among
        if among is not None or self.size <= _SMALL_TREE:
            along, squared = dot(starts, directions), dot(starts, starts) - self._radius**2
            rays = rays[((squared < 0) | (along < 0) & (along * along > squared)).take(rays)]
        travelled, strides = np.zeros((2, len(rays)), np.float32)
        while len(rays):
            ways = directions.take(rays, axis=0)
            left = np.minimum(hits.distance.take(rays), 1e30) - travelled
            met = self._tree.scene.run(starts.take(rays, axis=0) + ways * travelled[:, None], ways, left, output=1)
            stopped = (met["primID"] >= 0).nonzero()[0]
            triangles, rays = met["primID"].take(stopped), rays.take(stopped)
            gone, strides = met["tfar"].take(stopped), strides.take(stopped)
            travelled = travelled.take(stopped) + gone
            # A ray in the plane of a removed face meets it again at once, all the way along.
            strides = np.where(gone < strides, 2 * strides, 1e-4 * travelled + 1e-6 * self._radius)
            is_real = self.is_live.take(self._owners.take(triangles))
            real, stopped = rays[is_real], stopped[is_real]
            normals = met["Ng"].take(stopped, axis=0)
            is_behind = dot(normals, ways.take(stopped, axis=0)) > 0
            hits.distance[real], hits.normal[real] = travelled[is_real], normals * (1 - 2 * is_behind[:, None])
            hits.is_inside[real] = is_behind & self._is_one_sided.take(triangles[is_real])
            rays, travelled, strides = rays[~is_real], (travelled + strides)[~is_real], strides[~is_real]


def _solid_part(key: DrawKey, material: Floats) -> Mesh:
    """A cutout's or a pane's triangles, each shrunk to the share of it that stops light."""
    if key.is_proxy or not (key.has_holes or key.transparent):
        return key.mesh
    count = len(key.mesh.triangles)
    u, v = np.tile(_SPOTS, (count, 1)).T
    passed = let_through(key, material.repeat(len(u)), np.arange(count).repeat(len(_SPOTS)), u, v)
    corners = key.mesh.positions[key.mesh.triangles]
    middles, solid = corners.mean(axis=1, keepdims=True), 1 - passed.reshape(count, -1).mean(axis=1).clip(0, 1)
    return Mesh((middles + (corners - middles) * np.sqrt(solid)[:, None, None]).reshape(-1, 3))


class Blockers:
    def __init__(self) -> None:
        self._groups: list[_Group] = []
        self._prints: Ints = np.zeros(0, np.int64)
        self._boxes: Floats = np.zeros((0, 2, 3))
        self.box: Floats | None = None
        """The (2, 3) corners round all that stands above the ground, if anything does."""
        self.has_ground = False
        self.is_partial = False
        """Whether there were too many to keep, so that which are kept depends on the eye."""

    def update(self, found: Candidates, eye: Floats, at_once: bool) -> Floats:
        """Returns the boxes that have come or gone. `at_once` makes one tree of all, however long that takes."""
        prints = found.fingerprints()
        sizes = np.zeros(max(found.keys, default=0) + 1, int)
        sizes[[*found.keys]] = [0 if key.unlit else len(key.mesh.triangles) for key in found.keys.values()]
        sizes = sizes.take(found.numbers)
        chosen = sizes.nonzero()[0]
        self.is_partial = bool(sizes.take(chosen).sum() > _MOST_TRIANGLES)
        if self.is_partial:
            centers, halves = found.boxes.take(chosen, axis=0).transpose(1, 0, 2)
            chosen = chosen.take((length(centers - eye) / length(halves)).argsort(kind="stable"))
            chosen = np.sort(chosen[sizes.take(chosen).cumsum() <= _MOST_TRIANGLES])

        old_prints, old_boxes = self._prints, self._boxes
        self._prints, self._boxes = prints.take(chosen), found.boxes.take(chosen, axis=0)
        changed = [old_boxes[~np.isin(old_prints, self._prints)], self._boxes[~np.isin(self._prints, old_prints)]]
        if any(map(len, changed)):
            self._regroup(found, chosen, prints, sizes, at_once)
            self._measure(found.is_floor.take(chosen))
        return np.concatenate(changed)

    def _regroup(self, found: Candidates, chosen: Ints, prints: Ints, sizes: Ints, at_once: bool) -> None:
        for group in self._groups:
            group.is_live = np.isin(group.prints, self._prints)
        self._groups = [
            group
            for group in self._groups
            if not at_once and (group.is_live.any() if group.size > _SMALL_TREE else group.is_live.all())
        ]
        if self._groups and (smallest := min(self._groups, key=lambda group: group.size)).size < _SMALL_TREE / 2:
            self._groups.remove(smallest)  # To be built again with the newcomers, so that trees do not pile up.
        held = np.concatenate([prints[:0], *(group.prints for group in self._groups)])
        new = chosen[~np.isin(prints.take(chosen), held)]
        for _, alike in groups(found.is_floor.take(new), new):
            alike = alike.take(found.boxes[alike, 0, 0].argsort(kind="stable"))
            trees = sizes.take(alike).cumsum() // _SMALL_TREE * (not at_once)
            self._groups += [_Group(found, places, prints) for _, places in groups(trees, alike)]
        self._groups.sort(key=lambda group: -group.size)

    def _measure(self, is_floor: Bools) -> None:
        centers, halves = self._boxes.transpose(1, 0, 2)
        low, high = centers - halves, centers + halves
        is_flat = halves[:, 1] < 0.05 * halves[:, ::2].min(axis=1)
        is_ground = is_floor | is_flat & (low[:, 1] <= low[:, 1].min(initial=np.inf))
        self.has_ground = bool(is_ground.any())
        self.box = None if is_ground.all() else np.array([low[~is_ground].min(axis=0), high[~is_ground].max(axis=0)])

    def cast(self, origins: Floats, directions: Floats, reach: Floats | float = np.inf, any_way: bool = False) -> Hits:
        """Along unit directions. Floors that do not cast stop only rays that go down, unless they do `any_way`."""
        count, directions = len(origins), directions.astype(np.float32)
        limits = np.broadcast_to(np.asarray(reach, np.float32), count)
        hits = Hits(limits.copy(), np.zeros((count, 3), np.float32), np.zeros(count, bool))
        for group in self._groups:
            among = (directions[:, 1] < 0).nonzero()[0] if group.is_floor and not any_way else None
            group.shorten(origins, directions, among, hits)
        hits.distance[hits.distance >= limits] = np.inf
        return hits

    def is_clear(self, starts: Floats, ends: Floats) -> Bools:
        clear: Bools = np.isinf(self.cast(starts, normalized(ends - starts), length(ends - starts), True).distance)
        return clear
