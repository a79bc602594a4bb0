"""The one factor that brings a foreign file's lights to the default exposure.

Exporters disagree about units by a factor of a thousand, and a lamp that suits a room is lost in a town. So the light
is measured, as a photographer would: at points all over the file's surfaces, ignoring shadows.
"""

import numpy as np

from engine.assets.description import Description, Light
from engine.geometry.arrays import Floats, dot, groups, length, normalized, placed

DAYLIGHT = 3.0
"""The intensity of a sun that makes white look white."""

_PROBES = 4096
_BRIGHT_SHARE = 0.2
"""The share of all the light that may land on surfaces lit more brightly than daylight."""
_LAMP_DISTANCE = 3.0
"""How far a lamp with no range is taken to be from what it lights, if the file has nothing for it to light."""


def light_scale(description: Description) -> float:
    lights = {index: node.light for index, node in enumerate(description.nodes) if node.light}
    shining = {index: one for index, one in lights.items() if description.nodes[index].extras.get("light_enabled", 1)}
    lights = shining or lights
    lamps = {index: light for index, light in lights.items() if light.kind != "sun"}
    # Suns on several sides do not all face one surface, so they are added as squares.
    level = sunlight = float(np.hypot.reduce([0, *(_peak(one) for one in lights.values() if one.kind == "sun")]))
    if lamps:
        with np.errstate(all="ignore"):
            level = _metered(description, lamps, sunlight) or max(sunlight, *map(_unmetered, lamps.values()))
    return DAYLIGHT / level if 1e-30 < level < np.inf else 1.0


def _peak(light: Light) -> float:
    return light.intensity * max(light.color)


def _unmetered(lamp: Light) -> float:
    distance = max(lamp.range / 4, 1e-18) if lamp.range else _LAMP_DISTANCE
    return _peak(lamp) / distance**2


def _metered(description: Description, lamps: dict[int, Light], sunlight: float) -> float:
    """The level that `_BRIGHT_SHARE` of the light arrives above, or 0 if none arrives."""
    points, normals, areas = _probes(description)
    levels, flux = np.full(len(points), sunlight), sunlight * areas / 2
    for index, lamp in lamps.items():
        matrix = description.file_from_node[index]
        offsets = points - matrix[:3, 3]
        distance = np.maximum(length(offsets), 1e-18)
        arriving = _peak(lamp) / distance**2 * np.clip(1 - (distance / (lamp.range or np.inf)) ** 4, 0, 1)
        if lamp.kind == "spot":
            arriving *= offsets @ normalized(-matrix[:3, 2]) > distance * np.cos(np.radians(lamp.angle))
        facing = np.abs(dot(offsets, normals)) / distance
        levels += arriving * facing
        # However near a probe falls to a lamp, it stands for no more than a small part of the lamp's view.
        flux += arriving * np.minimum(areas * facing, 0.2 * distance**2)
    if not flux.sum() > 0:
        return 0.0
    return float(np.quantile(levels, 1 - _BRIGHT_SHARE, weights=flux, method="inverted_cdf"))


def _probes(description: Description) -> tuple[Floats, Floats, Floats]:
    """Points spread over the surfaces, their normals, and the area that each stands for."""
    parts = [(index, part.mesh) for index, node in enumerate(description.nodes) for part in node.parts]
    if not parts:
        return np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0)
    random = np.random.default_rng(0)
    matrices = description.file_from_node[[index for index, _ in parts]]
    sizes = (np.array([mesh.radius for _, mesh in parts]) * length(matrices[:, :3, :3]).max(axis=1)) + 1e-30
    chances = sizes / sizes.sum()  # By size and not by area, or a wide ground would take every probe.
    corners, stands_for = [], []
    for chosen, own in groups(random.choice(len(parts), _PROBES, p=chances), np.arange(_PROBES)):
        mesh, matrix = parts[chosen][1], matrices[chosen]
        faces = mesh.triangles[random.integers(len(mesh.triangles), size=len(own))]
        corners.append(placed(mesh.positions[faces.ravel()], matrix))
        stands_for.append(np.full(len(own), len(mesh.triangles) / (chances[chosen] * _PROBES)))
    triangles = np.concatenate(corners).reshape(-1, 3, 3)
    across = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    points = np.einsum("nk,nki->ni", random.dirichlet((1, 1, 1), _PROBES), triangles)
    return points, normalized(across), length(across) / 2 * np.concatenate(stands_for)
