"""Meshes and materials, written as glTF."""

import math

from engine.assets.gltf.document import Json
from engine.assets.gltf.materials import ALPHA_MODES, LINEAR, NEAREST, WRAPS
from engine.assets.gltf.meshes import ATTRIBUTES, MORPH_ATTRIBUTES
from engine.assets.gltf.packing import INDICES, VERTICES, Packer
from engine.assets.images import encode_image
from engine.assets.material import Material, RenderTexture, Texture
from engine.geometry.mesh import Mesh

_WRAP_CODES = {wrap: code for code, wrap in WRAPS.items()}
_ALPHA_NAMES = {mode: name for name, mode in ALPHA_MODES.items()}


class MeshWriter:
    """Whatever is shared in the world is written once, and so is shared again when it is loaded."""

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self._primitives: dict[Mesh, Json] = {}

    def mesh(self, mesh: Mesh, material: Material | None) -> int:
        if mesh not in self._primitives:
            self._primitives[mesh] = self._primitive(mesh)
        surface = (
            {"material": self._packer.once("materials", id(material), lambda: self._material(material))}
            if material
            else {}
        )
        return self._packer.once(
            "meshes", (mesh, id(material)), lambda: {"primitives": [self._primitives[mesh] | surface]}
        )

    def _primitive(self, mesh: Mesh) -> Json:
        store, arrays = self._packer.accessor, mesh.arrays()
        attributes = {
            name: store(arrays[field], target=VERTICES, bounded=name == "POSITION")
            for name, field in ATTRIBUTES.items()
            if field in arrays
        }
        if mesh.joints is not None and mesh.weights is not None:
            for number in range(mesh.joints.shape[1] // 4):
                four = slice(4 * number, 4 * number + 4)
                attributes[f"JOINTS_{number}"] = store(mesh.joints[:, four], "<u2", VERTICES)
                attributes[f"WEIGHTS_{number}"] = store(mesh.weights[:, four], target=VERTICES)
        morphed = {name: arrays[field] for name, field in MORPH_ATTRIBUTES.items() if field in arrays}
        targets = [
            {name: store(offsets[target], target=VERTICES, bounded=True) for name, offsets in morphed.items()}
            for target in range(mesh.morph_count)
        ]
        primitive = {"attributes": attributes, "indices": store(mesh.triangles.ravel(), "<u4", INDICES)}
        return primitive | ({"targets": targets} if targets else {})

    def _material(self, material: Material) -> Json:
        def slot(name: str, texture: Texture | None, **fields: float) -> Json:
            return {name: self.texture(texture) | fields} if texture else {}

        entry: Json = {
            "pbrMetallicRoughness": {
                "baseColorFactor": material.color,
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
                **slot("baseColorTexture", material.texture),
                **slot("metallicRoughnessTexture", material.metallic_roughness_texture),
            },
            "emissiveFactor": material.emission,
            "alphaMode": _ALPHA_NAMES[material.alpha_rule],
            "doubleSided": material.double_sided,
            **slot("normalTexture", material.normal_texture, scale=material.normal_scale),
            **slot("occlusionTexture", material.occlusion_texture, strength=material.occlusion_strength),
            **slot("emissiveTexture", material.emission_texture),
        }
        if material.alpha_cutoff != Material.alpha_cutoff:
            entry["alphaCutoff"] = material.alpha_cutoff
        if material.alpha_mode == "auto":
            entry["extras"] = {"gnomon": {"alpha_mode": "auto"}}
        if material.emission_strength != 1:
            self._packer.extend(entry, "KHR_materials_emissive_strength", emissiveStrength=material.emission_strength)
        if material.transmission:
            self._packer.extend(entry, "KHR_materials_transmission", transmissionFactor=material.transmission)
        if share := material.diffuse_transmission:
            tint = {"diffuseTransmissionColorFactor": material.color[:3]}
            tint |= slot("diffuseTransmissionColorTexture", material.texture)
            self._packer.extend(entry, "KHR_materials_diffuse_transmission", diffuseTransmissionFactor=share, **tint)
        if material.unlit:
            self._packer.extend(entry, "KHR_materials_unlit")
        return entry

    def _image(self, texture: Texture) -> Json:
        data, media_type = encode_image(texture.pixels)
        return {"bufferView": self._packer.view(data), "mimeType": media_type}

    def texture(self, texture: Texture) -> Json:
        packer = self._packer
        sampling = {
            "wrapS": _WRAP_CODES[texture.wrap_u],
            "wrapT": _WRAP_CODES[texture.wrap_v],
            "magFilter": LINEAR if texture.smooth else NEAREST,
        }
        sampler = packer.once("samplers", tuple(sampling.values()), lambda: sampling)
        image = packer.once("images", id(texture.pixels), lambda: self._image(texture))
        extras = {"extras": {"gnomon": {"is_target": True}}} if isinstance(texture, RenderTexture) else {}
        index = packer.once("textures", (image, sampler), lambda: {"source": image, "sampler": sampler, **extras})
        use = {"index": index, "texCoord": texture.uv_set}
        if (texture.offset, texture.rotation, texture.scale) != ((0, 0), 0, (1, 1)):
            turn = math.radians(texture.rotation)
            packer.extend(use, "KHR_texture_transform", offset=texture.offset, rotation=turn, scale=texture.scale)
        return use
