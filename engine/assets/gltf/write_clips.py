"""Animators and their clips, written as glTF."""

import numpy as np

from engine.assets.clips import Clip, Track
from engine.assets.description import Node, Playback
from engine.assets.gltf.animations import CHANNELS, INTERPOLATIONS
from engine.assets.gltf.conforming import conforming_track
from engine.assets.gltf.document import Json
from engine.assets.gltf.packing import Packer

_PATHS = {channel: path for path, channel in CHANNELS.items()}
_INTERPOLATION_NAMES = {how: name for name, how in INTERPOLATIONS.items()}


def target_name(track: Track) -> str:
    """What a saved animator calls the track's target: the numbers of entities do not last."""
    return track.target if isinstance(track.target, str) else f"#{track.target or 'self'}"


class ClipWriter:
    """A clip that animators share is written once. Other tools see it move the first of them."""

    def __init__(self, packer: Packer, nodes: list[Node]) -> None:
        self._packer, self._nodes = packer, nodes
        self._players: dict[Clip, list[Playback]] = {}
        self._morphed: dict[tuple[int, int], list[int]] = {}
        """For each node that owns morph weights, and their count, the nodes whose meshes they bend."""
        for index, node in enumerate(nodes):
            if node.weights is not None:
                owner = index if node.weights_of is None else node.weights_of
                self._morphed.setdefault((owner, len(node.weights)), []).append(index)
            if node.playback:
                for clip in node.playback.clips:
                    self._players.setdefault(clip, []).append(node.playback)
        self._written = {clip: self._clip(clip) for clip in self._players}

    def animator(self, playback: Playback) -> Json:
        return {
            "clips": [self._written[clip] for clip in playback.clips],
            "targets": playback.targets,
            "playing": playback.playing,
            **playback.state,
            "rest": [[node, channel, values.tolist()] for (node, channel), values in playback.rest.items()],
        }

    def _clip(self, clip: Clip) -> int | Json:
        """Its index, or the clip itself if it moves nothing, since an animation must have a channel."""
        samplers: list[Json] = []
        channels: dict[tuple[int, str], Json] = {}
        exact: list[Json] = []
        for track in reversed(clip.tracks):  # Of two that move one thing, the later counts.
            name, path, allowed = target_name(track), _PATHS[track.channel], conforming_track(track)
            if nodes := [node for node in self._moved_by(clip, track) if (node, path) not in channels]:
                common = {"sampler": len(samplers), "extras": {"target": name}}
                channels |= {(node, path): {"target": {"node": node, "path": path}, **common} for node in nodes}
                samplers.append(self._sampler(allowed))
            if not nodes or allowed is not track:
                exact.append({"target": name, "path": path, "width": track.values.shape[1], **self._sampler(track)})
        entry = {"name": clip.name} | ({"extras": {"gnomon": {"tracks": exact[::-1]}}} if exact else {})
        if not channels:
            return entry
        return self._packer.add("animations", entry | {"samplers": samplers, "channels": [*channels.values()][::-1]})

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
            "input": self._packer.accessor(track.times, bounded=True),
            "output": self._packer.accessor(keys.reshape(-1, 1 if track.channel == "weights" else keys.shape[-1])),
            "interpolation": _INTERPOLATION_NAMES[track.interpolation],
        }
