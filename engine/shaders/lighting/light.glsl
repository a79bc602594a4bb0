// A light and its shadow map's settings, as `render/light_table.py` lays them out.
#include "lighting/daylight.glsl"
#include "common/table.glsl"

uniform sampler2DRect light_table;

struct Light {
    bool is_sun;
    vec3 vector;          // From the eye to a lamp, or towards a sun.
    float inverse_range2;
    vec3 radiance;
    float size;           // A lamp's radius, or the tangent of a sun's.
    vec3 in_shadow;       // The share of it that its full shadow keeps.
    bool casts;
    vec3 direction;
    vec2 cone;
    vec3 mask;            // Layer, channel, and the bit's value: 0 for no mask, -1 for a soft one.
    int first_view;       // Negative for no map.
    int filter_kind;
    int kernel;
    vec3 bias;            // Constant, slope and normal, in texels.
    float near;
    float far;
    vec3 map_x;           // Zero for a cube.
    vec3 map_y;
    float min_deviation;
    bool exponential;
    vec2 cascades;        // The rung of the ladder at which the first starts, and the number of the last.
    int glass_record;     // The first texel of a light whose map holds its tints; negative for none.
    float glass_blur;     // Their radius in the world; negative if the light's size sets it.
};

Light unpacked(vec4 t[LIGHT_TEXELS], bool is_sun) {
    return Light(is_sun, t[0].xyz, t[0].w, t[1].rgb, t[1].w, t[2].rgb, t[2].w > 0.0, t[3].xyz, vec2(t[3].w, t[4].w),
                 t[4].xyz, int(t[5].x), int(t[5].y), int(t[5].z), t[6].xyz, t[5].w, t[6].w, t[7].xyz, t[8].xyz,
                 t[7].w, t[8].w > 0.0, t[9].xy, int(t[9].z), t[9].w);
}

Light first_sun() {
    return unpacked(sun_texels, true);
}

// `head` is the light's first texel, in which a sun has a negative range.
Light light_at(int first, vec4 head) {
    #define T(index) fetch(light_table, first + index)
    vec4 texels[LIGHT_TEXELS] = vec4[](head, T(1), T(2), T(3), T(4), T(5), T(6), T(7), T(8), T(9));
    #undef T
#ifdef MORE_SUNS
    return unpacked(texels, head.w < 0.0);
#else
    return unpacked(texels, false);
#endif
}
