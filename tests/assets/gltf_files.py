"""Writes glTF for the tests, straight from the specification and with none of the engine's own writer."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from engine import Model, Transform
from engine.components.deformers import Morph, Skin
from engine.geometry.posing import Pose, posed_positions

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
SQUARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
QUARTER_TURN_ABOUT_Z = [0, 0, 0.5**0.5, 0.5**0.5]


def image_bytes(pixels, kind="PNG", **options):
    encoded = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(encoded, kind, **options)
    return encoded.getvalue()


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, table, **entry):
        self.json.setdefault(table, []).append(entry)
        return len(self.json[table]) - 1

    def view(self, data, **fields):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **fields)
        self.data += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values, dtype="float32", **fields):
        array = np.array(values, dtype).reshape(len(values), -1)
        shape = {"count": len(array), "type": TYPES[array.shape[1]], "componentType": COMPONENTS[dtype]}
        return self.add("accessors", bufferView=self.view(array.tobytes()), **shape, **fields)

    def primitive(self, positions=TRIANGLE, attributes=(), **fields):
        return {"attributes": {"POSITION": self.accessor(positions), **dict(attributes)}, **fields}

    def mesh(self, *arguments, **fields):
        return self.add("meshes", primitives=[self.primitive(*arguments, **fields)])

    def node(self, name=None, **fields):
        return self.add("nodes", **({"name": name} if name else {}), **fields)

    def texture(self, pixels=(((255, 0, 0),),), **fields):
        image = self.add("images", bufferView=self.view(image_bytes(pixels)), mimeType="image/png")
        return self.add("textures", source=image, **fields)

    def light(self, name, light, **fields):
        lights = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        lights.append(light)
        return self.node(name, extensions={"KHR_lights_punctual": {"light": len(lights) - 1}}, **fields)

    def clip(self, name, *tracks):
        """Each track is a node, a path, times, values and an interpolation."""
        samplers = [
            {"input": self.accessor(t), "output": self.accessor(v), "interpolation": i} for *_, t, v, i in tracks
        ]
        channels = [{"sampler": n, "target": {"node": node, "path": path}} for n, (node, path, *_) in enumerate(tracks)]
        return self.add("animations", name=name, samplers=samplers, channels=channels)

    def whole_json(self, **buffer):
        return {"buffers": [{"byteLength": len(self.data), **buffer}], **self.json}

    def write(self, path, **buffer):
        if path.suffix.lower() == ".glb":
            path.write_bytes(glb(self.whole_json(), self.data))
        else:
            path.write_text(json.dumps(self.whole_json(**{"uri": data_uri(self.data), **buffer})), "utf-8")
        return path


def glb(content, data):
    text = json.dumps(content).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def character():
    """An arm of two parts on two bones, with a morph target, a hat, a camera, a lamp and clips of each kind."""
    file = Gltf()
    skinning = {
        "JOINTS_0": file.accessor([(0, 0, 0, 0), (1, 0, 0, 0), (0, 0, 0, 0)], "uint8"),
        "WEIGHTS_0": file.accessor([(255, 0, 0, 0)] * 3, "uint8", normalized=True),
        "TEXCOORD_0": file.accessor([(0, 0), (1, 0), (0, 1)]),
        "NORMAL": file.accessor([(0, 0, 1)] * 3),
    }
    use = {"index": file.texture([[(255, 0, 0, 200)]], sampler=file.add("samplers", wrapS=33071))}
    use["extensions"] = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 0.3}}
    material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": use}, alphaMode="MASK")
    bulge = [{"POSITION": file.accessor([(0, 0, 0), (0, 0, 0), (0, 0, 1)])}]
    indices = file.accessor([0, 1, 2], "uint16")
    parts = [
        file.primitive([(0, 0, z), (2, 0, z), (0, 1, z)], skinning, targets=bulge, material=material, indices=indices)
        for z in (0, 5)
    ]
    hat = file.node("hat", mesh=file.mesh(), translation=[1, 0, 0], extras={"proxy_triangles": 8, "visible": 1})
    elbow = file.node("elbow", translation=[1, 0, 0], children=[hat])
    shoulder = file.node("shoulder", children=[elbow])
    binds = file.accessor([np.eye(4).ravel(), [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1]])
    skin = file.add("skins", joints=[shoulder, elbow], inverseBindMatrices=binds)
    arm = file.node("arm", mesh=file.add("meshes", primitives=parts, weights=[0]), skin=skin)
    lens = file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1, "zfar": 50})
    eye = file.node("eye", camera=lens, matrix=[1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 9, 1])
    spot = {"type": "spot", "intensity": 90, "range": 20, "spot": {"outerConeAngle": 0.6}}
    lamp = file.light("lamp", spot, translation=[0, 0, 9], extras={"shadows": "vsm", "shadow_width": 7})
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": file.accessor([(4, 0, 0), (6, 0, 0)])}}}
    posts = file.node("posts", mesh=file.mesh(SQUARE, mode=5), extensions=copies)
    file.json["scene"] = file.add("scenes", nodes=[shoulder, arm, eye, lamp, posts])
    file.clip("bend", (elbow, "rotation", [0, 1], [[0, 0, 0, 1], QUARTER_TURN_ABOUT_Z], "LINEAR"))
    file.clip("flex", (arm, "weights", [0, 2], [0, 1], "LINEAR"), (hat, "scale", [0], [(2, 2, 2)], "STEP"))
    keys = [(0, 0, 0), (0, 0, 0), (3, 0, 0), (0, 6, 0), (10, 0, 0), (0, 0, 0)]
    file.clip("leap", (shoulder, "translation", [0, 2], keys, "CUBICSPLINE"))
    return file


def entity(world, name):
    (found,) = world.named(name)
    return found


def part(world, name, kind):
    return world.get(entity(world, name), kind)


def only_model(world):
    (model,) = world.all(Model).values()
    return model


def world_corners(world, holder):
    """(triangles, 3, 3): where an entity's model is, as it is posed."""
    held = world.components(holder)
    mesh, skin, morph = held[Model].mesh, held.get(Skin), held.get(Morph)
    bones = np.array([world.get(j, Transform).world_matrix for j in skin.joints]) @ skin.inverse_binds if skin else None
    points = posed_positions(mesh, Pose(bones, morph.weights if morph else None))
    matrix = np.eye(4) if skin else held[Transform].world_matrix
    return (points @ matrix[:3, :3].T + matrix[:3, 3])[mesh.triangles]
