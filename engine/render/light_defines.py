"""What the shading shaders must be able to do for a world's lights.

It goes by the lights that there are, rather than by those in view, so that walking about compiles nothing.
"""

from engine.components.techniques import ShadowMaps, ShadowVolumes
from engine.render.frame import HARD_MASKS_A_LAYER, Frame
from engine.world.extraction import CUTOUT, TRANSLUCENT


def light_defines(frame: Frame, for_transparent: bool) -> dict[str, int]:
    graphics, lights, flags = frame.graphics, frame.lights, frame.drawables.any_flags
    techniques = [light.shadows for light in lights.sources if light.shadows]
    maps = {how for how in techniques if isinstance(how, ShadowMaps)}
    masked = [how for how in techniques if not isinstance(how, ShadowMaps)]
    if masked and (for_transparent or flags & CUTOUT):
        maps.add(ShadowMaps())
    masked = [] if for_transparent else masked
    hard = sum(isinstance(how, ShadowVolumes) and how.softening == "none" for how in masked)
    has_occlusion = None in frame.soft_masks and not for_transparent
    filters, kernels = {how.filter for how in maps}, {how.kernel for how in maps}
    shows_light = frame.shown_light is not None
    return {
        "SUN": lights.sun_count > 0,
        "LISTS": len(lights) > min(lights.sun_count, 1),
        "MORE_SUNS": lights.sun_count > 1 or shows_light,
        "SPOTS": any(light.kind == "spot" for light in lights.sources),
        "MAPS": bool(maps),
        "USES_HARD": "hard" in filters,
        "USES_VSM": "vsm" in filters,
        "USES_PCSS": "pcss" in filters,
        "ONLY_KERNEL": min(kernels) if len(kernels) == 1 else 0,
        "TINTS": bool(techniques and flags & TRANSLUCENT),
        "HARD_MASKS": min(-(-hard // HARD_MASKS_A_LAYER), 2),
        "SOFT_MASKS": len(masked) > hard or has_occlusion,
        "OCCLUSION": has_occlusion,
        "SAMPLES": frame.targets.samples if (masked or has_occlusion) and frame.targets.samples > 1 else 0,
        "FOG": graphics.fog is not None,
        "SHOW_VISIBILITY": graphics.view == "visibility" and shows_light,
        "SHOW_OCCLUSION": graphics.view == "ao" or (graphics.view == "visibility" and not shows_light),
        "SHOW_CASCADES": graphics.view == "cascades" and shows_light,
    }
