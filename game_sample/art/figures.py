"""The thief and the guards: skinned meshes on one skeleton, and their clips. They face -Z."""

from functools import cache

import numpy as np

from engine import Animator, App, Clip, LightSource, Mesh, Model, Name, ShadowCaster, Skin, Track, Transform
from game_sample.art import materials
from game_sample.art.scenery import spawn_lantern
from game_sample.art.shapes import Triple, block, lathe, limb, placed

_SKELETON: dict[str, tuple[str | None, Triple]] = {
    "hips": (None, (0, 0.7, 0)),
    "chest": ("hips", (0, 0.95, 0)),
    "head": ("chest", (0, 1.3, 0)),
    "left_arm": ("chest", (-0.3, 1.2, 0)),
    "right_arm": ("chest", (0.3, 1.2, 0)),
    "left_leg": ("hips", (-0.13, 0.65, 0)),
    "right_leg": ("hips", (0.13, 0.65, 0)),
    "left_shin": ("left_leg", (-0.13, 0.35, 0)),
    "right_shin": ("right_leg", (0.13, 0.35, 0)),
    "tail": ("chest", (0, 1.25, 0.2)),
    "hook": ("right_arm", (0.3, 1.62, -0.95)),
}
"""Each bone's parent, and where it rests."""
_BONES = list(_SKELETON)
_SKIN = "#e8b48c"


def _bound(mesh: Mesh, upper: str, lower: str | None = None, between: tuple[float, float] = (0, 1)) -> Mesh:
    """Bind a part to one bone, or blend it into a lower one between two heights."""
    count = len(mesh.positions)
    share = np.interp(mesh.positions[:, 1], between, (0, 1)) if lower else np.ones(count)
    joints = np.tile((_BONES.index(upper), _BONES.index(lower or upper), 0, 0), (count, 1))
    return Mesh(**mesh.arrays(), joints=joints, weights=np.column_stack([share, 1 - share, np.zeros((count, 2))]))


def _legs(cloth: str, leather: str) -> list[Mesh]:
    leg, parts = lathe([(0.07, 0.1), (0.085, 0.35), (0.11, 0.68)], 5), []
    for side, x in (("left", -0.13), ("right", 0.13)):
        parts.append(_bound(placed(leg, (x, 0, 0), color=cloth), f"{side}_leg", f"{side}_shin", (0.2, 0.5)))
        parts.append(_bound(block((0.16, 0.15, 0.3), (x, 0.08, -0.05), leather), f"{side}_shin"))
    return parts


def _arm(side: str, hand: Triple, cloth: str) -> list[Mesh]:
    bone = f"{side}_arm"
    sleeve = limb(_SKELETON[bone][1], hand, (0.1, 0.07), cloth, 5)
    return [_bound(sleeve, bone), _bound(block((0.12, 0.12, 0.12), hand, _SKIN), bone)]


@cache
def _thief_mesh() -> Mesh:
    cloak, scarf = "#4fb3b8", "#ff5a4a"
    body = lathe([(0.4, 0.48), (0.3, 0.8), (0.29, 1.15), (0.14, 1.32)], 8)
    hood = lathe([(0.17, 1.3), (0.31, 1.45), (0.3, 1.66), (0.14, 1.86), (0.01, 2.05)], 8)
    head = [placed(hood, color=cloak), block((0.3, 0.2, 0.1), (0, 1.55, -0.26), "#14121c")]
    head += [block((0.06, 0.07, 0.02), (x, 1.56, -0.315)) for x in (-0.07, 0.07)]
    return Mesh.merged([
        _bound(placed(body, color=cloak), "chest", "hips", (0.6, 1.1)),
        _bound(placed(lathe([(0.3, 1.2), (0.26, 1.36)], 8), color=scarf), "chest"),
        _bound(limb((0, 1.28, 0.2), (0.1, 1.1, 0.85), (0.12, 0.04), scarf, 4), "tail"),
        _bound(placed(Mesh.sphere(0.23, 6), (-0.08, 0.92, 0.36), color="#c9a468"), "chest"),
        *(_bound(part, "head") for part in head),
        *_arm("left", (-0.42, 0.76, -0.05), cloak),
        *_arm("right", (0.42, 0.76, -0.05), cloak),
        *_legs("#2c3148", "#4a3428"),
    ])  # fmt: skip


@cache
def _guard_mesh() -> Mesh:
    tunic, steel, wood = "#c23b34", "#c3c8d4", "#6b4a2e"
    body = lathe([(0.37, 0.52), (0.32, 0.8), (0.36, 1.15), (0.16, 1.33)], 8)
    helmet = lathe([(0.36, 1.55), (0.22, 1.63), (0.17, 1.78), (0.01, 1.87)], 8)
    head = [
        placed(lathe([(0.15, 1.3), (0.21, 1.42), (0.2, 1.58)], 6), color=_SKIN),
        placed(helmet, color=steel),
        block((0.26, 0.06, 0.06), (0, 1.41, -0.2), "#3c2a20"),
        limb((0, 1.84, -0.08), (0, 1.95, 0.3), (0.08, 0.02), "#ffd24a", 4),
    ]
    return Mesh.merged([
        _bound(placed(body, color=tunic), "chest", "hips", (0.6, 1.1)),
        _bound(placed(lathe([(0.345, 0.75), (0.345, 0.86)], 8), color="#3c2a20"), "hips"),
        *(_bound(part, "head") for part in head),
        *_arm("left", (-0.46, 0.78, 0), steel),
        *_arm("right", (0.3, 1.1, -0.42), steel),
        _bound(limb((0.3, 0.92, -0.25), _SKELETON["hook"][1], (0.025, 0.02), wood, 4), "right_arm"),
        *_legs("#39324a", "#2e211a"),
    ])  # fmt: skip


def _sway(
    bone: str, seconds: float, swing: Triple, rest: Triple = (0, 0, 0), phase: float = 0, beats: int = 1
) -> Track:
    """A bone that swings to and fro about a pose, by degrees."""
    moments = np.linspace(0, 1, 17)
    wave = np.sin(2 * np.pi * (beats * moments + phase))
    return Track(bone, "rotation", moments * seconds, np.outer(wave, swing) + rest)


def _stride(seconds: float, reach: float, hips: float) -> list[Track]:
    moments = np.linspace(0, 1, 17)
    bounce = np.outer(hips + 0.035 * np.cos(4 * np.pi * moments), (0, 1, 0))
    tracks = [Track("hips", "position", moments * seconds, bounce), _sway("left_arm", seconds, (-reach, 0, 0))]
    for side, phase in (("left", 0.0), ("right", 0.5)):
        tracks.append(_sway(f"{side}_leg", seconds, (reach, 0, 0), (0.3 * reach, 0, 0), phase))
        tracks.append(_sway(f"{side}_shin", seconds, (-0.7 * reach, 0, 0), (-0.7 * reach, 0, 0), phase + 0.25))
    return tracks


@cache
def _thief_clips() -> list[Clip]:
    def arms(seconds: float, swing: float, pitch: float, spread: float) -> list[Track]:
        sides = (("left", -1), ("right", 1))
        return [_sway(f"{side}_arm", seconds, (swing * way, 0, 0), (pitch, 0, spread * way)) for side, way in sides]

    glance = [_sway("chest", 3, (3, 0, 0), (-8, 0, 0), beats=2), _sway("head", 3, (0, 35, 0))]
    hurry = [_sway("chest", 0.5, (0, 9, 0), (-24, 0, 0)), _sway("tail", 0.5, (12, 20, 0), (8, 0, 0))]
    hop = Track("hips", "position", [0, 0.25, 0.5], [(0, 0.7, 0), (0, 1.15, 0), (0, 0.7, 0)], "cubic")
    return [
        Clip("idle", [*glance, _sway("tail", 3, (5, 10, 0), (40, 0, 0))]),
        Clip("run", [*_stride(0.5, 45, 0.66), *hurry, *arms(0.5, 45, 10, 10)]),
        Clip("push", [*_stride(0.8, 30, 0.64), _sway("chest", 0.8, (0, 3, 0), (-25, 0, 0)), *arms(0.8, 3, 110, 0)]),
        Clip("cheer", [hop, *arms(0.5, 12, 0, 140)]),
        Clip("caught", [_sway("head", 0.3, (0, 14, 0), (12, 0, 0)), *arms(0.3, 4, 160, -15)]),
    ]


@cache
def _guard_clips() -> list[Clip]:
    march = [_sway("chest", 1.1, (0, 5, 2)), _sway("hook", 1.1, (14, 0, 24), phase=0.2)]
    watch = [_sway("head", 4, (0, 28, 0)), _sway("chest", 4, (2, 4, 0)), _sway("hook", 4, (4, 0, 12), beats=3)]
    peer = [_sway("chest", 1, (2, 0, 0), (-14, 0, 0)), _sway("right_arm", 1, (3, 0, 0), (32, 0, 0))]
    return [
        Clip("idle", watch),
        Clip("walk", [*_stride(1.1, 28, 0.68), *march]),
        Clip("alert", [*peer, _sway("left_arm", 1, (6, 0, 0), (100, 0, 0), beats=2), _sway("hook", 1, (16, 0, 8))]),
    ]


def _dress(app: App, root: int, model: Model, clips: list[Clip], scale: float) -> None:
    body = app.spawn(Transform(scale=scale, parent=root))
    bones: dict[str, int] = {}
    for name, (parent, rest) in _SKELETON.items():
        offset = np.subtract(rest, _SKELETON[parent][1] if parent else 0)
        bones[name] = app.spawn(Transform(offset, parent=bones[parent] if parent else body), Name(name))
    binds = np.array([Transform(np.negative(rest)).matrix for _, rest in _SKELETON.values()])
    app.add(body, model, ShadowCaster(), Skin(list(bones.values()), binds))
    app.add(root, Animator(clips).play("idle"))


def dress_thief(app: App, entity: int) -> None:
    """Give an entity a body, and the clips "idle", "run", "push", "cheer" and "caught"."""
    _dress(app, entity, Model(_thief_mesh(), materials.THIEF), _thief_clips(), 0.78)


def dress_guard(app: App, entity: int, light: LightSource) -> int:
    """Give an entity a body, the clips "idle", "walk" and "alert", and a swinging lantern, which is returned."""
    _dress(app, entity, Model(_guard_mesh(), materials.PAINT), _guard_clips(), 1.0)
    return spawn_lantern(app, Transform((0, -0.4, 0), parent=app.find("hook", within=entity)), light)
