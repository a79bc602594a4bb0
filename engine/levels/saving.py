"""Saves a world as glTF."""

import os
from collections import Counter
from pathlib import Path

import numpy as np

from engine.assets.description import Description, Lens, Light, Node, Part, Playback, Skeleton, parents_first
from engine.assets.files import PathLike, write_atomically
from engine.assets.gltf.write_clips import target_name
from engine.assets.gltf.writing import encode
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
from engine.components.transform_table import TABLE
from engine.core.errors import UsageError
from engine.levels.extras import extras_of
from engine.levels.loading import warn
from engine.systems.simulation.animation import names_under
from engine.world.world import World

_SAVED = {Transform, Name, Model, Camera, LightSource, ShadowCaster, ProxyMesh, Skin, Morph, Animator, Layers}


def save(world: World, path: PathLike) -> None:
    """Write the world to one .glb or .gltf file, which `load` brings back and other tools can open.

    A `GnomonWarning` names any components that the file cannot hold. If saving fails, an older file is left whole.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".glb", ".gltf"):
        raise UsageError(f"a world is saved as glTF, so {os.fspath(path)!r} must end in .glb or .gltf")
    world.sync()  # It refuses NaN, and skins and morphs that do not fit, by their entities' names.
    survey = _Survey(world)
    write_atomically(path, encode(survey.description, binary=suffix == ".glb"))
    if survey.left_out:
        listed = ", ".join(f"{name} ({count})" for name, count in sorted(survey.left_out.items()))
        warn(f"{os.fspath(path)}: saved without what it cannot hold: {listed}")


class _Survey:
    def __init__(self, world: World) -> None:
        self._world, transforms = world, world.all(Transform)
        parents = {entity: one.parent for entity, one in transforms.items() if one.parent in transforms}
        self._places = {entity: place for place, entity in enumerate(parents_first(sorted(transforms), parents))}
        self._skeletons: dict[int, Skeleton] = {}
        self._morph_owners = {
            id(morph): self._places[entity]
            for entity, morph in reversed(world.all(Morph).items())
            if self._bends(entity)
        }
        self.left_out = Counter(
            kind.__name__ if entity in transforms else f"{kind.__name__} with no Transform"
            for entity, components in world.entities.items()
            for kind in components
            if kind not in _SAVED or entity not in transforms
        )
        nodes = [self._node(entity) for entity in self._places]
        self.description = Description(nodes, TABLE[[transforms[entity].row for entity in self._places]], saved=True)

    def _bends(self, entity: int) -> bool:
        model = self._world.all(Model).get(entity)
        return bool(model and model.mesh.morph_count and entity in self._places)

    def _node(self, entity: int) -> Node:
        held, place = self._world.components(entity), self._places[entity]
        node = Node(held[Name].text if Name in held else None, self._places.get(held[Transform].parent))
        node.extras = extras_of(held)
        if model := held.get(Model):
            node.parts = (Part(model.mesh, model.material),)
            if model._hidden_by and not model.visible:
                levels = {one: level for level, one in enumerate((entity, *self._world.hierarchy.ancestors(entity)))}
                node.extras["hidden_by"] = sorted(levels.get(one, -1) for one in model._hidden_by)
            if model.material.shader:  # Loading a file never runs code from it.
                self.left_out["Material.shader"] += 1
        if camera := held.get(Camera):
            camera.check_planes()
            node.lens = Lens._make(getattr(camera, field) for field in Lens._fields)
            node.target = camera.target
        if light := held.get(LightSource):
            node.light = Light._make(getattr(light, field) for field in Light._fields)
            node.projected = light.texture
        if proxy := held.get(ProxyMesh):
            node.proxy = proxy.mesh
        if skin := held.get(Skin):
            if any(mesh and mesh.joints is not None for mesh in (model and model.mesh, node.proxy)):
                node.skeleton = self._skeleton(skin, place)
            else:
                self.left_out["Skin with no jointed mesh"] += 1
        if morph := held.get(Morph):
            if (owner := self._morph_owners.get(id(morph))) is None:
                self.left_out["Morph with no morphing Model"] += 1
            node.weights = morph.weights if self._bends(entity) else None
            node.weights_of = None if owner == place else owner
        if animator := held.get(Animator):
            node.playback = self._playback(entity, animator)
        return node

    def _skeleton(self, skin: Skin, place: int) -> Skeleton:
        """As in the picture, the entity itself stands in for a bone that was destroyed."""
        joints = tuple(self._places.get(joint, place) for joint in skin.joints)
        if id(skin) not in self._skeletons or self._skeletons[id(skin)].joints != joints:
            self._skeletons[id(skin)] = Skeleton(joints, np.asarray(skin.inverse_binds))
        return self._skeletons[id(skin)]

    def _playback(self, entity: int, animator: Animator) -> Playback:
        clips = [animator.clip(name) for name in animator.clips]
        known = names_under(self._world, entity) | animator.targets
        targets = {}
        for track in {track.target: track for clip in clips for track in clip.tracks}.values():
            target = known.get(track.target, 0) if isinstance(track.target, str) else track.target or entity
            targets[target_name(track)] = self._places.get(target)
        if not animator.has_only_clips:
            self.left_out["Animator's blends, layers and events"] += 1
        playing, time = animator.strongest_clip()
        state = {"loop": animator.loop, "speed": animator.speed, "time": time, "paused": animator.paused}
        rest = {
            (self._places[one], channel): old for (one, channel), old in animator.rest.items() if one in self._places
        }
        return Playback(clips, targets, playing, state, rest)
