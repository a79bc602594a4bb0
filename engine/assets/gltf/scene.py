"""A glTF file's default scene, as a description."""

import numpy as np

from engine.assets import limits
from engine.assets.description import Description, Node, Skeleton, parents_first
from engine.assets.files import Fault, Source
from engine.assets.gltf.accessors import accessor
from engine.assets.gltf.animations import Animations
from engine.assets.gltf.attachments import lens, light
from engine.assets.gltf.document import MALFORMED, Document, Json, extension, extras, malformed, modest
from engine.assets.gltf.materials import texture_in_use
from engine.assets.gltf.meshes import mesh_parts
from engine.assets.gltf.placements import instance_placements, node_placements
from engine.assets.material import RenderTexture
from engine.core import checks
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats

_MOST_HIDERS = 16  # So that a long chain of hidden nodes loads in linear time.


def describe(source: Source) -> Description:
    document = Document(source)
    try:
        return _Scene(document).description
    except MALFORMED as error:
        raise malformed("its JSON", error) from None


def _is_hidden(node: Json) -> bool:
    """It hides the meshes and lights of all beneath it too."""
    return not (extension(node, "KHR_node_visibility") or {}).get("visible", True)


class _Scene:
    def __init__(self, document: Document) -> None:
        self._document, self._saved = document, document.check_version()
        self._is_split = str(document.json["asset"].get("generator")).startswith("gltfpack")
        """gltfpack moves a node's mesh to an unnamed child, and leaves the settings behind."""
        self._nodes: list[Node] = []
        self._placements: list[Floats] = []
        self._places: dict[int, int] = {}
        """For each glTF node that is used, its place in `_nodes`."""
        self._entities = 0
        self._skeletons: dict[int, Skeleton] = {}
        self._check_room(count := len(document.table("nodes")))
        self._entries = [document.entry("nodes", index) for index in range(count)]

        parents = self._parents()
        self._hidden = self._hiders(parents)
        shown = self._trees(self._roots(parents))
        if (root := document.own(document.json["asset"]).get("root")) is not None:  # It is there only for glTF's rules.
            shown.remove(root)
            parents = {child: parent for child, parent in parents.items() if parent != root}
        self._lay_out([*shown, *self._joints(shown)], parents)
        for done, index in enumerate(shown):
            if not done % (len(shown) // 100 + 1):
                document.source.progress(0.6 * done / len(shown), "reading meshes and images")
            try:
                self._furnish(index)
            except MALFORMED as error:
                raise malformed(f"nodes[{index}]", error) from None
        animations = Animations(document, self._nodes, self._places)
        for index in shown if document.is_as_saved else ():
            self._restore(self._nodes[self._places[index]], document.own(self._entries[index]), animations)
        placements = np.array(self._placements).reshape(-1, 10)
        self.description = Description(self._nodes, placements, animations.of_file(), self._saved)

    def _parents(self) -> dict[int, int]:
        parents: dict[int, int] = {}
        for index, entry in enumerate(self._entries):
            for child in entry.get("children", ()):
                self._document.entry("nodes", child)
                if child in parents:
                    raise Fault(f"nodes[{child}] is a child twice over, so the nodes are not a tree, or form a cycle")
                parents[child] = index
        reached = self._trees([index for index in range(len(self._entries)) if index not in parents])
        if len(reached) < len(self._entries):
            raise Fault(f"its nodes form a cycle at or above nodes[{min(parents.keys() - set(reached))}]")
        return parents

    def _roots(self, parents: dict[int, int]) -> list[int]:
        if not self._document.table("scenes"):
            return [index for index in range(len(self._entries)) if index not in parents]
        listed = self._document.entry("scenes", self._document.json.get("scene", 0)).get("nodes", [])
        for index in listed:
            self._document.entry("nodes", index)
        return list(listed)

    def _trees(self, roots: list[int]) -> list[int]:
        """These nodes and all beneath them, once each, parents first."""
        order: dict[int, None] = {}
        waiting = roots[::-1]
        while waiting:
            if (index := waiting.pop()) in order:
                continue
            order[index] = None
            waiting += self._entries[index].get("children", [])[::-1]
        return list(order)

    def _hiders(self, parents: dict[int, int]) -> dict[int, list[int]]:
        """For each node that is not seen, how many levels up the nearest hidden ones are."""
        hidden = {index for index, entry in enumerate(self._entries) if _is_hidden(entry)}
        found: dict[int, list[int]] = {}
        for index in parents_first(self._trees(sorted(hidden)), parents):
            above = found.get(parents.get(index, -1), [])[:_MOST_HIDERS]
            if levels := [0] * (index in hidden) + [level + 1 for level in above]:
                found[index] = levels
        return found

    def _joints(self, shown: list[int]) -> list[int]:
        """The bones that the scene needs, which it does not always list."""
        skins = {self._entries[index]["skin"]: None for index in shown if "skin" in self._entries[index]}
        joints = [joint for skin in skins for joint in self._document.entry("skins", skin)["joints"]]
        for joint in joints:
            self._document.entry("nodes", joint)
        return joints

    def _lay_out(self, used: list[int], parents: dict[int, int]) -> None:
        placements, shears = node_placements(self._entries)
        for index in parents_first(sorted(used), parents):
            parent = self._places[parents[index]] if index in parents else None
            if index in shears:
                parent = self._add(Node(parent=parent), shears[index])
            name = self._entries[index].get("name")
            self._places[index] = self._add(Node(None if name is None else str(name), parent), placements[index])

    def _add(self, node: Node, placement: Floats) -> int:
        self._count(1)
        self._nodes.append(node)
        self._placements.append(placement)
        return len(self._nodes) - 1

    def _count(self, entities: int) -> None:
        self._entities += entities
        self._check_room(0)

    def _check_room(self, entities: int) -> None:
        if self._entities + entities > limits.ENTITIES:
            raise Fault(f"it has more than the limit of {limits.ENTITIES:,} nodes and parts", "merge or split them")

    def _furnish(self, index: int) -> None:
        place, entry = self._places[index], self._entries[index]
        document, node = self._document, self._nodes[place]
        if "camera" in entry:
            node.lens = lens(document, entry["camera"])
            node.extras |= extras(document.entry("cameras", entry["camera"]))
        if shining := extension(entry, "KHR_lights_punctual"):
            node.light = light(document, shining["light"])
            node.extras |= extras(document.entry("lights", shining["light"]))
        if "mesh" in entry:
            node.parts, mesh = mesh_parts(document, entry["mesh"]), document.entry("meshes", entry["mesh"])
            node.extras |= extras(mesh)
            if targets := {part.mesh.morph_count for part in node.parts} - {0}:
                if len(targets) > 1:
                    raise UsageError("the primitives of its mesh differ in their numbers of morph targets")
                weights = entry.get("weights") or mesh.get("weights") or [0] * max(targets)
                node.weights = np.array(
                    [modest("a weight", one) for one in checks.vector("its weights", weights, max(targets))]
                )
        if self._is_split and node.parts and node.name is None and node.parent is not None:
            node.extras |= self._nodes[node.parent].extras
        node.extras |= extras(entry)
        if index in self._hidden:
            node.extras |= {"visible": False, "light_enabled": False}
            if any(self._hidden[index]) or len(node.parts) > 1:  # Otherwise its one model is hidden for its own sake.
                node.extras.setdefault("hidden_by", self._hidden[index])
        if "skin" in entry:
            node.skeleton = self._skeleton(entry["skin"])
            highest = max((part.mesh.joints.max() for part in node.parts if part.mesh.joints is not None), default=0)
            if highest >= len(node.skeleton.joints):
                raise UsageError(f"its mesh uses joint {highest}, but its skin has {len(node.skeleton.joints)}")
        children_each = len(node.parts) if len(node.parts) > 1 else 0
        if instancing := extension(entry, "EXT_mesh_gpu_instancing"):
            for attribute in instancing["attributes"].values():
                self._check_room(len(accessor(document, attribute)) * (1 + children_each))
            for placement in instance_placements(document, instancing):
                self._count(children_each)
                weights_of = None if node.weights is None else place
                self._add(Node(None, place, node.parts, node.extras, weights_of=weights_of), placement)
            node.parts = ()
        else:
            self._count(children_each)

    def _skeleton(self, index: int) -> Skeleton:
        if index not in self._skeletons:
            skin = self._document.entry("skins", index)
            joints = tuple(self._places[joint] for joint in skin["joints"])
            binds = np.tile(np.eye(4), (len(joints), 1, 1))
            if "inverseBindMatrices" in skin:
                given = accessor(self._document, skin["inverseBindMatrices"])
                if given.shape[1] != 16 or len(given) < len(joints):
                    raise UsageError(f"its skin needs an inverse bind matrix for each of its {len(joints)} joints")
                binds[:, :3] = given[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3]
            self._skeletons[index] = Skeleton(joints, binds)
        return self._skeletons[index]

    def _restore(self, node: Node, saved: Json, animations: Animations) -> None:
        """What a saved world holds beyond glTF."""
        if node.lens and "fov" in saved:  # Degrees do not come back exactly from radians.
            node.lens = node.lens._replace(fov=checks.number()("its fov", saved["fov"]))
        if node.lens and "target" in saved:
            node.target = checks.instance(RenderTexture)("its target", texture_in_use(self._document, saved["target"]))
        if node.light and "projected" in saved:
            node.projected = texture_in_use(self._document, saved["projected"])
        if node.light and "light" in saved:
            shape, finite = saved["light"], checks.optional(checks.number())
            node.light = node.light._replace(
                **{one: finite(one, shape[one]) for one in ("range", "angle", "inner_angle")}
            )
        if "proxy_mesh" in saved:
            node.proxy = mesh_parts(self._document, saved["proxy_mesh"])[0].mesh
        if "skin" in saved:
            node.skeleton = self._skeleton(saved["skin"])
        if "weights_of" in saved:
            node.weights_of = self._places[saved["weights_of"]]
            shared = self._nodes[node.weights_of].weights
            if shared is None or (node.weights is not None and len(node.weights) != len(shared)):
                raise Fault(f"a node shares the morph weights of nodes[{saved['weights_of']}], which do not fit it")
        if "animator" in saved:
            node.playback = animations.of_animator(saved["animator"])
