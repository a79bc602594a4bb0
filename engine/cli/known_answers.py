"""Small scenes whose pictures are known from geometry. Each check draws one, and returns which pixels are wrong.

The eye looks straight down on a floor from one unit up, so that what hangs higher is seen only by its shadow.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine import (
    PRESETS,
    AmbientOcclusion,
    App,
    Camera,
    Fog,
    LightSource,
    Material,
    Mesh,
    Model,
    Panel,
    ShadowCaster,
    ShadowVolumes,
    Skin,
    Sky,
    Text,
    Texture,
    Transform,
)
from engine.components.techniques import Technique
from engine.core import srgb
from engine.geometry.arrays import Bools, Floats
from engine.gpu.window import back_buffer

Check: TypeAlias = Callable[[App], Bools]

SIZE = 64
_VIEW, _CASTER_HEIGHT, _LAMP_HEIGHT, _DOWN = 8.0, 2.0, 4.0, (-90, 0, 0)
_X, _Z = np.meshgrid(*[((np.arange(SIZE) + 0.5) / SIZE - 0.5) * _VIEW] * 2)
_ROUND, _SQUARE = np.hypot(_X, _Z), np.maximum(np.abs(_X), np.abs(_Z))
_EDGE = 0.3
"""What lies nearer than this to an edge is not judged."""
_GREY, _TINT = 0.5, (0.9, 0.5, 0.1)


def _stage(app: App, floor: Material | None = None) -> None:
    app.graphics.sky = Sky(zenith="black", horizon="black", ground="black", shadows=False)
    app.graphics.shadow_detail = 0.25
    app.spawn(Transform((0, 1, 0), _DOWN), Camera.orthographic(_VIEW))
    app.spawn(Model(Mesh.plane(2 * _VIEW), floor or Material((_GREY,) * 3, roughness=1)))


def _sun(app: App, **fields: Any) -> None:
    """Under it a matt surface shows its own colour."""
    app.spawn(Transform(rotation=_DOWN), LightSource.sun(intensity=np.pi, **fields))


def _hang(app: App, mesh: Mesh, material: Material | None = None) -> int:
    return app.spawn(Transform((0, _CASTER_HEIGHT, 0)), Model(mesh, material or Material()), ShadowCaster())


def _disc() -> Mesh:
    """It has as many edges as a game's model, since some drivers go wrong only in long draws."""
    return Mesh.cylinder(1, 0.01, segments=800)


def _seen(app: App) -> Floats:
    return np.asarray(srgb.decoded(app.screenshot() / 255))


def _wrong(seen: Floats, expected: ArrayLike, from_edge: ArrayLike = np.inf, within: float = 0.04) -> Bools:
    """`expected` and `from_edge` hold one value for each pixel, or for each of its channels."""
    is_off = np.abs(seen - np.atleast_3d(expected)) > within
    return np.asarray((is_off & (np.abs(np.atleast_3d(from_edge)) > _EDGE)).any(axis=2))


def _technique(app: App, shadows: Technique) -> Bools:
    """A red sun's shadow is the disc's size. That of a green point, or a blue spot, is twice as wide."""
    _stage(app)
    _hang(app, _disc())
    _sun(app, color=(1, 0, 0), shadows=shadows)
    lamp: dict[str, Any] = {"intensity": np.pi * _LAMP_HEIGHT**2, "source_radius": 0.05, "shadows": shadows}
    for light in LightSource.point(color=(0, 1, 0), **lamp), LightSource.spot(color=(0, 0, 1), **lamp):
        light.angle, light.inner_angle = 60, 58
        app.spawn(Transform((0, _LAMP_HEIGHT, 0), _DOWN), light)
    falloff = (_LAMP_HEIGHT / np.hypot(_ROUND, _LAMP_HEIGHT)) ** 3
    unshadowed = _GREY * np.dstack([np.ones_like(falloff), falloff, falloff])
    from_edge = _ROUND[..., None] - (1, 2, 2)
    return _wrong(_seen(app) / unshadowed, from_edge > 0, from_edge, within=0.15)


def _open_mesh(app: App) -> Bools:
    """A low sun casts a black disc's shadow beside it. Half its top is missing, so its volume counts two and one."""
    _stage(app)
    disc = Mesh.cylinder(1, 0.01, segments=1600)
    x, y, _ = disc.positions[disc.triangles].transpose(2, 0, 1)
    halved = Mesh(disc.positions, disc.triangles[(y.min(axis=1) < y.max()) | (x.mean(axis=1) < 0)])
    app.spawn(
        Transform((-1.5, 0.5, 0)), Model(halved, Material("black", unlit=True, double_sided=True)), ShadowCaster()
    )
    sun = LightSource.sun(intensity=np.pi * np.hypot(6, 1), shadows=ShadowVolumes(counting="zpass"))
    app.spawn(Transform().looking_at((6, -1, 0)), sun)
    from_edge = np.hypot(np.abs(_X) - 1.5, _Z) - 1
    return _wrong(_seen(app) / _GREY, from_edge > 0, from_edge, within=0.15)


def _many_meshes(app: App) -> Bools:
    """Sixty-four tiles, each with a mesh and a colour of its own."""
    _stage(app)
    _sun(app)
    for column, row in np.ndindex(8, 8):
        material = Material((column / 10, row / 10, 0.3), roughness=1)
        app.spawn(Transform((column - 3.5, 0.1, row - 3.5)), Model(Mesh.plane(1 + (8 * row + column) / 1e4), material))
    return _wrong(_seen(app), np.dstack([(_X + 4) // 1 / 10, (_Z + 4) // 1 / 10, np.full_like(_X, 0.3)]))


def _cutouts(app: App) -> Bools:
    """Two black cards, each with its right half cut away: one is seen, and the other casts."""
    _stage(app)
    _sun(app)
    alphas = np.zeros((16, 16, 4), np.uint8)
    alphas[:, :8, 3] = 255
    card = Material(texture=Texture(alphas, smooth=False), alpha_mode="cutout", roughness=1)
    app.get(_hang(app, Mesh.plane(4), card), Transform).position = (0, _CASTER_HEIGHT, -2)
    app.spawn(Transform((0, 0.5, 2)), Model(Mesh.plane(4), card))
    from_edge = np.abs(_X + 1) - 1
    return _wrong(_seen(app), _GREY * (from_edge > 0), from_edge * (np.abs(_Z) > _EDGE) * (np.abs(_Z) < 3.5))


def _glass(app: App, casts: bool) -> Bools:
    """A pane tints the floor that is seen through it, or the light that falls through it."""
    _stage(app)
    _sun(app)
    mesh, glass = Mesh.plane(4), Material(_TINT, transmission=1, roughness=1)
    if casts:
        _hang(app, mesh, glass)
    else:
        app.spawn(Transform((0, 0.5, 0)), Model(mesh, glass))
    return _wrong(_seen(app), _GREY * np.where(_SQUARE[..., None] < 2, _TINT, 1), _SQUARE - 2)


def _skins(app: App, shadows: Technique | None) -> Bools:
    """A bone carries a disc, and its shadow, to one side."""
    _stage(app)
    _sun(app, shadows=shadows)
    disc = Mesh.cylinder(1, 0.01)
    weights = np.tile([1.0, 0, 0, 0], (len(disc.positions), 1))
    mesh = Mesh(**disc.arrays(), joints=np.zeros(weights.shape, int), weights=weights)
    app.add(_hang(app, mesh), Skin([app.spawn(Transform((2, _CASTER_HEIGHT, 0)))], np.eye(4)[None]))
    from_edge = np.hypot(_X - 2, _Z) - 1
    return _wrong(_seen(app), _GREY * (from_edge > 0), from_edge)


def _sky_shadows(app: App) -> Bools:
    """The sky lights an open floor, but not the floor of a sealed room."""
    _stage(app)
    app.graphics.sky, app.graphics.view = Sky(), "sky"
    in_the_open = _wrong(_seen(app), 1)
    _hang(app, Mesh.box((_VIEW + 2, 5, _VIEW + 2)))
    return in_the_open | _wrong(_seen(app), 0)


def _shafts(app: App) -> Bools:
    """Fog that halves light in one unit scatters half of a sun, evenly every way, but none in the disc's shadow."""
    _stage(app, Material("black", unlit=True))
    app.graphics.fog = Fog(distance=1, scattering=4, anisotropy=0)
    _sun(app)
    _hang(app, Mesh.cylinder(2, 0.01))
    return _wrong(_seen(app), 0.5 * (_ROUND > 2), (_ROUND - 2) / 3)


def _occlusion(app: App) -> Bools:
    """An open floor is not occluded, but the foot of a block is."""
    _stage(app)
    app.graphics.ambient_occlusion, app.graphics.view = AmbientOcclusion(), "ao"
    app.spawn(Transform((0, 0.3, 0)), Model(Mesh.box((2, 0.6, 2))))
    seen, foot = _seen(app)[..., 0], (_SQUARE > 1) & (_SQUARE < 1.2)
    return np.asarray((seen < 0.95) & (_SQUARE > 2.5) | foot & (seen[foot].mean() > 0.9))


def _bloom(app: App) -> Bools:
    """A bright square glows beyond its edge, but hardly into the far corners."""
    _stage(app, Material("black", unlit=True))
    app.graphics.bloom = 1
    app.spawn(Transform((0, 0.5, 0)), Model(Mesh.plane(1), Material(emission="white", emission_strength=8)))
    seen = _seen(app)[..., 0]
    return np.asarray((seen < 0.1) & (_SQUARE < 0.7) | (seen > 0.1) & (_ROUND > 5))


def _edges(app: App) -> Bools:
    """A column of pixels that is half covered has half the light, however the driver stores it."""
    _stage(app, Material("black", unlit=True))
    edge = 0.5 * _VIEW / SIZE if app.graphics.samples > 1 else 0
    app.spawn(Transform((edge - _VIEW, 0.5, 0)), Model(Mesh.plane(2 * _VIEW), Material((_GREY,) * 3, unlit=True)))
    return _wrong(_seen(app), _GREY * (0.5 + (edge - _X) * SIZE / _VIEW).clip(0, 1))


def _interface(app: App) -> Bools:
    """White text leaves some ink on a panel, and none at the sides."""
    _stage(app)
    app.spawn(Panel(color=(0, 0, _GREY, 1), corner=0))
    app.spawn(Text("H", size=400, color="white", shadow=False))
    seen, sides = _seen(app), np.abs(_X) > 3
    return np.asarray(_wrong(seen, [[(0, 0, _GREY)]]) & sides | ~sides & (seen[..., 0].max() < 0.5))


def window_copy(app: App) -> Bools:
    """The window holds the picture, the right way up and no lighter or darker."""
    _stage(app, Material(_TINT, unlit=True))
    app.spawn(Transform((2, 0.5, 2)), Model(Mesh.plane(4), Material((0.2, 0.2, 0.2), unlit=True)))
    app.warm_up()
    app.step()  # The window hears that it has been shown.
    picture = app.screenshot().astype(int)
    app.renderer.present()
    return np.asarray((np.abs(back_buffer(app.window_size) - picture) > 2).any(axis=2))


_TECHNIQUES = {
    **{name: technique for name, technique in PRESETS.items() if technique},
    "volume, cpu": ShadowVolumes(extrusion="cpu"),
    "volume, vertex": ShadowVolumes(extrusion="vertex"),
    "volume, geometry": ShadowVolumes(extrusion="geometry"),
    "volume, zfail": ShadowVolumes(counting="zfail"),
}
CHECKS: dict[str, Check] = {
    **{name: partial(_technique, shadows=technique) for name, technique in _TECHNIQUES.items()},
    "volume, open mesh": _open_mesh,
    "many meshes": _many_meshes,
    "cutouts": _cutouts,
    "glass": partial(_glass, casts=False),
    "tinted shadows": partial(_glass, casts=True),
    "skins, map": partial(_skins, shadows=PRESETS["map"]),
    "skins, volume": partial(_skins, shadows=PRESETS["volume"]),
    "sky shadows": _sky_shadows,
    "shafts": _shafts,
    "occlusion": _occlusion,
    "bloom": _bloom,
    "edges": _edges,
    "interface": _interface,
}
