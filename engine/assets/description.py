"""What a file holds, whatever its format, before any of it is an entity."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.assets.clips import Clip
from engine.assets.files import Stamp, stamp
from engine.assets.material import TEXTURE_SLOTS, Material, RenderTexture, Texture
from engine.geometry.arrays import Floats
from engine.geometry.mesh import Mesh
from engine.geometry.rotations import compose

AT_REST: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0)
"""The position, rotation and scale that move nothing."""


def parents_first(members: Iterable[int], parents: Mapping[int, int | None]) -> list[int]:
    """The members in their own order, but with any parent moved ahead of its children."""
    order: dict[int, None] = {}
    for member in members:
        line: list[int] = []
        link: int | None = member
        while link is not None and link not in order:
            line.append(link)
            link = parents.get(link)
        order |= dict.fromkeys(reversed(line))
    return list(order)


class Part(NamedTuple):
    mesh: Mesh
    material: Material


class Lens(NamedTuple):
    """A camera, with the fields and units of `Camera`."""

    fov: float
    near: float
    far: float | None
    height: float | None


class Light(NamedTuple):
    """A light, with the fields of `LightSource`, but in the file's own unit of intensity."""

    kind: Literal["sun", "point", "spot"]
    color: tuple[float, ...]
    intensity: float
    range: float | None
    angle: float
    inner_angle: float


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints: tuple[int, ...]
    """Nodes."""
    inverse_binds: Floats


@dataclass
class Playback:
    """An `Animator`, with nodes in place of entities."""

    clips: list[Clip]
    targets: Mapping[str, int | None]
    """None for one that had been destroyed."""
    playing: str | None = None
    state: dict[str, Any] = field(default_factory=dict)
    """Its time, speed, loop and paused."""
    rest: dict[tuple[int, str], Floats] = field(default_factory=dict)


@dataclass(slots=True)
class Node:
    name: str | None = None
    parent: int | None = None
    """An earlier node."""
    parts: tuple[Part, ...] = ()
    extras: dict[str, Any] = field(default_factory=dict)
    """Custom properties: the node's own, over those of its mesh, camera and light."""
    lens: Lens | None = None
    light: Light | None = None
    skeleton: Skeleton | None = None
    weights: Floats | None = None
    """Of its morph targets."""
    # Only saved worlds have the rest.
    weights_of: int | None = None
    """The node whose morph weights it shares."""
    proxy: Mesh | None = None
    playback: Playback | None = None
    target: RenderTexture | None = None
    """Its camera's."""
    projected: Texture | None = None
    """Its light's."""


@dataclass
class Description:
    nodes: list[Node]
    placements: Floats
    """(nodes, 10): each one's position, rotation and scale in its parent."""
    playback: Playback | None = None
    """The clips of the file as a whole."""
    saved: bool = False
    """Whether it is a saved world, whose lights are in the engine's units already."""
    warnings: list[str] = field(default_factory=list)
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    """Every file that was read or looked for."""
    size: int = 0
    """Roughly how many bytes it takes up."""
    _whole_meshes: dict[tuple[int, bool], Mesh] = field(default_factory=dict)

    @property
    def stale(self) -> bool:
        """Whether the file, or one that it names, has changed since it was read."""
        return any(stamp(path) != then for path, then in self.stamps.items())

    def assets(self) -> set[object]:
        """The meshes, textures and clips that all loads of it share."""
        parts = {id(part): part for node in self.nodes for part in node.parts}.values()
        playbacks = [self.playback, *(node.playback for node in self.nodes)]
        return {
            *(part.mesh for part in parts),
            *(node.proxy for node in self.nodes),
            *(getattr(part.material, slot) for part in parts for slot in TEXTURE_SLOTS),
            *(clip for playback in playbacks if playback for clip in playback.clips),
        } - {None}

    @cached_property
    def file_from_node(self) -> Floats:
        """(nodes, 4, 4). Each round doubles its reach up the tree, so deep chains are quick too."""
        matrices = compose(self.placements)
        above = np.array([-1 if node.parent is None else node.parent for node in self.nodes], int)
        with np.errstate(over="ignore", invalid="ignore"):
            while len(unfinished := (above >= 0).nonzero()[0]):
                matrices[unfinished] = matrices[above[unfinished]] @ matrices[unfinished]
                above[unfinished] = above[above[unfinished]]
        return matrices

    def whole_mesh(self, node: int, placed: bool) -> Mesh:
        """A node's parts as one mesh, in its own space, or `placed` in its parent's."""
        if (node, placed) not in self._whole_meshes:
            meshes = [part.mesh for part in self.nodes[node].parts]
            mesh = meshes[0] if len(meshes) == 1 else Mesh.merged(meshes)
            if placed and mesh.joints is None and tuple(self.placements[node]) != AT_REST:
                mesh = mesh.transformed(compose(self.placements[node : node + 1])[0])
            self._whole_meshes[node, placed] = mesh
        return self._whole_meshes[node, placed]
