// A light's shadow from its map.
#include "maps/filters.glsl"
#include "maps/tints.glsl"

const float CASCADE_RATIO = 2.5, CASCADE_BLEND = 0.1;  // As in `shadows/cascades.py`.

float filtered(Light light, Footing f, vec3 position, vec3 to_light) {
#ifdef USES_HARD
    if (light.filter_kind == HARD) return hard_filter(f);
#endif
#if defined(USES_VSM) && !defined(OWNER)  // Blurred depths have no owner, so a model with a proxy gets PCF.
    if (light.filter_kind == VSM) return variance_filter(light, f);
#endif
#ifdef USES_PCSS
    if (light.filter_kind == PCSS) return pcss_filter(light, f, position, to_light);
#endif
#ifdef ONLY_KERNEL
    return pcf_filter(f, ONLY_KERNEL);
#else
    return pcf_filter(f, light.kernel);
#endif
}

// Cascades end on a ladder of equal ratios. Towards the end of one, more and more pixels take the next, which blends
// the seam for the price of one lookup.
int cascade_at(Light light) {
    if (!light.is_sun) return 0;
    float depth = max(view_depth, 1e-30) * (1.0 + CASCADE_BLEND * pixel_noise(gl_FragCoord.xy));
    return int(clamp(log2(depth) * (1.0 / log2(CASCADE_RATIO)) - light.cascades.x, 0.0, light.cascades.y));
}

float map_visibility(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.first_view < 0) return 1.0;
    Footing f = footing(light, cascade_at(light), position, normal);
    return f.rect.z > 0.0 ? filtered(light, f, position, to_light) : 1.0;
}

vec3 map_tint(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.glass_record < 0) return vec3(1.0);
    Light mapped = light_at(light.glass_record, fetch(light_table, light.glass_record));
    mapped.is_sun = light.is_sun;
    Footing f = footing(mapped, cascade_at(mapped), position, normal);
    return f.rect.z > 0.0 ? glass_tint(mapped, f, light.glass_blur, position, to_light) : vec3(1.0);
}
