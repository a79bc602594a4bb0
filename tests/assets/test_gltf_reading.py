"""glTF, by its specification."""

import json
import math
import sys

import DracoPy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine import Camera, GnomonWarning, LightSource, LoadError, Model, Name, ShadowCaster, Texture, Transform
from engine.levels.loading import load

from .gltf_files import SQUARE, TRIANGLE, Gltf, data_uri, entity, image_bytes, only_model, part, world_corners


@pytest.fixture
def file():
    return Gltf()


@pytest.fixture
def spawn(world, file, tmp_path):
    return lambda name="model.glb", **options: load(world, file.write(tmp_path / name), **options)


@pytest.mark.parametrize("name", ["model.glb", "model.gltf", "MODEL.GLB", "model.gltf.glb"])
def test_a_node_becomes_a_named_caster_under_one_root(world, file, spawn, name):
    file.node("sail", mesh=file.mesh(), translation=[1, 2, 3])
    root = spawn(name)
    assert world.get(root, Name).text == name
    assert set(world.components(entity(world, "sail"))) == {Transform, Name, Model, ShadowCaster}
    assert part(world, "sail", Transform).parent == root
    assert_array_equal(world_corners(world, entity(world, "sail"))[0], np.add(TRIANGLE, (1, 2, 3)))
    assert only_model(world).mesh.normals is None


@pytest.mark.parametrize(
    ("uri", "stored"),
    [("a%20b.bin", "a b.bin"), ("❤.bin", "❤.bin"), ("in%2Fa.bin", "in/a.bin"), ("In\\A.BIN", "in/a.bin")],
)
def test_external_buffers_are_found(world, file, tmp_path, uri, stored):
    file.node(mesh=file.mesh())
    (tmp_path / "in").mkdir()
    (tmp_path / stored).write_bytes(file.data)
    load(world, file.write(tmp_path / "model.gltf", uri=uri))
    assert_array_equal(only_model(world).mesh.positions, TRIANGLE)


def test_text_saved_on_windows(world, file, tmp_path):
    file.node("é", mesh=file.mesh())
    text = json.dumps(file.whole_json(uri=data_uri(file.data)), indent=1, ensure_ascii=False)
    (tmp_path / "model.gltf").write_text(text, "utf-8-sig", newline="\r\n")
    load(world, tmp_path / "model.gltf")
    assert part(world, "é", Model)


def test_interleaved_and_quantised_accessors(world, file, spawn):
    rows = np.zeros(3, [("position", "<i2", 4), ("normal", "i1", 4), ("uv", "<u2", 2)])
    rows["position"][:, :3], rows["normal"][:, 2], rows["uv"] = np.multiply(TRIANGLE, 300), -128, (65535, 0)
    shared = {"bufferView": file.view(rows.tobytes(), byteStride=16), "count": 3}
    attributes = {
        "POSITION": file.add("accessors", **shared, type="VEC3", componentType=5122),
        "NORMAL": file.add("accessors", **shared, type="VEC3", componentType=5120, byteOffset=8, normalized=True),
        "TEXCOORD_1": file.add("accessors", **shared, type="VEC2", componentType=5123, byteOffset=12, normalized=True),
        "COLOR_0": file.accessor([(255, 51, 0)] * 3, "uint8", normalized=True),
    }
    file.node(mesh=file.add("meshes", primitives=[{"attributes": attributes}]))
    spawn()
    mesh = only_model(world).mesh
    assert_array_equal(mesh.positions, np.multiply(TRIANGLE, 300))
    assert_array_equal(mesh.normals, [(0, 0, -1)] * 3)
    assert_array_equal(mesh.uvs2, [(1, 0)] * 3)
    assert_allclose(mesh.colors, [(1, 0.2, 0, 1)] * 3)


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(world, file, spawn, has_base):
    file.node(mesh=file.mesh())
    file.json["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": file.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([7, 8, 9]).tobytes())},
    }
    if not has_base:
        del file.json["accessors"][0]["bufferView"]
    spawn()
    assert_array_equal(only_model(world).mesh.positions, [(0, 0, 0), (has_base, 0, 0), (7, 8, 9)])


@pytest.mark.parametrize(("mode", "order"), [(4, [0, 1, 2, 2, 1, 3]), (5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
def test_lists_strips_and_fans_cover_a_square_facing_one_way(world, file, spawn, mode, order):
    file.node("square", mesh=file.mesh(SQUARE, mode=mode, indices=file.accessor(order, "uint8")))
    spawn()
    a, b, c = world_corners(world, entity(world, "square")).transpose(1, 0, 2)
    assert_array_equal(np.cross(b - a, c - a), [(0, 0, 1)] * 2)
    assert_allclose((a + b + c).mean(axis=0) / 3, (0.5, 0.5, 0))


def test_points_and_lines_do_not_stop_a_file(world, file, spawn):
    file.node(mesh=file.add("meshes", primitives=[file.primitive(mode=mode) for mode in range(5)]))
    with pytest.warns(GnomonWarning, match="points and lines") as caught:
        spawn()
    assert [warning.filename for warning in caught] == [__file__]
    assert len(only_model(world).mesh.triangles) == 1


def test_collapsed_and_repeated_triangles_are_kept(world, file, spawn):
    file.node(mesh=file.mesh(indices=file.accessor([0, 1, 2, 0, 1, 2, 1, 1, 1], "uint32")))
    spawn()
    assert len(only_model(world).mesh.triangles) == 3


def test_several_primitives_become_children(world, file, spawn):
    file.node("pair", mesh=file.add("meshes", primitives=[file.primitive(), file.primitive()]), extras={"visible": 0})
    spawn()
    assert world.hierarchy.children(entity(world, "pair")) == list(world.all(Model))
    assert [model.visible for model in world.all(Model).values()] == [False, False]


def test_only_the_default_scene_is_spawned(world, file, spawn):
    for name in ("first", "second"):
        file.json["scene"] = file.add("scenes", nodes=[file.node(name)])
    spawn()
    assert [name.text for name in world.all(Name).values()] == ["model.glb", "second"]


TURN = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]


@pytest.mark.parametrize(
    ("linear", "entities"),
    [
        (TURN, 2),
        (-TURN, 2),
        (TURN * (1e-7, -2e-7, 3e-7), 2),
        (TURN * 1e7, 2),
        (np.array([(1, 0.5, 0), (0, 1, 0), (0, 0.2, -1)]) @ TURN, 3),
        (TURN * (1, 0, 1), 3),
        (np.zeros((3, 3)), 3),
    ],
    ids=["turned", "mirrored", "tiny", "huge", "sheared", "flattened", "nothing"],
)
def test_matrices_stay_exact(world, file, spawn, linear, entities):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, (1e7 + 0.001, 2, 3)
    file.node("placed", matrix=matrix.T.ravel().tolist())
    spawn()
    found = part(world, "placed", Transform).world_matrix
    assert_array_equal(found[:, 3], matrix[:, 3])
    assert_allclose(found[:3, :3], linear, atol=1e-14 * np.abs(linear).max())
    assert len(world.entities) == entities


def test_a_chain_five_thousand_deep(world, file, spawn):
    file.node("end", translation=[1, 0, 0])
    for index in range(4999):
        file.node(children=[index], translation=[1, 0, 0])
    spawn()
    assert part(world, "end", Transform).world_position[0] == 5000


def test_gpu_instances_share_a_mesh(world, file, spawn):
    attributes = {"TRANSLATION": file.accessor([(1, 0, 0), (2, 0, 0)]), "SCALE": file.accessor([(3, 3, 3)] * 2)}
    file.node(mesh=file.mesh(), scale=[10, 10, 10], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    spawn()
    assert [world_corners(world, one)[0, 1, 0] for one in world.all(Model)] == [40, 50]
    assert len({model.mesh for model in world.all(Model).values()}) == 1


def test_materials(world, file, spawn):
    sampler = file.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728)
    use = {"index": file.texture([[(1, 2, 3, 4)]], sampler=sampler)}
    placing = {"offset": [0.1, 0.2], "rotation": math.pi / 2, "scale": [2, 3], "texCoord": 1}
    pbr = {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.25, "metallicRoughnessTexture": use}
    material = file.add(
        "materials",
        pbrMetallicRoughness={**pbr, "baseColorTexture": {**use, "extensions": {"KHR_texture_transform": placing}}},
        normalTexture={**use, "scale": 2},
        occlusionTexture={**use, "strength": 0.5},
        emissiveTexture=use,
        emissiveFactor=[1, 0.5, 0],
        alphaMode="MASK",
        alphaCutoff=0.3,
        doubleSided=True,
        extensions={
            "KHR_materials_unlit": {},
            "KHR_materials_emissive_strength": {"emissiveStrength": 5},
            "KHR_materials_transmission": {"transmissionFactor": 0.75},
        },
    )
    file.node(mesh=file.mesh(material=material))
    spawn()
    m = only_model(world).material
    assert (m.color, m.metallic, m.roughness, m.transmission) == ((0.1, 0.2, 0.3, 0.4), 0.25, 1, 0.75)
    assert (m.emission, m.emission_strength, m.normal_scale, m.occlusion_strength) == ((1, 0.5, 0), 5, 2, 0.5)
    assert (m.alpha_mode, m.alpha_cutoff, m.double_sided, m.unlit) == ("cutout", 0.3, True, True)
    assert (m.texture.wrap_u, m.texture.wrap_v, m.texture.smooth, m.texture.uv_set) == ("clamp", "mirror", False, 1)
    assert (m.texture.offset, m.texture.rotation, m.texture.scale) == ((0.1, 0.2), 90, (2, 3))
    assert m.texture.pixels.tolist() == [[[1, 2, 3, 4]]]
    assert m.normal_texture is m.occlusion_texture is m.emission_texture is m.metallic_roughness_texture
    assert m.texture.pixels is m.normal_texture.pixels


def test_specular_glossiness_and_webp(world, file, spawn):
    image = file.add("images", uri=data_uri(image_bytes([[(9, 8, 7)]], "WEBP", lossless=True)))
    use = {"index": file.add("textures", extensions={"EXT_texture_webp": {"source": image}})}
    glossy = {"diffuseFactor": [0, 1, 0, 1], "diffuseTexture": use, "glossinessFactor": 0.75}
    file.node(
        mesh=file.mesh(material=file.add("materials", extensions={"KHR_materials_pbrSpecularGlossiness": glossy}))
    )
    file.json["extensionsRequired"] = ["EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"]
    spawn()
    m = only_model(world).material
    assert (m.color, m.metallic, m.roughness) == ((0, 1, 0, 1), 0, 0.25)
    assert m.texture.pixels.tolist() == [[[9, 8, 7, 255]]]


def test_required_extensions(world, file, spawn):
    file.node(mesh=file.mesh())
    file.json["extensionsRequired"] = ["KHR_materials_sheen"]
    with pytest.warns(GnomonWarning, match="KHR_materials_sheen"):
        spawn()
    file.json["extensionsRequired"] = ["EXT_mesh_manifold"]
    with pytest.raises(LoadError, match="requires the extension EXT_mesh_manifold"):
        spawn("packed.glb")
    assert len(world.all(Model)) == 1


def test_draco(world, file, spawn, monkeypatch):
    packed = DracoPy.encode(np.float32(SQUARE), np.uint32([(0, 1, 2), (2, 1, 3)]))
    draco = {"bufferView": file.view(packed), "attributes": {"POSITION": 0}}
    attributes = {"POSITION": file.add("accessors", count=4, type="VEC3", componentType=5126)}
    primitive = {"attributes": attributes, "extensions": {"KHR_draco_mesh_compression": draco}}
    file.node("square", mesh=file.add("meshes", primitives=[primitive]))
    spawn()
    a, b, c = world_corners(world, entity(world, "square")).transpose(1, 0, 2)
    assert_allclose(np.cross(b - a, c - a), [(0, 0, 1)] * 2, atol=1e-3)
    file.json["bufferViews"][0]["byteLength"] //= 2
    with pytest.raises(LoadError, match="Draco data is damaged"):
        spawn("cut.glb")
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(LoadError, match=r"pip install DracoPy"):
        spawn("again.glb")


def test_cameras(world, file, spawn):
    file.node("wide", camera=file.add("cameras", type="perspective", perspective={"yfov": math.pi / 3, "znear": 0.5}))
    flat = {"xmag": 1, "ymag": 4, "znear": 0, "zfar": 9}
    file.node("flat", camera=file.add("cameras", type="orthographic", orthographic=flat), extras={"camera_active": 0})
    spawn()
    assert part(world, "wide", Camera) == Camera(60, 0.5, None)
    assert part(world, "flat", Camera) == Camera.orthographic(8, near=0, far=9, active=False)


def test_physical_lights_keep_their_units(world, file, spawn):
    file.light("sun", {"type": "directional", "intensity": 2000, "color": [1, 0.5, 0]})
    file.light("spot", {"type": "spot", "intensity": 700, "range": 9, "spot": {"innerConeAngle": math.pi / 6}})
    spawn(physical_lights=True)
    assert part(world, "sun", LightSource) == LightSource.sun(intensity=2000, color=(1, 0.5, 0), source_radius=0)
    spot = LightSource.spot(intensity=700, range=9, angle=45, inner_angle=30, source_radius=0)
    assert part(world, "spot", LightSource) == spot


def test_meshes_are_shared_within_a_file_and_between_loads(world, file, tmp_path):
    shape = file.primitive()
    for _ in range(2):
        material = file.add("materials", emissiveTexture={"index": 0})
        mesh = file.add("meshes", primitives=[{**shape, "material": material}])
        file.node(mesh=mesh), file.node(mesh=mesh)
    file.texture()
    path = file.write(tmp_path / "model.glb")
    load(world, path), load(world, path)
    models = world.all(Model).values()
    assert len({model.mesh for model in models}) == len({model.material.emission_texture for model in models}) == 1
    assert len({id(model.material) for model in models}) == 4, "tinting one load must not tint the other"
    world.sync()
    assert len(set(world.drawables.draw_key[world.drawables.drawn_rows])) == 1


def test_a_changed_side_file_is_read_again(world, file, tmp_path):
    use = {"index": file.add("textures", source=file.add("images", uri="glow.png"))}
    file.node(mesh=file.mesh(material=file.add("materials", emissiveTexture=use)))
    path = file.write(tmp_path / "model.glb")
    with pytest.warns(GnomonWarning, match="'glow.png' is missing"):
        load(world, path)
    (tmp_path / "glow.png").write_bytes(image_bytes([[(1, 2, 3)]]))
    load(world, path)
    assert [bool(model.material.emission_texture) for model in world.all(Model).values()] == [False, True]


def test_progress_rises_to_one(file, spawn):
    for _ in range(300):
        file.node()
    shares = []
    spawn(progress=lambda share, doing: shares.append(share))
    assert shares == sorted(shares) and len(shares) > 10 and shares[-1] == 1


def test_texture_load(tmp_path):
    (tmp_path / "grey.png").write_bytes(image_bytes([[10, 20]]))
    texture = Texture.load(tmp_path / "grey.png", smooth=False)
    assert texture.pixels.tolist() == [[[10, 10, 10, 255], [20, 20, 20, 255]]] and not texture.smooth
    Image.fromarray(np.uint16([[0x8000]])).save(tmp_path / "deep.png")
    assert Texture.load(tmp_path / "deep.png").pixels.tolist() == [[[128, 128, 128, 255]]]
    with pytest.raises(LoadError, match=r"gone\.png: it does not exist"):
        Texture.load(tmp_path / "gone.png")
