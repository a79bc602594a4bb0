// The share of the sky's light that reaches a surface, for `lighting/lighting.glsl`.
#include "sky/probes.glsl"

uniform sampler2DRect sky_at_eye;
uniform float sky_floor;

float root_at_eye() {
#if defined(SKY_SHADOWS) && !defined(OPEN_SKY)
    return TEXEL(sky_at_eye, ivec2(0)).r;
#else
    return 1.0;
#endif
}

float sky_share(vec3 position, vec3 facet, vec3 normal, vec3 to_eye) {
#if !defined(SKY_SHADOWS)
    return 1.0;
#elif defined(OPEN_SKY)
    return open_sky_share(normal);
#else
#ifdef TRACED_SKY
    float root = TEXEL(sky_table, soft_pixel).r;
#else  // The way to the eye is clear, so a step along it leaves any corner on the side that is seen.
    float root = root_of_sky_share(position, 0.1 * facet + 0.12 * to_eye, normal, root_at_eye());
#endif
    return root * root;
#endif
}

// Never less than the floor.
float floored(float share) {
#ifdef SKY_SHADOWS
    return mix(sky_floor, 1.0, share);
#else
    return 1.0;
#endif
}
