"""A description of a world, written as glTF. What glTF has no place for goes in `extras`."""

import math

from engine.assets.description import AT_REST, Description, Lens, Light, Node, Skeleton
from engine.assets.gltf.attachments import LIGHT_KINDS
from engine.assets.gltf.conforming import unit
from engine.assets.gltf.document import FORMAT_VERSION, GENERATOR, Json
from engine.assets.gltf.packing import Packer
from engine.assets.gltf.placements import FIELDS
from engine.assets.gltf.write_clips import ClipWriter
from engine.assets.gltf.write_meshes import MeshWriter

_LIGHT_TYPES = {kind: name for name, kind in LIGHT_KINDS.items()}


def encode(description: Description, binary: bool) -> bytes:
    """Each node may have one part at most, as an entity has one model."""
    packer = _Writer(description).packer
    return packer.as_glb() if binary else packer.as_gltf()


class _Writer:
    def __init__(self, description: Description) -> None:
        own: Json = {"version": FORMAT_VERSION}
        self.packer = Packer({"version": "2.0", "generator": GENERATOR, "extras": {"gnomon": own}})
        nodes = description.nodes
        self._meshes, self._clips = MeshWriter(self.packer), ClipWriter(self.packer, nodes)
        self._parents = [node.parent for node in nodes]
        """Of these nodes, and of any that are added."""
        placements = description.placements.copy()
        placements[:, FIELDS["rotation"]] = unit(placements[:, FIELDS["rotation"]], 1e-6)
        entries = [self._node(*pair) for pair in zip(nodes, placements.tolist(), strict=True)]
        if self._has_scattered_bones():
            own["root"] = root = len(self._parents)
            self._parents = [*(root if parent is None else parent for parent in self._parents), None]
        entries += [{} for _ in self._parents[len(nodes) :]]
        scene: Json = {}
        for index, parent in enumerate(self._parents):
            self.packer.add("nodes", entries[index])
            holder, field = (scene, "nodes") if parent is None else (entries[parent], "children")
            holder.setdefault(field, []).append(index)
        for node, entry in zip(nodes, entries, strict=False):
            # The extension would hide the node's light and children too.
            if node.extras.get("visible") is False and not node.light and "children" not in entry:
                self.packer.extend(entry, "KHR_node_visibility", visible=False)
        self.packer.json["scene"] = self.packer.add("scenes", scene)

    def _has_scattered_bones(self) -> bool:
        """glTF wants the bones of a skin to have a common root."""
        roots: list[int] = []
        for index, parent in enumerate(self._parents):
            roots.append(index if parent is None else roots[parent])
        return any(len({roots[joint] for joint in skin["joints"]}) > 1 for skin in self.packer.json.get("skins", ()))

    def _node(self, node: Node, placement: list[float]) -> Json:
        entry: Json = {} if node.name is None else {"name": node.name}
        entry |= {field: placement[at] for field, at in FIELDS.items() if tuple(placement[at]) != AT_REST[at]}
        own: Json = {}
        if node.parts:
            entry["mesh"] = self._meshes.mesh(*node.parts[0])
        if node.weights is not None:
            entry["weights"] = node.weights.tolist()
        if skeleton := node.skeleton:
            holder = entry if node.parts and node.parts[0].mesh.joints is not None else own  # It may bend only a proxy.
            holder["skin"] = self.packer.once("skins", skeleton, lambda: self._skin(skeleton))
        if node.lens:
            entry["camera"] = self.packer.add("cameras", _camera(node.lens))
            own["fov"] = node.lens.fov
        if node.target:
            own["target"] = self._meshes.texture(node.target)
        if node.projected:
            own["projected"] = self._meshes.texture(node.projected)
        if light := node.light:
            self.packer.extend(entry, "KHR_lights_punctual", light=self.packer.add("lights", _light(light)))
            own["light"] = {"range": light.range, "angle": light.angle, "inner_angle": light.inner_angle}
        if node.proxy:
            own["proxy_mesh"] = self._meshes.mesh(node.proxy, None)
        if node.weights_of is not None:
            own["weights_of"] = node.weights_of
        if node.playback:
            own["animator"] = self._clips.animator(node.playback)
        extras = node.extras | ({"gnomon": own} if own else {})
        return entry | ({"extras": extras} if extras else {})

    def _skin(self, skeleton: Skeleton) -> Json:
        """glTF lists a bone only once, so a child that lies where it does stands in for each repeat."""
        joints: dict[int, None] = {}
        for joint in skeleton.joints:
            if joint in joints:
                self._parents.append(joint)
            joints[len(self._parents) - 1 if joint in joints else joint] = None
        binds = skeleton.inverse_binds.copy()
        binds[:, 3] = 0, 0, 0, 1
        return {"joints": list(joints), "inverseBindMatrices": self.packer.accessor(binds.transpose(0, 2, 1))}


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
