"""Turns a description's nodes into entities and components."""

import copy
import dataclasses
from itertools import islice
from typing import Any

import esper
import numpy as np

from engine.assets.description import Description, Node, Part, Playback, Skeleton
from engine.assets.files import Progress
from engine.assets.material import TEXTURE_SLOTS, Material, RenderTexture
from engine.components.animator import Animator
from engine.components.camera import Camera
from engine.components.deformers import Morph, Skin
from engine.components.layers import Layers
from engine.components.light_source import LightSource
from engine.components.model import Model
from engine.components.name import Name
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.transform import Transform
from engine.components.transform_journal import note_writes
from engine.components.transform_table import TABLE
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.geometry.mesh import Mesh
from engine.levels.extras import Warn, setting, settings, technique
from engine.world.world import World

_NODES_A_REPORT = 2000
_NO_ENTITY = 0
_MOST_LEVELS = 256  # So that a long hidden chain loads in linear time.
_PLAIN_CASTER = ShadowCaster().__getstate__()


class Spawner:
    """Spawns one description once. Meshes, textures and clips are shared; all that can change is its own."""

    def __init__(self, world: World, description: Description, light_scale: float) -> None:
        self._world, self._description, self._light_scale = world, description, light_scale
        self._nodes = description.nodes
        self._root: int | None = None
        self._entities: list[int] = []
        self._materials: dict[int, Material] = {}
        self._plain_models: dict[int, dict[str, Any]] = {}
        self._targets: dict[RenderTexture, RenderTexture] = {}
        self._morphs: dict[int, Morph] = {}
        self._skinned: list[tuple[int, Skeleton]] = []
        self.warnings: dict[str, None] = {}
        self._proxy_nodes = self._find_proxies()
        self._stand_ins = set(self._proxy_nodes.values())

    def spawn(self, name: str, progress: Progress) -> int:
        root = self._root = self._world.spawn(Transform(), Name(name))
        rows = []
        for index, node in enumerate(self._nodes):
            if not index % _NODES_A_REPORT:
                progress(0.7 + 0.3 * index / len(self._nodes), "spawning")
            transform = Transform(parent=root if node.parent is None else self._entities[node.parent])
            rows.append(transform.row)
            self._entities.append(self._spawn_node(index, node, transform))
        TABLE[rows] = self._description.placements
        note_writes(rows)  # `progress` may have drawn a frame.

        # Bones and targets can come later in the file than what uses them.
        skins: dict[Skeleton, Skin] = {}
        for entity, skeleton in self._skinned:
            if skeleton not in skins:
                skins[skeleton] = Skin([self._entities[joint] for joint in skeleton.joints], skeleton.inverse_binds)
            esper.add_component(entity, skins[skeleton])
        playbacks = [(root, self._description.playback)]
        playbacks += [(entity, node.playback) for entity, node in zip(self._entities, self._nodes, strict=True)]
        for entity, playback in playbacks:
            if playback:
                esper.add_component(entity, self._animator(playback))
        return root

    def undo(self) -> None:
        if self._root is not None:
            self._world.destroy(self._root)

    def _spawn_node(self, index: int, node: Node, transform: Transform) -> int:
        components: list[object] = [transform] if node.name is None else [transform, Name(node.name)]
        if node.lens:
            chosen = settings(Camera, node.extras, self._warner(node))
            components.append(Camera(*node.lens, target=node.target and self._target(node.target), **chosen))
        if node.extras and (layers := settings(Layers, node.extras, self._warner(node))):
            components.append(Layers(*layers["names"]))
        if node.light:
            chosen = {"source_radius": 0.0, **settings(LightSource, node.extras, self._warner(node))}
            chosen |= node.light._replace(intensity=node.light.intensity * self._light_scale)._asdict()
            chosen["texture"] = node.projected
            components.append(LightSource(**chosen, shadows=technique(node.extras, self._warner(node))))
        morph = self._morph(index if node.weights_of is None else node.weights_of)
        shared = [morph] if morph else []
        parts = () if index in self._stand_ins else node.parts
        bundles = self._parts(index, node, parts)
        if len(bundles) == 1:
            holders = [entity := self._world.spawn(*components, *shared, *bundles[0])]
        else:
            entity = self._world.spawn(*components, *shared)
            holders = [self._world.spawn(Transform(parent=entity), *shared, *bundle) for bundle in bundles]
        if node.extras and (levels := setting(node.extras, "hidden_by", checks.array, self._warner(node))) is not None:
            self._note_hiders(entity, holders, levels.ravel().tolist())
        if node.skeleton:
            self._skinned += [(holder, node.skeleton) for holder in holders if self._has_joints(holder)]
        return entity

    def _note_hiders(self, entity: int, holders: list[int], levels: list[float]) -> None:
        """So that `App.show` undoes an `App.hide` that was saved. Each level counts parents up from the node."""
        lineage = dict(enumerate((entity, *islice(self._world.hierarchy.ancestors(entity), _MOST_LEVELS))))
        hiders = frozenset(lineage.get(int(level), _NO_ENTITY) for level in levels)
        for model in map(self._world.all(Model).get, holders):
            if model and not model.visible:
                model._hidden_by = hiders

    def _has_joints(self, entity: int) -> bool:
        held = self._world.components(entity)
        meshes = (held[kind].mesh for kind in (Model, ProxyMesh) if kind in held)
        return any(mesh and mesh.joints is not None for mesh in meshes)

    def _parts(self, index: int, node: Node, parts: tuple[Part, ...]) -> list[list[object]]:
        """The model, caster and proxy of each part."""
        if not node.extras:
            return [self._plain_part(part) for part in parts]
        warn = self._warner(node)
        seen, casting, proxying = (settings(kind, node.extras, warn) for kind in (Model, ShadowCaster, ProxyMesh))
        bundles: list[list[object]] = [[Model(mesh, self._material(material), **seen)] for mesh, material in parts]
        casts = setting(node.extras, "casts_shadows", checks.flag, warn)
        by_hand = node.proxy or self._proxy_mesh(index)
        if not parts:
            if not (by_hand or self._description.saved):
                return []
            bundles = [[]]
        sizes = [len(part.mesh.triangles) for part in parts] or [1]
        casters, enabled = bundles, proxying.get("enabled", True)
        if by_hand:
            casters = [bundles[int(np.argmax(sizes))]]  # One proxy casts for all of the parts.
            casters[0].append(ProxyMesh(by_hand, enabled=enabled))
        elif "triangles" in proxying:
            for bundle, size in zip(bundles, sizes, strict=True):
                own_share = max(proxying["triangles"] * size // sum(sizes), 4)
                bundle.append(ProxyMesh(triangles=own_share, enabled=enabled))
        if casts or (casts is None and parts):
            for bundle in casters:
                bundle.append(ShadowCaster(**casting))
        return bundles

    def _plain_part(self, part: Part) -> list[object]:
        """Most nodes are like this, and checking the same fields for each of them would take a fifth of the load."""
        if (fields := self._plain_models.get(id(part))) is None:
            fields = self._plain_models[id(part)] = Model(part.mesh, self._material(part.material)).__getstate__()
        model, caster = Model.__new__(Model), ShadowCaster.__new__(ShadowCaster)
        vars(model).update(fields)
        vars(caster).update(_PLAIN_CASTER)
        return [model, caster]

    def _find_proxies(self) -> dict[int, int]:
        """For each node whose extras name a proxy, that node. Its own child of that name comes before any other."""
        asking = {index: node for index, node in enumerate(self._nodes) if node.parts and "proxy" in node.extras}
        found: dict[int, int] = {}
        named: dict[tuple[Any, int | None], int] = {}
        for index, node in enumerate(self._nodes if asking else ()):
            if node.parts and node.name:
                named.setdefault((node.name, None), index)
                named.setdefault((node.name, node.parent), index)
        for index, node in asking.items():
            name = str(node.extras["proxy"])
            if (proxy := named.get((name, index), named.get((name, None), index))) != index:
                found[index] = proxy
            else:
                others = [other for other, _ in named if other != node.name]
                self._warner(node)(f"no other node with a mesh is named {name!r}: {suggestion(name, others)}")
        return found

    def _proxy_mesh(self, index: int) -> Mesh | None:
        """A child is taken where it stands. Any other node lends only its mesh, so that one can serve many models."""
        if (proxy := self._proxy_nodes.get(index)) is None:
            return None
        mesh = self._description.whole_mesh(proxy, placed=self._nodes[proxy].parent == index)
        skeleton, weights = self._nodes[index].skeleton, self._nodes[index].weights
        if (skeleton and mesh.joints is not None and mesh.joints.max() >= len(skeleton.joints)) or (
            weights is not None and mesh.morph_count not in (0, len(weights))
        ):
            raise UsageError(f"the proxy {self._nodes[proxy].name!r} has other joints or morph targets than its model")
        return mesh

    def _material(self, material: Material) -> Material:
        if id(material) not in self._materials:
            own = self._materials[id(material)] = copy.copy(material)
            for slot in TEXTURE_SLOTS:
                if isinstance(texture := getattr(own, slot), RenderTexture):
                    setattr(own, slot, self._target(texture))
        return self._materials[id(material)]

    def _target(self, texture: RenderTexture) -> RenderTexture:
        """Cameras draw into it, so each load needs its own."""
        if texture not in self._targets:
            fields = {field.name: getattr(texture, field.name) for field in dataclasses.fields(texture)[1:]}
            self._targets[texture] = RenderTexture(texture.size, **fields)
        return self._targets[texture]

    def _morph(self, index: int) -> Morph | None:
        """A node and the entities of its parts hold the very same one."""
        if (weights := self._nodes[index].weights) is not None and index not in self._morphs:
            self._morphs[index] = Morph(weights)
        return self._morphs.get(index)

    def _animator(self, playback: Playback) -> Animator:
        targets = {
            name: _NO_ENTITY if node is None else self._entities[node] for name, node in playback.targets.items()
        }
        animator = Animator(playback.clips, targets)
        if playback.playing is not None:
            animator.play(playback.playing)
        for field, value in playback.state.items():
            setattr(animator, field, value)
        animator.rest.update({(self._entities[node], channel): old for (node, channel), old in playback.rest.items()})
        return animator

    def _warner(self, node: Node) -> Warn:
        called = f"node {node.name!r}" if node.name else "a node"
        return lambda message: self.warnings.setdefault(f"the extras of {called} are partly ignored: {message}")
