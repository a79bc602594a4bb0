"""`gnomon doctor`."""

import platform
from argparse import Namespace
from importlib.metadata import version

import numpy as np

from engine import (
    PRESETS,
    App,
    Camera,
    GnomonError,
    LightSource,
    Mesh,
    Model,
    ShadowCaster,
    ShadowVolumes,
    Transform,
)
from engine.components.techniques import Technique

_SIZE, _VIEW, _PLATE_HEIGHT, _LAMP_HEIGHT = 96, 8.0, 2.0, 4.0
_CHECKS: dict[str, Technique | None] = {
    **{name: technique for name, technique in PRESETS.items() if technique},
    "volume, cpu": ShadowVolumes(extrusion="cpu"),
    "volume, vertex": ShadowVolumes(extrusion="vertex"),
    "volume, geometry": ShadowVolumes(extrusion="geometry"),
    "volume, zfail": ShadowVolumes(counting="zfail"),
}


def run(options: Namespace) -> int:
    print(f"gnomon {version('gnomon-engine')}, Python {platform.python_version()}, {platform.platform()}")
    with App(size=(_SIZE, _SIZE), headless=True) as app:
        for name, value in app.renderer.driver._asdict().items():
            print(f"OpenGL {name}: {value}")
        light = _build(app)
        verdicts = []
        for name, technique in _CHECKS.items():
            light.shadows = technique
            verdicts.append(verdict := _check(app, light))
            print(f"{name:18} {verdict}", flush=True)
    failed = sum(verdict != "ok" for verdict in verdicts)
    print(f"{failed} failed: choose the techniques that work, or update the driver" if failed else "all is well")
    return int(failed > 0)


def _build(app: App) -> LightSource:
    """The eye looks down on a floor from under a square plate, two units wide, with the light straight above."""
    app.spawn(Transform((0, 1, 0), (-90, 0, 0)), Camera.orthographic(_VIEW))
    app.spawn(Model(Mesh.plane(2 * _VIEW)))
    app.spawn(Transform((0, _PLATE_HEIGHT, 0)), Model(Mesh.box((2, 0.01, 2))), ShadowCaster())
    app.spawn(Transform((0, _LAMP_HEIGHT, 0), (-90, 0, 0)), light := LightSource.point(angle=60))
    app.graphics.view = "visibility"
    return light


def _check(app: App, light: LightSource) -> str:
    """A sun's shadow must be the plate's size, and a lamp's twice that; what lies near an edge is not judged."""
    across = np.abs((np.arange(_SIZE) + 0.5) / _SIZE - 0.5) * _VIEW
    distance = np.maximum(across, across[:, None])
    for kind, half_width in (("sun", 1.0), ("point", 2.0), ("spot", 2.0)):
        light.kind = kind  # type: ignore[assignment]
        try:
            seen = app.screenshot()[..., 0] / 255
        except GnomonError as error:
            return f"FAILED: {error}"
        wrong = (np.abs(seen - (distance > half_width)) > 0.1) & (np.abs(distance - half_width) > 0.25)
        if wrong.any():
            return f"FAILED: {wrong.mean():.1%} of the pixels are wrong under a {kind}"
    return "ok"
