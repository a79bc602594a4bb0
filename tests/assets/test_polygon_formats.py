"""OBJ with MTL, STL and PLY."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import GnomonWarning, LoadError, Model
from engine.levels.loading import load

from .gltf_files import TRIANGLE, entity, image_bytes, only_model, part, world_corners

HOOK = [(3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3), (0, 0)]
DART = [(0, 0), (2, 1), (4, 0), (2, 3)]
OBJ_TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
STL = "solid sail\nfacet normal 0 0 1\nouter loop\n{}endloop\nendfacet\nendsolid sail\n".format(
    OBJ_TRIANGLE.replace("v", "vertex")
)


def obj(points, faces):
    lines = [f"v {x} {y} {z}" for x, y, z in points] + ["f " + " ".join(str(i + 1) for i in face) for face in faces]
    return "\n".join(lines).encode()


def ply(points, faces, form="ascii", vertex_fields="x y z", face_header=""):
    head = f"ply\nformat {form} 1.0\ncomment made by a test\nelement vertex {len(points)}\n"
    head += "".join(f"property float {name}\n" for name in vertex_fields.split())
    head += f"element face {len(faces)}\nproperty list uchar int vertex_indices\n{face_header}end_header\n"
    if form == "ascii":
        return (
            head + "".join(" ".join(map(str, row)) + "\n" for row in [*points, *([len(f), *f] for f in faces)])
        ).encode()
    order = ">" if "big" in form else "<"
    rows = [struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces]
    return head.encode() + np.array(points, f"{order}f4").tobytes() + b"".join(rows)


def binary_stl(header=b"solid, as many binary files begin"):
    return header.ljust(80) + struct.pack("<I12fH", 1, 0, 0, 1, *np.ravel(TRIANGLE), 0)


@pytest.fixture
def spawn(world, tmp_path):
    def write_and_load(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        load(world, tmp_path / name)
        return np.concatenate([world_corners(world, one) for one in world.all(Model)])

    return write_and_load


@pytest.mark.parametrize("form", ["obj", "ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize("shapes", [[HOOK], [DART], [DART, HOOK, [(0, 0), (1, 0), (0, 1)]]], ids=len)
@pytest.mark.parametrize("way", [1, -1])
def test_concave_polygons_are_filled_and_keep_their_winding(spawn, form, shapes, way):
    points = [(x, 7, -y) for shape in shapes for x, y in shape]
    ends = np.cumsum([len(shape) for shape in shapes])
    faces = [list(range(end - len(shape), end))[::way] for end, shape in zip(ends, shapes, strict=True)]
    corners = spawn("a.obj", obj(points, faces)) if form == "obj" else spawn("a.ply", ply(points, faces, form))
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] / 2 * way
    assert len(areas) == sum(len(shape) - 2 for shape in shapes) and areas.min() >= 0
    assert areas.sum() == sum({8: 7, 4: 4, 3: 0.5}[len(shape)] for shape in shapes)


TEXTS = {"a.obj": OBJ_TRIANGLE + "f 1 2 3\n", "a.stl": STL, "a.ply": ply(TRIANGLE, [(0, 1, 2)]).decode()}
WAYS_OF_SAVING = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "tabs and margins": lambda text: text.replace(" ", " \t").replace("\n", " \n  ").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_text_as_people_save_it(spawn, name, way):
    assert_allclose(spawn(name.upper(), WAYS_OF_SAVING[way](TEXTS[name])), [TRIANGLE])


@pytest.mark.parametrize("content", [binary_stl(), binary_stl(b"\xff\xfe") + b"\0\0"])
def test_binary_stl(spawn, content):
    assert_allclose(spawn("a.stl", content), [TRIANGLE])


def test_obj_objects_with_relative_indices(world, spawn):
    spawn(
        "a.obj", f"o first\n{OBJ_TRIANGLE}f -3 -2 -1\no second one\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf -3 -2 \\\n-1 # end\n"
    )
    assert_allclose(world_corners(world, entity(world, "first")), [TRIANGLE])
    assert_allclose(world_corners(world, entity(world, "second one")), [np.add(TRIANGLE, (5, 0, 0))])


def test_obj_normals_uvs_and_colours(world, spawn):
    lists = "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nvt 0.5 0.25\nvn 0 0 1\n"
    spawn("a.obj", lists + "o all\nf 1/1/1 2/1/1 3/1/1\no normals\nf 1//1 2//1 3//1\no uvs\nf 1/1 2/1 3/1\n")
    whole, normals, uvs = (part(world, name, Model).mesh for name in ("all", "normals", "uvs"))
    assert_allclose(np.hstack([whole.uvs, whole.normals, whole.colors]), [(0.5, 0.75, 0, 0, 1, 1, 0, 0, 1)] * 3)
    assert normals.uvs is None and normals.normals is not None and uvs.normals is None and uvs.uvs is not None


def test_an_obj_with_colours_on_some_vertices_keeps_them(world, spawn):
    spawn("part.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0 0 0 1\nf 1 2 3\n")
    mesh = only_model(world).mesh
    assert mesh.colors[mesh.triangles[0], :3].tolist() == [[1, 0, 0], [1, 1, 1], [0, 0, 1]]


def test_obj_materials_saved_on_windows(world, spawn, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "old wood.png").write_bytes(image_bytes([[(9, 8, 7)]]))
    (tmp_path / "bumps.png").write_bytes(image_bytes([[(128, 128, 255)]]))
    library = (
        "# café\nnewmtl old wood\nKd 0 0 0\nmap_Kd -s 2 3 1 -clamp on Maps\\Old Wood.PNG\n"
        "map_Bump -bm 1 C:\\Users\\me\\bumps.png\nnewmtl glass\nKd 0.1 0.2 0.3\nd 0.5\nNs 250\nKe 4 2 0\n"
    )
    (tmp_path / "my things.mtl").write_text(library, "cp1252", newline="\r\n")
    spawn("a.obj", f"mtllib My Things.mtl\n{OBJ_TRIANGLE}usemtl old wood\nf 1 2 3\nusemtl glass\nf 3 2 1\n")
    wood, glass = (model.material for model in world.all(Model).values())
    assert (wood.color, wood.texture.scale, wood.texture.wrap_u) == ((1, 1, 1, 1), (2, 3), "clamp")
    assert wood.texture.pixels.tolist() == [[[9, 8, 7, 255]]] and wood.normal_texture
    assert (glass.color, glass.alpha_rule, glass.roughness) == ((0.1, 0.2, 0.3, 0.5), "blend", 0.5)
    assert (glass.emission, glass.emission_strength) == ((1, 0.5, 0), 4)


@pytest.mark.parametrize(
    ("library", "named"), [(None, "'a.mtl' is missing"), ("newmtl m\nmap_Kd gone.png", "'gone.png'"), ("#", "'m'")]
)
def test_what_is_missing_is_named_and_drawn_plain(world, spawn, tmp_path, library, named):
    if library:
        (tmp_path / "a.mtl").write_text(library)
    with pytest.warns(GnomonWarning, match=named):
        spawn("a.obj", f"mtllib a.mtl\n{OBJ_TRIANGLE}usemtl m\nf 1 2 3\n")
    assert only_model(world).material.texture is None


def test_ply_vertex_fields(world, spawn):
    points = [(*point, 0, 0, 1, 0.5, 0.25, 1, 0.5, 0) for point in TRIANGLE]
    spawn("a.ply", ply(points, [(0, 1, 2)], "binary_little_endian", "x y z nx ny nz s t red green blue"))
    mesh = only_model(world).mesh
    assert_allclose(
        np.hstack([mesh.normals, mesh.uvs, mesh.colors])[0], (0, 0, 1, 0.5, 0.75, 1, 0.214, 0, 1), atol=1e-3
    )


def test_ply_face_fields_texture_and_edges(world, spawn, tmp_path):
    (tmp_path / "scan.png").write_bytes(image_bytes([[(9, 8, 7)]]))
    header = "property list uchar float texcoord\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
    header += "element edge 1\nproperty int vertex1\nproperty int vertex2\ncomment TextureFile scan.png\n"
    spawn("a.ply", ply(TRIANGLE, [(0, 1, 2)], face_header=header).rstrip() + b" 6 0 0 1 0 0 1 0 255 0\n0 1\n")
    model = only_model(world)
    assert model.mesh.uvs.tolist() == [[0, 1], [1, 1], [0, 0]] and model.mesh.colors.tolist() == [[0, 1, 0, 1]] * 3
    assert model.material.texture.pixels.shape == (1, 1, 4)


BROKEN = [
    ("a.obj", OBJ_TRIANGLE + "f 1 2 4", "line 4"),
    ("a.obj", OBJ_TRIANGLE + "f 1 2 -4", "line 4"),
    ("a.obj", OBJ_TRIANGLE + "f 0 1 2", "line 4"),
    ("a.obj", OBJ_TRIANGLE + "f 1/1 2/1 3/1", "line 4"),
    ("a.obj", OBJ_TRIANGLE + "v 1 1\nf 1 2 4", "line 4"),
    ("a.obj", OBJ_TRIANGLE + "v 1,5 0,5 0,0\nf 1 2 4", "line 4"),
    ("a.obj", OBJ_TRIANGLE + "v nan 0 0\nf 1 2 4", "line 4"),
    ("a.obj", OBJ_TRIANGLE, "no faces"),
    ("a.obj", TEXTS["a.obj"].encode("utf-16"), "UTF-8"),
    ("a.stl", binary_stl()[:-9], "cut short"),
    ("a.stl", bytes(80) + b"\xff" * 54, "cut short"),
    ("a.stl", STL[:60], "cut short"),
    ("a.stl", STL.replace("vertex 1", "vertex nan"), "NaN"),
    ("a.ply", ply(TRIANGLE, [(0, 1, 3)]), "not among its 3"),
    ("a.ply", ply(TRIANGLE, [(0, 1, -1)]), "not among its 3"),
    ("a.ply", ply(TRIANGLE, [(0, 1, 2)])[:40], "end_header"),
    ("a.ply", ply(TRIANGLE, [(0, 1, 2)])[:-9], "cut short"),
    ("a.ply", ply(TRIANGLE, [(0, 1, 2)] * 2)[:-3], "cut short"),
    ("a.ply", ply(TRIANGLE, [(0, 1, 2)], "binary_little_endian")[:-2], "cut short"),
    ("a.ply", ply(TRIANGLE, [(0, 1, 2)], "binary_big_endian").replace(b"face 1", b"face 2000000000"), "can hold"),
    ("a.ply", ply(TRIANGLE, []), "no faces"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BROKEN, ids=range(len(BROKEN)))
def test_broken_files_name_the_cause(world, spawn, name, content, cause):
    with pytest.raises(LoadError, match=f"{name}: .*{cause}"):
        spawn(name, content)
    assert not world.entities


@pytest.mark.parametrize(
    ("kind", "full"), [("uchar", 255), ("int", 255), ("float", 255), ("float", 1), ("ushort", 65535)]
)
def test_ply_colours_of_any_type(world, spawn, kind, full):
    points = [(*point, full, f"{full / 5:g}", full) for point in TRIANGLE]
    text = ply(points, [(0, 1, 2)], vertex_fields="x y z red green blue")
    for channel in ("red", "green", "blue"):
        text = text.replace(f"float {channel}".encode(), f"{kind} {channel}".encode())
    spawn("a.ply", text)
    assert_allclose(only_model(world).mesh.colors, [(1, 0.0331, 1, 1)] * 3, atol=1e-4)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "koi8-r"])
def test_materials_named_in_any_code_page_stay_apart(world, spawn, tmp_path, encoding):
    (tmp_path / "a.mtl").write_text("newmtl дом\nKd 1 0 0\nnewmtl лес\nKd 0 1 0\n", encoding)
    spawn("a.obj", f"mtllib a.mtl\n{OBJ_TRIANGLE}usemtl дом\nf 1 2 3\nusemtl лес\nf 3 2 1\n".encode(encoding))
    assert [model.material.color for model in world.all(Model).values()] == [(1, 0, 0, 1), (0, 1, 0, 1)]


@pytest.mark.filterwarnings("error::engine.GnomonWarning")
def test_empty_slots_and_a_comment_that_ends_in_a_folder_are_passed_over(world, spawn, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\n  # from C:\\art\\\nKd 1 0 0\nmap_Kd \nmap_Bump .\n")
    spawn("a.obj", f"mtllib a.mtl\n{OBJ_TRIANGLE}usemtl m\nf 1 2 3\n")
    assert only_model(world).material.color == (1, 0, 0, 1)
