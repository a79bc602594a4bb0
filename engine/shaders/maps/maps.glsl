// A light's shadow from its map.
#include "maps/filters.glsl"
#include "maps/tints.glsl"
#include <Cascades>

// Cascade splits lie at equal ratios of depth. Towards the end of one, more and more pixels take the next, which blends
// the seam for the price of one lookup.
int cascade_at(Light light) {
    if (!light.is_sun) return 0;
    float depth = max(view_depth, 1e-30) * (1.0 + CASCADE_BLEND * pixel_noise(gl_FragCoord.xy));
    return int(clamp(log2(depth) * (1.0 / log2(CASCADE_RATIO)) - light.map.first_split, 0.0, light.map.last_cascade));
}

float map_visibility(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.map.first_view == 0) return 1.0;
    ShadowCoord coord = shadow_coord(light, cascade_at(light), position, normal);
    return coord.rect.z > 0.0 ? filtered(light, coord, position, to_light) : 1.0;
}

vec3 map_tint(Light light, vec3 position, vec3 normal, vec3 to_light) {
    if (light.tint_map == 0) return vec3(1.0);
    light.map = fetch_ShadowMap(light_table, light.tint_map);
    ShadowCoord coord = shadow_coord(light, cascade_at(light), position, normal);
    return coord.rect.z > 0.0 ? glass_tint(light, coord, light.tint_blur, position, to_light) : vec3(1.0);
}
