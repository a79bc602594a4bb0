"""Meshes and materials, written as glTF."""

import math
from typing import Any

from engine.assets.gltf.conforming import conforming_arrays
from engine.assets.gltf.document import Json
from engine.assets.gltf.materials import ALPHA_MODES, LINEAR, NEAREST, WRAPS
from engine.assets.gltf.meshes import ATTRIBUTES, MORPH_ATTRIBUTES
from engine.assets.gltf.packing import INDICES, VERTICES, Packer
from engine.assets.images import encode_image
from engine.assets.material import TEXTURE_SLOTS, Material, RenderTexture, Texture
from engine.geometry.mesh import Mesh

_WRAP_CODES = {wrap: code for code, wrap in WRAPS.items()}
_ALPHA_NAMES = {mode: name for name, mode in ALPHA_MODES.items()}


class MeshWriter:
    """Whatever is shared in the world is written once, and so is shared again when it is loaded."""

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self._primitives: dict[tuple[Mesh, int], Json] = {}

    def mesh(self, mesh: Mesh, material: Material | None) -> int:
        def make() -> Json:
            if material is None:
                return {"primitives": [self._primitive(mesh, 0)]}
            textures = (getattr(material, slot) for slot in TEXTURE_SLOTS)
            uv_sets = max((texture.uv_set + 1 for texture in textures if texture), default=0)
            index = self._packer.once("materials", id(material), lambda: self._material(material))
            return {"primitives": [self._primitive(mesh, uv_sets) | {"material": index}]}

        return self._packer.once("meshes", (mesh, id(material)), make)

    def _primitive(self, mesh: Mesh, uv_sets: int) -> Json:
        """Other tools get arrays that keep glTF's rules. Where the mesh's own do not, those go in `extras`."""
        if (mesh, uv_sets) not in self._primitives:
            allowed, exact = self._vertices(conforming_arrays(mesh, uv_sets)), self._vertices(mesh.arrays())
            width = "<u2" if len(mesh.positions) <= 0xFFFF else "<u4"
            indices = {"indices": self._packer.accessor(mesh.triangles.ravel(), width, INDICES)}
            extras = {} if exact == allowed else {"extras": {"gnomon": exact}}
            self._primitives[mesh, uv_sets] = allowed | indices | extras
        return self._primitives[mesh, uv_sets]

    def _vertices(self, arrays: dict[str, Any]) -> Json:
        store = self._packer.accessor
        attributes = {
            name: store(arrays[field], target=VERTICES, bounded=name == "POSITION")
            for name, field in ATTRIBUTES.items()
            if field in arrays
        }
        for number in range(arrays["joints"].shape[1] // 4 if "joints" in arrays else 0):
            four = slice(4 * number, 4 * number + 4)
            attributes[f"JOINTS_{number}"] = store(arrays["joints"][:, four], "<u2", VERTICES)
            attributes[f"WEIGHTS_{number}"] = store(arrays["weights"][:, four], target=VERTICES)
        morphed = {name: arrays[field] for name, field in MORPH_ATTRIBUTES.items() if field in arrays}
        targets = [
            {name: store(offsets[target], target=VERTICES, bounded=True) for name, offsets in morphed.items()}
            for target in range(len(morphed.get("POSITION", ())))
        ]
        return {"attributes": attributes} | ({"targets": targets} if targets else {})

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
        own: Json = {"alpha_mode": "auto"} if material.alpha_mode == "auto" else {}
        if material.max_displacement != Material.max_displacement:
            own["max_displacement"] = material.max_displacement
        if own:
            entry["extras"] = {"gnomon": own}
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
