// A light's shadow from its maps.
#include "maps/filters.glsl"
#include "maps/tints.glsl"
#include "maps/walls.glsl"
#include <Cascades>

// Cascade splits lie at equal ratios of depth. Towards the end of one, more and more pixels take the next, which blends
// the seam for the price of one lookup.
int cascade_at(Light light) {
    if (!light.is_sun) return 0;
    float depth = max(view_depth, 1e-30) * (1.0 + CASCADE_BLEND * pixel_noise(gl_FragCoord.xy));
    return int(clamp(log2(depth) * (1.0 / log2(CASCADE_RATIO)) - light.map.first_split, 0.0, light.map.last_cascade));
}

// Whether a caster may be just in front of the surface, hidden by the bias. Downhill, the gap to it opens.
bool may_touch_caster(ShadowCoord coord) {
    vec2 offset = coord.slope * (3.0 * inversesqrt(dot(coord.slope, coord.slope) + 1e-30));
    return stored_depth(coord, ivec2(within_tile(coord, coord.texel + offset))) < min(coord.depth + dot(coord.slope, offset), 1.0);
}

float map_visibility(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.map.first_view == 0) return 1.0;
#ifdef ONLY_KERNEL
    light.map.kernel = ONLY_KERNEL;  // So that the compiler unrolls the filter.
#endif
    int cascade = cascade_at(light);
#if defined(SEALS) && !defined(PARTICLE)
    float least = 1.0;
    vec3 away = vec3(0.0);
    do {
        ShadowCoord coord = shadow_coord(light, cascade, position + away, normal);
        least = min(least, coord.rect.z > 0.0 ? filtered(light, coord, position, to_light) : 1.0);
        bool is_unsure = least < 0.999;
#if defined(USES_HARD) || defined(USES_VSM)  // These can give full light beside a wall that they have seen.
        is_unsure = is_unsure || light.map.filter_kind == FILTER_HARD || light.map.filter_kind == FILTER_VSM;
#endif
        bool may_leak = away == vec3(0.0) && least > 0.0 && coord.rect.z > 0.0 && (is_unsure || may_touch_caster(coord));
        float radius = (1.42 * (filter_reach + light.map.bias.y) + 0.6 * light.map.bias.x) * coord.texel_size;
        away = clear_of_walls(position, normal, to_light, radius, may_leak);
    } while (away != vec3(0.0));
    return least;
#else
    ShadowCoord coord = shadow_coord(light, cascade, position, normal);
    return coord.rect.z > 0.0 ? filtered(light, coord, position, to_light) : 1.0;
#endif
}

// The same light, with another of its maps.
Light with_map(Light light, int first) {
    light.map = fetch_ShadowMap(light_table, first);
    return light;
}

#ifdef OWNER
// What a model with a proxy cannot learn from the light's own map or mask.
float proxy_map_visibility(Light light, vec3 position, vec3 normal) {
    if (light.proxy_map == 0) return 1.0;
    light = with_map(light, light.proxy_map);
    ShadowCoord coord = shadow_coord(light, cascade_at(light), position, normal);
    coord.sees_others = !light.has_volumes;
    return coord.rect.z > 0.0 ? pcf_filter(coord, 3) : 1.0;
}
#endif

vec3 map_tint(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (!light.is_tinted) return vec3(1.0);
    light = with_map(light, light.whole_map);
    ShadowCoord coord = shadow_coord(light, cascade_at(light), position, normal);
    return coord.rect.z > 0.0 ? glass_tint(light, coord, light.tint_blur, position, to_light) : vec3(1.0);
}
