"""What a file holds and what it will cost, in words: the text of `gnomon info`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.assets.description import Description, Lens, Node
from engine.assets.files import PathLike, Progress, one_line
from engine.assets.material import TEXTURE_SLOTS, Material
from engine.assets.reading import read
from engine.components.techniques import preset_name
from engine.geometry.arrays import Floats, box_corners, placed
from engine.geometry.lod import DENSE
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose, posed_positions
from engine.levels.exposure import light_scale
from engine.levels.extras import technique
from engine.world.draw_keys import DrawKey

_MOST_ROWS = 40
_MOST_POINTS = 2_000_000
"""A mesh whose copies have more vertices than this is measured by its box."""
_LEGEND = {
    "solid": "closed and wound outwards, so its volumes cost half the fill of an open mesh's",
    "closed": "closed but not all wound outwards, so its volumes cost as much as an open mesh's",
    "open": "has rims, which cast exactly too, at twice the fill of a solid",
    "cutout": "its holes need a map, so under a volume light it casts through one",
    "translucent": "casts a tinted or partial shadow",
    "posed": "skinned or morphed, so its shadow is redrawn whenever it bends",
    "dense": f"over {DENSE:,} triangles, so it casts through automatic detail levels",
}


def summarise(path: PathLike, *, root: PathLike | None = None, progress: Progress | None = None) -> str:
    """A file's size, cameras, lights, clips and meshes, and what each mesh will cost as a caster."""
    description = read(path, root, progress)
    nodes, warnings = description.nodes, list(description.warnings)
    parts = [part for node in nodes for part in node.parts]
    materials = {id(part.material): part.material for part in parts}.values()
    images = {id(one.pixels) for material in materials for slot in TEXTURE_SLOTS if (one := getattr(material, slot))}
    totals = {
        "node": len(nodes),
        "triangle": sum(len(part.mesh.triangles) for part in parts),
        "material": len(materials),
        "image": len(images),
    }
    playbacks = filter(None, [description.playback, *(node.playback for node in nodes)])
    clips = dict.fromkeys(clip for playback in playbacks for clip in playback.clips)
    lines = [
        f"{one_line(os.fspath(path))}: " + ", ".join(_counted(count, noun) for noun, count in totals.items()),
        *_extent(description),
        *_section("Cameras", [(_name(node), _lens(node.lens)) for node in nodes if node.lens]),
        *_section("Lights", _lights(description, warnings)),
        *_section("Clips", [(c.name, f"{c.duration:.2f} s", _counted(len(c.tracks), "track")) for c in clips]),
        *_meshes(nodes),
        *(_section("Warnings", [(warning,) for warning in warnings]) if warnings else ()),
    ]
    return "\n".join(lines)


def _extent(description: Description) -> list[str]:
    with np.errstate(all="ignore"):
        ends = [end for points in _points(description) for end in (points.min(axis=0), points.max(axis=0))]
        if not ends:
            return []
        low, high = np.min(ends, axis=0), np.max(ends, axis=0)
        size, start, end = ([f"{x:.5g}" for x in row] for row in _tidy(np.array([high - low, low, high])))
    return [f"Size: {' x '.join(size)}, from ({', '.join(start)}) to ({', '.join(end)})"]


def _tidy(numbers: Floats) -> Floats:
    """Rounding in turned nodes leaves specks where zeros are meant."""
    return np.where(np.abs(numbers) <= 1e-6 * numbers[0].max(), 0.0, numbers)


def _points(description: Description) -> Iterator[Floats]:
    """Batches of vertices, where they stand before any clip plays."""
    matrices, rigid = description.file_from_node, defaultdict(list)
    for index, node in enumerate(description.nodes):
        for mesh, _ in node.parts:
            weights = node.weights if mesh.morph_count and node.weights is not None and node.weights.any() else None
            if node.skeleton and mesh.joints is not None:
                bones = matrices[list(node.skeleton.joints)] @ node.skeleton.inverse_binds
                yield posed_positions(mesh, Pose(joints=bones, morph_weights=weights))
            elif weights is not None:
                yield placed(posed_positions(mesh, Pose(joints=None, morph_weights=weights)), matrices[[index]])
            else:
                rigid[mesh].append(index)
    for mesh, users in rigid.items():
        is_exact = len(users) == 1 or len(users) * len(mesh.positions) <= _MOST_POINTS
        yield placed(mesh.positions if is_exact else box_corners(mesh.bounds), matrices[users])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _name(node: Node) -> str:
    return node.name or "(unnamed)"


def _lens(lens: Lens) -> str:
    view = f"orthographic, {lens.height:g} high" if lens.height else f"perspective, {lens.fov:.4g} degrees"
    return f"{view}, from {lens.near:g} to {f'{lens.far:g}' if lens.far else 'infinity'}"


def _lights(description: Description, warnings: list[str]) -> list[Sequence[str]]:
    scale = 1.0 if description.saved else light_scale(description)
    return [
        (
            _name(node),
            light.kind,
            f"intensity {light.intensity:g}" + f", loaded as {light.intensity * scale:.3g}" * (scale != 1),
            f"range {light.range:g}" if light.range else "no range" * (light.kind != "sun"),
            f"shadows: {preset_name(technique(node.extras, warnings.append))}",
        )
        for node in description.nodes
        if (light := node.light)
    ]


def _meshes(nodes: list[Node]) -> list[str]:
    uses = Counter(part.mesh for node in nodes for part in node.parts)
    first = {part.mesh: (node, part.material) for node in reversed(nodes) for part in node.parts}
    dearest = sorted(uses, key=lambda mesh: -len(mesh.triangles) * uses[mesh])
    traits = {mesh: _traits(mesh, first[mesh][1]) for mesh in dearest[:_MOST_ROWS]}
    rows = [
        (
            _name(first[mesh][0]),
            _counted(uses[mesh], "use"),
            _counted(len(mesh.triangles), "triangle"),
            _counted(len(mesh.topology.edges), "edge"),
            ", ".join(own),
        )
        for mesh, own in traits.items()
    ]
    lines = _section("Meshes, dearest caster first", rows)
    if len(dearest) > len(rows):
        lines.append(f"  and {len(dearest) - len(rows):,} more")
    shown = {trait for own in traits.values() for trait in own}
    return lines + ["", *(f"  {trait}: {text}" for trait, text in _LEGEND.items() if trait in shown)] * bool(shown)


def _traits(mesh: Mesh, material: Material) -> list[str]:
    key = DrawKey.of(mesh, material, posed=mesh.joints is not None or mesh.morph_count > 0)
    shape = "solid" if mesh.topology.solid else "closed" if mesh.topology.closed else "open"
    others = {
        "cutout": key.has_holes,
        "translucent": key.transparent and not key.has_holes,
        "posed": key.posed,
        "dense": len(mesh.triangles) > DENSE,
    }
    return [shape, *(trait for trait, applies in others.items() if applies)]


def _section(title: str, rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    table = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return ["", f"{title}:{' none' * (not table)}", *table]
