"""glTF animations, as clips."""

from collections import Counter

from engine.assets.clips import Channel, Clip, Interpolation, Track
from engine.assets.description import Node, Playback
from engine.assets.gltf.accessors import accessor
from engine.assets.gltf.document import MALFORMED, Document, Json, extras, malformed, modest, natural
from engine.core import checks
from engine.core.errors import UsageError

CHANNELS: dict[str, Channel] = {
    "translation": "position",
    "rotation": "rotation",
    "scale": "scale",
    "weights": "weights",
}
INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}

_interpolation = checks.one_of(*INTERPOLATIONS)


class Animations:
    """Tracks name their nodes, so that a clip also fits another file's skeleton with the same names.

    Args:
        places: for each glTF node in the scene, its place in `nodes`.
    """

    def __init__(self, document: Document, nodes: list[Node], places: dict[int, int]) -> None:
        saved = document.is_as_saved
        self._document, self._nodes, self._places, self._saved = document, nodes, places, saved
        self._uses_of_name = Counter(node.name for node in nodes)
        self._targets: dict[str, int] = {}
        self._clips: list[Clip] = []
        count, taken = len(document.table("animations")), set()
        for index in range(count):
            document.source.progress(0.6 + 0.1 * index / count, "reading clips")
            entry = document.entry("animations", index)
            name = str(entry.get("name", index) if saved else entry.get("name") or index)
            while name in taken and not saved:  # A saved world has many animators, each with names of its own.
                name = f"{name}#{index}"
            taken.add(name)
            try:
                tracks = [self._track(entry["samplers"], channel) for channel in entry["channels"]]
                tracks += self._exact_tracks(entry)
            except MALFORMED as error:
                raise malformed(f"animations[{index}]", error) from None
            self._clips.append(Clip(name, filter(None, tracks)))

    def of_file(self) -> Playback | None:
        return Playback(self._clips, self._targets) if self._clips and not self._saved else None

    def of_animator(self, saved: Json) -> Playback:
        """One of a saved world's animators."""
        clips = [self._saved_clip(clip) for clip in saved["clips"]]
        rest = {}
        for node, channel, values in saved["rest"]:
            pose = Track(None, channel, [0], [[modest("a rest pose", value) for value in values]])
            rest[self._places[node], channel] = pose.values[0]
        targets = {name: None if node is None else self._places[node] for name, node in saved["targets"].items()}
        state = {field: checks.flag(field, saved[field]) for field in ("loop", "paused")}
        state |= {field: modest(field, saved[field]) for field in ("speed", "time")}
        return Playback(clips, targets, saved["playing"], state, rest)

    def _saved_clip(self, clip: int | Json) -> Clip:
        if isinstance(clip, dict):
            return Clip(clip["name"], self._exact_tracks(clip))
        self._document.entry("animations", clip)
        return self._clips[clip]

    def _exact_tracks(self, entry: Json) -> list[Track]:
        """Those of a saved clip that no channel can hold as they are. They take the place of any that tries."""
        tracks = self._document.own(entry).get("tracks", ())
        return [self._keys(one["target"], CHANNELS[one["path"]], one, natural(one, "width")) for one in tracks]

    def _track(self, samplers: list[Json], channel: Json) -> Track | None:
        target = channel["target"]
        if "node" not in target or target["path"] not in CHANNELS:
            self._document.source.warn("only positions, rotations, scales and morph weights are animated")
            return None
        self._document.entry("nodes", target["node"])
        if (place := self._places.get(target["node"])) is None:
            return None
        node, kind = self._nodes[place], CHANNELS[target["path"]]
        if kind == "weights" and node.weights is None:
            return None
        name = node.name if node.name and self._uses_of_name[node.name] == 1 else f"{node.name or ''}#{place}"
        if self._saved:
            name = checks.instance(str)("a channel's target", extras(channel)["target"])
        self._targets[name] = place
        morphs = 0 if node.weights is None else len(node.weights)
        return self._keys(name, kind, samplers[natural(channel, "sampler")], morphs)

    def _keys(self, name: str, kind: Channel, sampler: Json, morphs: int) -> Track:
        times, values = accessor(self._document, sampler["input"]).ravel(), accessor(self._document, sampler["output"])
        width = max(morphs, 1) if kind == "weights" else values.shape[1]
        if kind != "weights" and width != (4 if kind == "rotation" else 3):
            raise UsageError(f"its {kind} keys cannot have {width} numbers each")
        how = INTERPOLATIONS[_interpolation("its interpolation", sampler.get("interpolation", "LINEAR"))]
        per_key = 3 if how == "cubic" else 1
        if values.size != len(times) * per_key * width:
            raise UsageError(f"a sampler has {len(times)} times, but {values.size / per_key / width:g} values")
        self._document.source.spend(8 * (values.size + times.size))
        keys = values.reshape(len(times), per_key, width)
        tangents = keys[:, ::2] if how == "cubic" else None
        return Track(name, kind, times, keys[:, per_key // 2], how, tangents=tangents)
