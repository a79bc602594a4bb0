"""The flat keys in a node's extras that hold its shadow settings: read from a file, and written to one."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from engine.components.camera import Camera
from engine.components.layers import Layers
from engine.components.light_source import LightSource
from engine.components.model import Model
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.techniques import PRESETS, ShadowMaps, ShadowVolumes, Technique, TracedShadows, preset_name
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.core.watched import Checked

Extras = dict[str, Any]
Warn = Callable[[str], None]

KEYS: dict[type, dict[str, str]] = {
    Model: {"visible": "visible", "receives_shadows": "receives_shadows", "model_tint": "tint"},
    ShadowCaster: {"caster_enabled": "enabled", "casts_when_hidden": "when_hidden", "cutouts": "cutouts"},
    ProxyMesh: {"proxy_triangles": "triangles", "proxy_enabled": "enabled"},
    Layers: {"layers": "names"},
    Camera: {f"camera_{field}": field for field in ("active", "viewport", "layers", "overlay")},
    LightSource: {
        "light_enabled": "enabled",
        "source_radius": "source_radius",
        "shadow_strength": "shadow_strength",
        "shadow_color": "shadow_color",
        "light_scattering": "scattering",
        "light_layers": "layers",
        "caster_layers": "caster_layers",
    },
}
"""For each component, its keys and the fields that they set."""

TECHNIQUE_KEYS = {
    f"shadow_{field.name}": kind for kind in (ShadowMaps, ShadowVolumes, TracedShadows) for field in fields(kind)
}


def settings(kind: type[Checked], extras: Extras, warn: Warn) -> dict[str, Any]:
    """The fields of that component which the extras set. Other tools use extras too, so a wrong one only warns."""
    found = {field: setting(extras, key, kind.field_checks[field], warn) for key, field in KEYS[kind].items()}
    return {field: value for field, value in found.items() if value is not None}


def setting(extras: Extras, key: str, check: checks.Check, warn: Warn) -> Any:
    """One key's value, or None if it is absent or wrong."""
    if key in extras:
        try:
            return check(key, _as_meant(extras[key], check is checks.flag))
        except (UsageError, OverflowError) as error:
            warn(str(error))
    return None


def _as_meant(value: Any, is_flag: bool) -> Any:
    """Blender writes switches as 0 and 1, and its new properties are floats."""
    if is_flag and value in (0, 1):
        return bool(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def technique(extras: Extras, warn: Warn) -> Technique | None:
    """The preset that `shadows` names, changed by each `shadow_` key."""
    preset = setting(extras, "shadows", checks.one_of(*PRESETS), warn) or "map"
    base, changes = PRESETS[preset], {}
    for key in (key for key in extras if key.startswith("shadow_") and key not in KEYS[LightSource]):
        field = key.removeprefix("shadow_")
        if key not in TECHNIQUE_KEYS:
            warn(f"there is no setting {key!r}: {suggestion(key, [*TECHNIQUE_KEYS, *KEYS[LightSource]])}")
        elif hasattr(base, field):
            changes[field] = _as_meant(extras[key], isinstance(getattr(base, field), bool))
        else:
            warn(f"{key} does nothing with shadows={preset!r}: set shadows to {preset_name(TECHNIQUE_KEYS[key]())!r}")
    try:
        return replace(base, **changes) if base else None
    except (UsageError, OverflowError) as error:
        warn(str(error))
        return base


def extras_of(components: dict[type, Any]) -> Extras:
    """The keys that bring these components back, less those that a loaded node has anyway."""
    extras: Extras = {}
    for kind in KEYS.keys() & components.keys():
        for key, field in KEYS[kind].items():
            value = getattr(components[kind], field)
            if value is not None and (kind is LightSource or value != getattr(kind, field, True)):
                extras[key] = value
    if ShadowCaster in components and Model not in components:
        extras["casts_shadows"] = True
    elif Model in components and ShadowCaster not in components:
        extras["casts_shadows"] = False
    if light := components.get(LightSource):
        extras["shadows"] = preset = preset_name(light.shadows)
        for field in (field.name for field in fields(light.shadows)) if light.shadows else ():
            if getattr(light.shadows, field) != getattr(PRESETS[preset], field):
                extras[f"shadow_{field}"] = getattr(light.shadows, field)
    return dict(sorted(extras.items()))
