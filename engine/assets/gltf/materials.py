"""glTF materials, textures and images."""

import math
from typing import Any
from urllib.parse import unquote

import numpy as np

from engine.assets.files import Unreachable
from engine.assets.gltf.document import Document, Json, buffer_view, extension, modest, natural, reads
from engine.assets.gltf.specular import DIELECTRIC, from_specular
from engine.assets.images import decode_image, leave_out_texture
from engine.assets.material import Material, RenderTexture, Texture
from engine.core import checks
from engine.geometry.arrays import Pixels

WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}
NEAREST, LINEAR = 9728, 9729


def share(value: float) -> float:
    """Exporters stray a little outside 0 to 1."""
    return min(max(value, 0.0), 1.0)


@reads("materials")
def material(document: Document, entry: Json) -> Material:
    def texture(holder: Json, slot: str) -> Texture | None:
        return texture_in_use(document, holder[slot]) if slot in holder else None

    pbr = entry.get("pbrMetallicRoughness", {})
    if (glossy := extension(entry, "KHR_materials_pbrSpecularGlossiness")) is not None:
        diffuse = checks.vector("its diffuseFactor", glossy.get("diffuseFactor", (1, 1, 1, 1)), 4)
        # The default is a mirror, which would hide a diffuse colour that was surely meant to be seen.
        unsaid = DIELECTRIC if any(diffuse[:3]) and "specularGlossinessTexture" not in glossy else 1
        specular = checks.vector("its specularFactor", glossy.get("specularFactor", [unsaid] * 3))
        factors = np.clip([diffuse, (*specular, share(glossy.get("glossinessFactor", 1)))], 0, 1)
        maps = texture(glossy, "diffuseTexture"), texture(glossy, "specularGlossinessTexture")
        if (key := (from_specular, factors.tobytes(), maps)) not in document.decoded:
            document.decoded[key] = from_specular(document.source, factors[0], factors[1], *maps)
        surface = document.decoded[key]
    else:
        surface = {
            "color": [share(channel) for channel in pbr.get("baseColorFactor", (1, 1, 1, 1))],
            "metallic": share(pbr.get("metallicFactor", 1)),
            "roughness": share(pbr.get("roughnessFactor", 1)),
            "texture": texture(pbr, "baseColorTexture"),
            "metallic_roughness_texture": texture(pbr, "metallicRoughnessTexture"),
        }
    glow = checks.vector("its emissiveFactor", entry.get("emissiveFactor", (0, 0, 0)))
    excess = max(1.0, *glow)
    strength = (extension(entry, "KHR_materials_emissive_strength") or {}).get("emissiveStrength", 1)
    scattering = extension(entry, "KHR_materials_diffuse_transmission") or {}
    alpha_mode: Any = ALPHA_MODES[checks.one_of(*ALPHA_MODES)("its alphaMode", entry.get("alphaMode", "OPAQUE"))]
    return Material(
        **surface,
        max_displacement=document.own(entry).get("max_displacement", Material.max_displacement),
        emission=[share(channel / excess) for channel in glow],
        emission_strength=modest("its emission", strength * excess),
        alpha_mode="auto" if document.own(entry).get("alpha_mode") == "auto" else alpha_mode,
        alpha_cutoff=modest("its alphaCutoff", entry.get("alphaCutoff", 0.5)),
        transmission=share((extension(entry, "KHR_materials_transmission") or {}).get("transmissionFactor", 0)),
        diffuse_transmission=share(scattering.get("diffuseTransmissionFactor", 0)),
        double_sided=bool(entry.get("doubleSided")),
        unlit=extension(entry, "KHR_materials_unlit") is not None,
        normal_texture=texture(entry, "normalTexture"),
        normal_scale=modest("its normals' scale", entry.get("normalTexture", {}).get("scale", 1)),
        occlusion_texture=texture(entry, "occlusionTexture"),
        occlusion_strength=share(entry.get("occlusionTexture", {}).get("strength", 1)),
        emission_texture=texture(entry, "emissiveTexture"),
    )


def texture_in_use(document: Document, use: Json) -> Texture | None:
    """Equal uses give one object, so that materials that differ only in their numbers are drawn together."""
    entry = document.entry("textures", use["index"])
    # KTX2 is lossy and needs another package, so any image beside it comes first.
    choices = extension(entry, "EXT_texture_webp"), entry, extension(entry, "KHR_texture_basisu")
    image = next((choice["source"] for choice in choices if choice and "source" in choice), None)
    if image is None:
        document.source.warn(f"textures[{use['index']}] has no image in a supported format, so it is left out")
    if image is None or (pixels := _image(document, image)) is None:
        return None
    sampler = document.entry("samplers", entry["sampler"]) if "sampler" in entry else {}
    placing = extension(use, "KHR_texture_transform") or {}
    if (uv_set := natural(placing, "texCoord", natural(use, "texCoord", 0))) > 1:
        document.source.warn(f"textures[{use['index']}] uses a third UV set, so it is left out")
        return None
    fields: dict[str, Any] = {
        "wrap_u": WRAPS.get(sampler.get("wrapS", 0), "repeat"),
        "wrap_v": WRAPS.get(sampler.get("wrapT", 0), "repeat"),
        "smooth": sampler.get("magFilter") != NEAREST,
        "uv_set": uv_set,
        "offset": tuple(modest("a texture's offset", part) for part in placing.get("offset", (0, 0))),
        "rotation": degrees(placing.get("rotation", 0)),
        "scale": tuple(modest("a texture's scale", part) for part in placing.get("scale", (1, 1))),
    }
    is_target = document.own(entry).get("is_target")
    made = RenderTexture((pixels.shape[1], pixels.shape[0]), **fields) if is_target else Texture(pixels, **fields)
    texture: Texture = document.decoded.setdefault((Texture, image, *fields.values()), made)
    return texture


def degrees(radians: float) -> float:
    """Rounded just enough that 30 degrees are still 30 after being saved."""
    return float(f"{math.degrees(radians):.14g}")


@reads("images")
def _image(document: Document, entry: Json) -> Pixels | None:
    uri = entry.get("uri", "data:")
    try:
        data = document.fetch(uri) if "uri" in entry else buffer_view(document, entry["bufferView"])[0]
    except Unreachable as fault:
        if "uri" not in entry:
            raise
        leave_out_texture(document.source, fault)
        return None
    name = entry.get("name", "") if uri.startswith("data:") else unquote(uri)
    return decode_image(data, f"the image {name!r}" if name else "an embedded image", document.source.spend_on_image)
