// A light's shadow from its map.
#include "map_filters.glsl"
#include "map_glass.glsl"

const float CASCADE_BLEND = 0.1;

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

// The cascade that holds a depth, and how far it has faded into the next.
int cascade_at(Light light, float depth, out float fade) {
    vec4 first = step(light.splits[0], vec4(depth)), second = step(light.splits[1], vec4(depth));
    vec4 ahead = min(light.splits[0] + first * 1e30, light.splits[1] + second * 1e30);
    float end = min(min(ahead.x, ahead.y), min(ahead.z, ahead.w));
    fade = clamp(1.0 + (depth - end) / (CASCADE_BLEND * end), 0.0, 1.0);
    return int(dot(first + second, vec4(1.0)));
}

float map_visibility(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.first_view < 0) return 1.0;
    float fade = 0.0;
    int cascade = light.is_sun ? cascade_at(light, dot(position, forward), fade) : 0;
    float sum = 0.0, weight = 1.0 - fade;
    do {
        Footing f = footing(light, cascade++, position, normal);
        sum += weight * (f.rect.z > 0.0 ? filtered(light, f, position, to_light) : 1.0);
        weight = fade;
        fade = 0.0;
    } while (light.is_sun && weight > 0.0);
    return sum;
}

vec3 map_tint(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.glass_record < 0) return vec3(1.0);
    Light mapped = light_at(light.glass_record, fetch(light_table, light.glass_record));
    mapped.is_sun = light.is_sun;
    float fade;
    Footing f = footing(mapped, light.is_sun ? cascade_at(mapped, dot(position, forward), fade) : 0, position, normal);
    return f.rect.z > 0.0 ? glass_tint(mapped, f, light.glass_blur, position, to_light) : vec3(1.0);
}
