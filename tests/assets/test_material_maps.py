"""Materials whose images and numbers must be converted: MTL's, and glTF's specular ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core import srgb
from engine.levels.loading import load

from .gltf_files import Gltf, image_bytes, only_model

RED, BLUE = (255, 0, 0), (0, 0, 255)
IMAGES = {
    "paint.png": [[RED, BLUE]],
    "veiled.png": [[(*RED, 9), (*BLUE, 9)]],
    "top.png": [[255] * 3] * 4 + [[0] * 3] * 4,
    "left.png": [[255, 0]],
    "grey.png": [[100]],
}
GOLD = (1, 0.77, 0.34)


def sampled(texture, u, v):
    """The texel at a point of an OBJ's UVs."""
    x, y = (texture.uv_matrix @ (u, 1 - v, 1) % 1 * texture.size).astype(int)
    return texture.pixels[y, x].tolist()


@pytest.fixture
def mtl(world, tmp_path):
    def material(lines):
        for name, pixels in IMAGES.items():
            (tmp_path / name).write_bytes(image_bytes(pixels))
        (tmp_path / "a.mtl").write_text(f"newmtl a\n{lines}")
        (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
        load(world, tmp_path / "a.obj")
        return only_model(world).material

    return material


@pytest.mark.parametrize(
    ("lines", "colors", "alphas"),
    [
        ("map_Kd paint.png\nmap_d top.png", "rrbb", "1111 0000"),
        ("map_Kd veiled.png\nmap_d top.png", "rrbb", "1111 0000"),
        ("d 0\nmap_d top.png", "wwww", "1111 0000"),
        ("map_Kd paint.png\nmap_d paint.png", "rrbb", "1111 1111"),
        ("map_Kd paint.png\nmap_d -imfchan b paint.png", "rrbb", "0011 0011"),
        ("map_Kd paint.png\nmap_d -s 2 1 left.png", "rrbb", "1010 1010"),
        ("map_Kd -s 2 1 paint.png\nmap_d left.png", "rbrb", "1100 1100"),
        ("map_Kd paint.png\nmap_d -o 0.5 0 left.png", "rrbb", "0011 0011"),
    ],
)
def test_a_mask_cuts_where_it_lies(mtl, lines, colors, alphas):
    material = mtl(lines)
    rows = [[sampled(material.texture, u, v) for u in (0.125, 0.375, 0.625, 0.875)] for v in (0.75, 0.25)]
    names = {RED: "r", BLUE: "b", (255, 255, 255): "w"}
    assert "".join(names[tuple(texel[:3])] for texel in rows[0]) == colors
    assert " ".join("".join(str(texel[3] // 255) for texel in row) for row in rows) == alphas
    assert material.alpha_rule == ("cutout" if "0" in alphas else "opaque") and material.color[3] == 1


def test_a_grey_mask_veils_the_plain_colour(mtl):
    material = mtl("Kd 1 0 0\nmap_d grey.png")
    assert (material.color, material.alpha_rule) == ((1, 0, 0, 1), "blend")
    assert sampled(material.texture, 0.5, 0.5) == [255, 255, 255, 100]


def test_maps_of_roughness_and_metal(mtl):
    material = mtl("map_Pr grey.png\nmap_Pm left.png\nmap_Bump -bm 0.5 paint.png")
    assert (material.metallic, material.roughness, material.normal_scale) == (1, 1, 0.5)
    assert [sampled(material.metallic_roughness_texture, u, 0.5)[1:3] for u in (0.2, 0.8)] == [[100, 255], [100, 0]]


def glossy(world, path, file, **fields):
    file.node(
        mesh=file.mesh(material=file.add("materials", extensions={"KHR_materials_pbrSpecularGlossiness": fields}))
    )
    load(world, file.write(path / "a.glb"))
    return only_model(world).material


@pytest.mark.parametrize(
    ("diffuse", "specular", "color", "metallic"),
    [((0, 0, 0), GOLD, GOLD, 1), (GOLD, [0.04] * 3, GOLD, 0), (GOLD, [0] * 3, GOLD, 0), ((0, 0, 0), None, [1] * 3, 1)],
)
def test_specular_colours_become_metal_or_paint(world, tmp_path, diffuse, specular, color, metallic):
    fields = {"diffuseFactor": [*diffuse, 0.5], "glossinessFactor": 0.75}
    material = glossy(world, tmp_path, Gltf(), **fields, **({"specularFactor": specular} if specular else {}))
    assert_allclose([*material.color, material.metallic, material.roughness], [*color, 0.5, metallic, 0.25], atol=1e-3)


def test_specular_images_are_converted_texel_by_texel(world, tmp_path):
    file, gold = Gltf(), np.round(255 * srgb.encoded(np.array(GOLD)))
    diffuse = {"index": file.texture([[(0, 0, 0), BLUE]] * 3)}
    specular = {"index": file.texture([[(*gold, 255), (56, 56, 56, 55)]])}
    material = glossy(world, tmp_path, file, diffuseTexture=diffuse, specularGlossinessTexture=specular)
    assert (material.color, material.metallic, material.roughness) == ((1, 1, 1, 1), 1, 1)
    assert_allclose(material.texture.pixels[0, :, :3], [gold, BLUE], atol=1)
    assert_allclose(material.metallic_roughness_texture.pixels[0, :, 1:3], [(0, 255), (200, 0)], atol=1)
