// A sky from a panorama, which `assets/panorama.py` has blurred for each roughness.
#include <Panorama>

uniform float panorama_turn;
uniform sampler2D backdrop;

vec2 panorama_uv(vec3 way) {
    return equirectangular(way * vec3(1.0, -1.0, -1.0)) + vec2(0.5 + panorama_turn, 0.5);
}

vec3 panorama_level(vec2 uv, int level) {
    vec2 size = level == 0 ? SHARP_SIZE : BLURRED_SIZE;
    int first = level == 0 ? 0 : int(SHARP_SIZE.x * SHARP_SIZE.y) + (level - 1) * int(BLURRED_SIZE.x * BLURRED_SIZE.y);
    return picture_at(first, size, ivec2(WRAP_REPEAT, WRAP_CLAMP), uv * size);
}

vec3 sky_radiance(vec3 way, float roughness) {
    vec2 uv = panorama_uv(way);
    float level = clamp(roughness * float(BLURRED_LEVELS + 1), 0.0, float(BLURRED_LEVELS) - 1e-3);
    return mix(panorama_level(uv, int(level)), panorama_level(uv, int(level) + 1), fract(level));
}

vec3 sky_irradiance(vec3 normal) {
    return panorama_level(panorama_uv(normal), BLURRED_LEVELS);
}

vec3 sky_backdrop(vec3 way) {
    return textureLod(backdrop, panorama_uv(way), 0.0).rgb;
}
