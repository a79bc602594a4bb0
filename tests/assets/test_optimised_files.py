"""What optimisers write: meshopt buffers and KTX2 images. And nodes that are hidden."""

import json
import sys
from pathlib import Path

import meshopt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine import Camera, LightSource, LoadError, Model, ShadowCaster, Texture
from engine.levels.loading import load
from engine.play import families

from .gltf_files import SQUARE, Gltf, data_uri, entity, only_model, part, world_corners

DATA = Path(__file__).parents[1] / "data"


def packed_square(path, damage=lambda data: data, **changes):
    file = Gltf()

    def packed(values, mode, **accessor):
        data = damage(meshopt.encode_gltf_buffer(values, mode))
        index = file.view(data)
        view = file.json["bufferViews"][index]
        how = view | {"count": len(values), "byteStride": values.nbytes // len(values), "mode": mode} | changes
        view.update(buffer=1, byteOffset=0, byteLength=values.nbytes, extensions={"EXT_meshopt_compression": how})
        return file.add("accessors", bufferView=index, count=len(values), **accessor)

    positions = packed(np.float32(SQUARE), "ATTRIBUTES", type="VEC3", componentType=5126)
    indices = packed(np.uint16([0, 1, 2, 2, 1, 3]), "TRIANGLES", type="SCALAR", componentType=5123)
    file.node(
        "square", mesh=file.add("meshes", primitives=[{"attributes": {"POSITION": positions}, "indices": indices}])
    )
    content = file.whole_json(uri=data_uri(file.data)) | {"extensionsRequired": ["EXT_meshopt_compression"]}
    content["buffers"].append({"byteLength": 48, "extensions": {"EXT_meshopt_compression": {"fallback": True}}})
    (path / "a.gltf").write_text(json.dumps(content))
    return path / "a.gltf"


def test_meshopt_buffers_are_unpacked(world, tmp_path):
    load(world, packed_square(tmp_path))
    assert_array_equal(world_corners(world, entity(world, "square")), np.array(SQUARE)[[[0, 1, 2], [2, 1, 3]]])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"damage": lambda data: data[:-9]}, "damaged"), ({"byteStride": 7}, "damaged"), ({"count": 10**12}, "limit")],
)
def test_broken_meshopt_buffers_are_refused(world, tmp_path, fault, cause):
    with pytest.raises(LoadError, match=cause):
        load(world, packed_square(tmp_path, **fault))


def test_a_mesh_that_gltfpack_moved_to_a_child_keeps_its_settings(world, tmp_path):
    file = Gltf()
    file.json["asset"]["generator"] = "gltfpack 0.22"
    file.node("lantern", children=[file.node(mesh=file.mesh())], extras={"casts_shadows": False})
    load(world, file.write(tmp_path / "a.glb"))
    assert only_model(world) and not world.all(ShadowCaster)


def with_ktx2(path, data):
    file = Gltf()
    image = file.add("images", bufferView=file.view(data), mimeType="image/ktx2")
    use = {"index": file.add("textures", extensions={"KHR_texture_basisu": {"source": image}})}
    file.node(mesh=file.mesh(material=file.add("materials", pbrMetallicRoughness={"baseColorTexture": use})))
    file.json["extensionsRequired"] = ["KHR_texture_basisu"]
    return file.write(path / "a.glb")


@pytest.mark.parametrize("codec", ["etc1s", "uastc"])
def test_ktx2_images_are_transcoded(world, tmp_path, codec):
    pytest.importorskip("opengl_basisu")
    image = DATA / f"flag_{codec}.ktx2"
    load(world, with_ktx2(tmp_path, image.read_bytes()))
    pixels = only_model(world).material.texture.pixels
    assert_allclose(pixels, [[(255, 0, 0, 255)] * 12] * 4 + [[(0, 0, 255, 128)] * 12] * 4, atol=8)
    assert Texture.load(image).pixels is pixels


def test_a_ktx2_image_that_cannot_be_read_says_why(world, tmp_path, monkeypatch):
    pytest.importorskip("opengl_basisu")
    path = with_ktx2(tmp_path, (DATA / "flag_uastc.ktx2").read_bytes()[:-20])
    with pytest.raises(LoadError, match="not a whole KTX2 image"):
        load(world, path)
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    with pytest.raises(LoadError, match="pip install opengl-basisu"):
        load(world, path)


def test_a_hidden_node_hides_the_meshes_and_lights_beneath_it(world, tmp_path):
    file = Gltf()
    shown, hidden = ({"KHR_node_visibility": {"visible": visible}} for visible in (True, False))
    lens = file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    below = [
        file.node("child", mesh=file.mesh(), extensions=shown),
        file.light("flare", {"type": "directional", "intensity": 1000}),
        file.node("eye", camera=lens),
    ]
    file.node("parent", mesh=file.mesh(), children=below, extensions=hidden)
    file.node("other", mesh=file.mesh(), extensions=shown)
    file.light("sun", {"type": "directional"})
    file.json["extensionsRequired"] = ["KHR_node_visibility"]
    load(world, file.write(tmp_path / "a.glb"))
    assert [part(world, name, Model).visible for name in ("parent", "child", "other")] == [False, False, True]
    assert not part(world, "flare", LightSource).enabled and part(world, "eye", Camera).active
    assert part(world, "sun", LightSource).intensity == 3
    families.show(world, next(world.named("parent")))
    assert part(world, "parent", Model).visible and part(world, "child", Model).visible


@pytest.mark.parametrize("order", [("inner", "outer"), ("outer", "inner")])
def test_a_model_under_two_hidden_nodes_appears_only_when_both_are_shown(world, tmp_path, order):
    file, hidden = Gltf(), {"KHR_node_visibility": {"visible": False}}
    inner = file.node("inner", children=[file.node("model", mesh=file.mesh())], extensions=hidden)
    file.node("outer", children=[inner], extensions=hidden)
    load(world, file.write(tmp_path / "a.glb"))
    for name, is_visible in zip(order, (False, True), strict=True):
        families.show(world, next(world.named(name)))
        assert part(world, "model", Model).visible == is_visible
