// The pictures in the light table, as `render/pictures.py` lays them out.
#include "common/frame.glsl"
#include "lighting/light.glsl"

#if defined(PANORAMA) || defined(PROJECTS)
#include <Wraps>

uniform int first_picture;

float wrapped(float texel, float size, int wrap) {
    float mirrored = size - 0.5 - abs(mod(texel + 0.5, 2.0 * size) - size);
    return clamp(wrap == WRAP_REPEAT ? floor(mod(texel + 0.5, size)) : wrap == WRAP_MIRROR ? round(mirrored) : texel, 0.0, size - 1.0);
}

// Blends the four texels around a place, which is given in texels.
vec3 picture_at(int first, vec2 size, ivec2 wraps, vec2 place) {
    vec2 low = floor(place - 0.5), part = place - 0.5 - low;
    ivec2 columns = first_picture + first + ivec2(wrapped(low.x, size.x, wraps.x), wrapped(low.x + 1.0, size.x, wraps.x));
    ivec2 rows = int(size.x) * ivec2(wrapped(low.y, size.y, wraps.y), wrapped(low.y + 1.0, size.y, wraps.y));
    vec3 upper = mix(fetch(light_table, rows.x + columns.x).rgb, fetch(light_table, rows.x + columns.y).rgb, part.x);
    vec3 lower = mix(fetch(light_table, rows.y + columns.x).rgb, fetch(light_table, rows.y + columns.y).rgb, part.x);
    return mix(upper, lower, part.y);
}

// Where a direction lies in a picture of everything around, from its middle. The axes are right, down and ahead.
vec2 equirectangular(vec3 way) {
    return vec2(0.5 * atan(way.x, way.z + 1e-20), atan(way.y, length(way.xz) + 1e-20)) / PI;
}
#endif
