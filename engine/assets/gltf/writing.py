"""A description of a world, written as glTF. What glTF has no place for goes in `extras`."""

import math

import numpy as np

from engine.assets.clips import Clip, Track
from engine.assets.description import AT_REST, Description, Lens, Light, Node, Playback, Skeleton
from engine.assets.gltf.animations import CHANNELS, INTERPOLATIONS
from engine.assets.gltf.attachments import LIGHT_KINDS
from engine.assets.gltf.document import FORMAT_VERSION, Json
from engine.assets.gltf.packing import Packer
from engine.assets.gltf.placements import FIELDS
from engine.assets.gltf.write_meshes import MeshWriter

_PATHS = {channel: path for path, channel in CHANNELS.items()}
_INTERPOLATION_NAMES = {how: name for name, how in INTERPOLATIONS.items()}
_LIGHT_TYPES = {kind: name for name, kind in LIGHT_KINDS.items()}


def encode(description: Description, binary: bool) -> bytes:
    """Each node may have one part at most, as an entity has one model."""
    packer = _Writer(description).packer
    return packer.as_glb() if binary else packer.as_gltf()


def target_name(track: Track) -> str:
    """What a saved animator calls the track's target: the numbers of entities do not last."""
    return track.target if isinstance(track.target, str) else f"#{track.target or 'self'}"


class _Writer:
    def __init__(self, description: Description) -> None:
        self.packer = Packer(
            {"version": "2.0", "generator": "Gnomon", "extras": {"gnomon": {"version": FORMAT_VERSION}}}
        )
        self._meshes, self._nodes = MeshWriter(self.packer), description.nodes
        self._players: dict[Clip, list[Playback]] = {}
        self._morphed: dict[tuple[int, int], list[int]] = {}
        """For each node that owns morph weights, and their count, the nodes whose meshes they bend."""
        for index, node in enumerate(self._nodes):
            if node.weights is not None:
                owner = index if node.weights_of is None else node.weights_of
                self._morphed.setdefault((owner, len(node.weights)), []).append(index)
            if node.playback:
                for clip in node.playback.clips:
                    self._players.setdefault(clip, []).append(node.playback)
        scene: Json = {}
        entries = [self._node(*pair) for pair in zip(self._nodes, description.placements.tolist(), strict=True)]
        for index, node in enumerate(self._nodes):
            self.packer.add("nodes", entries[index])
            holder, field = (scene, "nodes") if node.parent is None else (entries[node.parent], "children")
            holder.setdefault(field, []).append(index)
        self.packer.json["scene"] = self.packer.add("scenes", scene)

    def _node(self, node: Node, placement: list[float]) -> Json:
        entry: Json = {} if node.name is None else {"name": node.name}
        entry |= {field: placement[at] for field, at in FIELDS.items() if tuple(placement[at]) != AT_REST[at]}
        own: Json = {}
        if node.parts:
            entry["mesh"] = self._meshes.mesh(*node.parts[0])
        if node.weights is not None:
            entry["weights"] = node.weights.tolist()
        if skeleton := node.skeleton:
            entry["skin"] = self.packer.once("skins", skeleton, lambda: self._skin(skeleton))
        if node.lens:
            entry["camera"] = self.packer.add("cameras", _camera(node.lens))
            own["fov"] = node.lens.fov
        if node.target:
            own["target"] = self._meshes.texture(node.target)
        if light := node.light:
            self.packer.extend(entry, "KHR_lights_punctual", light=self.packer.add("lights", _light(light)))
            own["light"] = {"range": light.range, "angle": light.angle, "inner_angle": light.inner_angle}
        if node.proxy:
            own["proxy_mesh"] = self._meshes.mesh(node.proxy, None)
        if node.weights_of is not None:
            own["weights_of"] = node.weights_of
        if node.playback:
            own["animator"] = self._animator(node.playback)
        extras = node.extras | ({"gnomon": own} if own else {})
        return entry | ({"extras": extras} if extras else {})

    def _skin(self, skeleton: Skeleton) -> Json:
        binds = self.packer.accessor(skeleton.inverse_binds.transpose(0, 2, 1))
        return {"joints": skeleton.joints, "inverseBindMatrices": binds}

    def _animator(self, playback: Playback) -> Json:
        return {
            "clips": [self._clip(clip) for clip in playback.clips],
            "targets": playback.targets,
            "playing": playback.playing,
            **playback.state,
            "rest": [[node, channel, values.tolist()] for (node, channel), values in playback.rest.items()],
        }

    def _clip(self, clip: Clip) -> int:
        """A clip that animators share is written once. Other tools see it move the first of them."""

        def make() -> Json:
            samplers: list[Json] = []
            channels: list[Json] = []
            for track in clip.tracks:
                if nodes := self._moved_by(clip, track):
                    common = {"sampler": len(samplers), "extras": {"target": target_name(track)}}
                    channels += [{"target": {"node": node, "path": _PATHS[track.channel]}, **common} for node in nodes]
                    samplers.append(self._sampler(track))
            return {"name": clip.name, "samplers": samplers, "channels": channels}

        return self.packer.once("animations", clip, make)

    def _moved_by(self, clip: Clip, track: Track) -> list[int]:
        for playback in self._players[clip]:
            if (node := playback.targets.get(target_name(track))) is not None:
                if track.channel != "weights":
                    return [node]
                owner = self._nodes[node].weights_of
                return self._morphed.get((node if owner is None else owner, track.values.shape[1]), [])
        return []

    def _sampler(self, track: Track) -> Json:
        keys = track.values
        if track.tangents is not None:
            keys = np.stack([track.tangents[:, 0], keys, track.tangents[:, 1]], axis=1)
        return {
            "input": self.packer.accessor(track.times, bounded=True),
            "output": self.packer.accessor(keys.reshape(-1, 1 if track.channel == "weights" else keys.shape[-1])),
            "interpolation": _INTERPOLATION_NAMES[track.interpolation],
        }


def _camera(lens: Lens) -> Json:
    planes = {"znear": lens.near} | ({"zfar": lens.far} if lens.far else {})
    if lens.height:
        return {"type": "orthographic", "orthographic": {"xmag": lens.height / 2, "ymag": lens.height / 2, **planes}}
    return {"type": "perspective", "perspective": {"yfov": math.radians(lens.fov), **planes}}


def _light(light: Light) -> Json:
    entry: Json = {"type": _LIGHT_TYPES[light.kind], "color": light.color, "intensity": light.intensity}
    if light.range and light.kind != "sun":
        entry["range"] = light.range
    if light.kind == "spot":
        inner = min(light.inner_angle, 0.999 * light.angle)  # glTF wants it strictly the smaller.
        entry["spot"] = {"innerConeAngle": math.radians(inner), "outerConeAngle": math.radians(light.angle)}
    return entry
