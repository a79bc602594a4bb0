// A sky of three colours, simple enough to blur and to integrate in closed form.
#include "lighting/daylight.glsl"
#include <Horizon>

// What is seen at a height from -1 to 1, in a mirror of some roughness.
vec3 sky_radiance(float height, float roughness) {
    float blur = roughness * roughness;
    float up = clamp(height, 0.0, 1.0);
    vec3 above = mix(DAYLIGHT.horizon, DAYLIGHT.zenith, mix(up * 1.35 / (up + 0.35), 0.75, blur));
    return mix(DAYLIGHT.ground, above, clamp(0.5 + (height - HORIZON) / (HORIZON_WIDTH + 2.0 * blur), 0.0, 1.0));
}

// What a white matte surface gives back, by the height of its normal.
vec3 sky_irradiance(float height) {
    vec3 above = mix(DAYLIGHT.horizon, DAYLIGHT.zenith, 0.72 + 0.16 * height);
    return mix(DAYLIGHT.ground, above, 0.5 + 0.5 * height);
}
