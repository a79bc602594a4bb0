"""glTF cameras and lights."""

import math
from typing import Any

from engine.assets.description import Lens, Light
from engine.assets.gltf.document import Document, Json, reads
from engine.assets.gltf.materials import degrees, share
from engine.core import checks
from engine.core.errors import UsageError

LIGHT_KINDS = {"directional": "sun", "point": "point", "spot": "spot"}

_finite, _amount, _positive = checks.number(), checks.number(0, 1e30), checks.number(above=0)


@reads("cameras")
def lens(document: Document, entry: Json) -> Lens:
    kind = checks.one_of("perspective", "orthographic")("its type", entry["type"])
    view = entry[kind]
    if kind == "perspective":
        fov = min(degrees(_positive("its yfov", view["yfov"])), 179.0)
        far = checks.optional(_positive)("its zfar", view.get("zfar"))
        result = Lens(fov, _positive("its znear", view["znear"]), far, None)
    else:
        height = _positive("its ymag", 2 * abs(view["ymag"]))
        result = Lens(55.0, _amount("its znear", view["znear"]), _positive("its zfar", view["zfar"]), height)
    if result.far is not None and result.far <= result.near:
        raise UsageError("its zfar must be beyond its znear")
    return result


@reads("lights")
def light(document: Document, entry: Json) -> Light:
    kind: Any = LIGHT_KINDS[checks.one_of(*LIGHT_KINDS)("its type", entry["type"])]
    color = checks.vector("its color", entry.get("color", (1, 1, 1)))
    excess = max(1.0, *color)
    angle, inner_angle = 35.0, 25.0
    if kind == "spot":
        cone = entry.get("spot", {})
        angle = min(degrees(_positive("its outerConeAngle", cone.get("outerConeAngle", math.pi / 4))), 90.0)
        inner_angle = min(degrees(_amount("its innerConeAngle", cone.get("innerConeAngle", 0))), 90.0)
    intensity = _amount("its intensity", _finite("its intensity", entry.get("intensity", 1)) * excess)
    reach = _amount("its range", entry.get("range", 0)) or None  # Some exporters write 0 for no range.
    return Light(kind, tuple(share(channel / excess) for channel in color), intensity, reach, angle, inner_angle)
