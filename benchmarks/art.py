"""Meshes, textures and a skinned figure, made by code to weigh about as much as a small game's own."""

from functools import cache

import numpy as np

from engine import Animator, Clip, Material, Mesh, Model, Name, ShadowCaster, Skin, Texture, Track, Transform


def put(mesh, position, rotation=(0, 0, 0), scale=1.0):
    return mesh.transformed(Transform(position, rotation, scale).matrix)


def masonry(dice, color, side=128):
    """Courses of bricks, each of its own shade."""
    row, column = np.indices((side, side)) * 8 / side
    column = column / 2 + row // 1 / 2
    shades = dice.uniform(0.7, 1, (8, 4))[row.astype(int), column.astype(int) % 4]
    shades *= np.where((row % 1 < 0.1) | (column % 1 < 0.05), 0.5, dice.uniform(0.9, 1, (side, side)))
    return Material("white", texture=Texture((shades[..., None] * color).astype(np.uint8)))


def foliage(dice, side=256):
    """A card of leaves, about half of which is holes."""
    pixels, (v, u) = np.zeros((side, side, 4), np.uint8), np.indices((side, side)) / side
    pixels[..., :3] = 60, 120, 45
    for x, y, shade in dice.uniform((0.1, 0.1, 0.6), (0.9, 0.9, 1.3), (70, 3)):
        pixels[np.hypot(u - x, 2 * (v - y)) < 0.08] = 60 * shade, 120 * shade, 45 * shade, 255
    return Material("white", texture=Texture(pixels), double_sided=True)


def tree(dice, cards=120):
    """Its wood and its leaves."""
    limbs = [put(put(Mesh.cone(0.12, 2.4, 6), (0, 1.2, 0)), (0, 2.6, 0), (40, 72 * turn, 0)) for turn in range(5)]
    places = dice.normal((0, 4.6, 0), (0.9, 0.8, 0.9), (cards, 3))
    leaves = [put(Mesh.plane(1.3), place, dice.normal(size=4)) for place in places]
    return Mesh.merged([put(Mesh.cone(0.3, 5.5, 10), (0, 2.75, 0)), *limbs]), Mesh.merged(leaves)


def stonework(dice, columns, rows):
    """A slab of uneven blocks, 4 units square, that stands on the origin and faces z."""
    width, height = 4 / columns, 4 / rows
    blocks = [
        put(Mesh.box((width, height, dice.uniform(0.45, 0.6))), ((x + 0.5) * width - 2, (y + 0.5) * height, 0))
        for x in range(columns)
        for y in range(rows)
    ]
    return Mesh.merged(blocks)


def house(dice):
    """Its walls and its roof. No two are alike."""
    width, height, depth = dice.uniform((5, 4, 5), (9, 13, 9))
    sills = [
        put(Mesh.box((0.9, 0.2, depth + 0.5)), (x, y, 0))
        for x in np.arange(1.2 - width / 2, width / 2 - 1, 1.6)
        for y in np.arange(1.5, height - 1, 2.2)
    ]
    walls = Mesh.merged([put(Mesh.box((width, height, depth)), (0, height / 2, 0)), *sills])
    return walls, put(Mesh.cone(0.72, 1, int(dice.integers(6, 20))), (0, height + 1.5, 0), scale=(width, 3, depth))


# Each bone's parent, its joint, the middle, radius and length of its flesh, and its degrees of swing in a stride.
_BONES = {
    "hips": (None, (0, 0.95, 0), (0, 1, 0), 0.17, 0.36, 3),
    "chest": ("hips", (0, 1.1, 0), (0, 1.28, 0), 0.19, 0.5, -4),
    "head": ("chest", (0, 1.5, 0), (0, 1.67, 0), 0.13, 0.3, 5),
}
for _side, _x in (("left", 1), ("right", -1)):
    for _name, _parent, _out, _top, _length, _swing in (
        ("arm", "chest", 0.27, 1.45, 0.3, -30),
        ("forearm", f"{_side} arm", 0.27, 1.15, 0.27, -20),
        ("hand", f"{_side} forearm", 0.27, 0.88, 0.12, -10),
        ("thigh", "hips", 0.11, 0.95, 0.43, 30),
        ("shin", f"{_side} thigh", 0.11, 0.52, 0.4, 15),
        ("foot", f"{_side} shin", 0.11, 0.12, 0.12, -10),
    ):
        _joint, _middle = (_x * _out, _top, 0), (_x * _out, _top - _length / 2, 0)
        _BONES[f"{_side} {_name}"] = _parent, _joint, _middle, 0.07, _length + 0.1, _x * _swing


def _offset(name):
    parent, joint, *_ = _BONES[name]
    return np.subtract(joint, _BONES[parent][1] if parent else 0)


@cache
def _flesh(segments):
    """Each part is bound to its bone, and towards its joint to the bone before."""
    parts, names = [], list(_BONES)
    for index, (parent, joint, middle, radius, length, _) in enumerate(_BONES.values()):
        part = put(Mesh.capsule(radius, length, segments), middle)
        own = np.interp(np.abs(part.positions[:, 1] - joint[1]), (0, 0.12), (0.5, 1))
        joints = np.tile((index, names.index(parent or "hips"), 0, 0), (len(own), 1))
        parts.append(Mesh(**part.arrays(), joints=joints, weights=np.c_[own, 1 - own, 0 * own, 0 * own]))
    return Mesh.merged(parts)


@cache
def _gait(name, seconds, vigour):
    """As exporters do, it has 30 keys a second, and tracks for all that does not move too."""
    times = np.linspace(0, seconds, round(30 * seconds) + 1)
    swings, tracks = vigour * np.sin(2 * np.pi * times / seconds)[:, None], []
    for bone, (*_, degrees) in _BONES.items():
        bob = np.abs(swings) * (0, 0.03 * (bone == "hips"), 0)
        tracks.append(Track(bone, "rotation", times, swings * (degrees, 0, 0)))
        tracks += [Track(bone, "position", times, _offset(bone) + bob), Track(bone, "scale", [0], [1])]
    return Clip(name, tracks)


def figure(app, position, material, segments=10):
    """Spawn a skinned person with the clips "walk" and "run". Returns its transform and its animator."""
    transform, animator = Transform(position), Animator([_gait("walk", 1.1, 1), _gait("run", 0.7, 1.7)])
    bones = {None: app.spawn(transform, animator)}
    for name, (parent, *_) in _BONES.items():
        bones[name] = app.spawn(Transform(_offset(name), parent=bones[parent]), Name(name))
    binds = np.array([Transform(np.negative(joint)).matrix for _, joint, *_ in _BONES.values()])
    skin = Skin([bones[name] for name in _BONES], binds)
    app.spawn(Transform(parent=bones[None]), Model(_flesh(segments), material), skin, ShadowCaster())
    return transform, animator
