// The share of the sky's light that reaches a surface, for `lighting/lighting.glsl`.
#ifdef SKY_SHADOWS
#include "sky/probes.glsl"

uniform sampler2DRect sky_at_eye;
uniform float sky_floor;

float sky_share_at_eye() {
    float root = TEXEL(sky_at_eye, ivec2(0)).r;
    return root * root;
}

// The way to the eye is clear, so a step along it leaves any corner on the side that is seen.
float sky_share(vec3 position, vec3 facet, vec3 normal, vec3 to_eye) {
#ifdef TRACED_SKY
    float root = TEXEL(sky_table, soft_pixel).r;
#else
    float root = root_of_sky_share(position, 0.1 * facet + 0.12 * to_eye, normal, TEXEL(sky_at_eye, ivec2(0)).r);
#endif
    return root * root;
}
#else
const float sky_floor = 0.0;
float sky_share_at_eye() { return 1.0; }
float sky_share(vec3 position, vec3 facet, vec3 normal, vec3 to_eye) { return 1.0; }
#endif
