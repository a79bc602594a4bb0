// The sky, by direction. `sky_radiance` is what a mirror of some roughness shows, `sky_irradiance` what a white matte
// surface with that normal gives back, and `sky_backdrop` what the eye sees.
#include "lighting/daylight.glsl"
#include "lighting/pictures.glsl"
#include <Horizon>
#include <SkyGradient>

#ifdef PANORAMA
#include "lighting/sky_panorama.glsl"
#else
#ifdef DAY
#include "lighting/sky_day.glsl"
#endif

// Three colours are simple enough to blur and to integrate in closed form.
vec3 sky_radiance(vec3 way, float roughness) {
    float blur = roughness * roughness;
    float up = clamp(way.y, 0.0, 1.0);
    vec3 above = mix(DAYLIGHT.horizon, DAYLIGHT.zenith, mix(up * 1.35 / (up + 0.35), 0.75, blur));
#ifdef DAY
    above += mix(glow_towards(way), glow_on(way), blur);
#endif
    return mix(DAYLIGHT.ground, above, clamp(0.5 + (way.y - HORIZON) / (HORIZON_WIDTH + 2.0 * blur), 0.0, 1.0));
}

vec3 sky_irradiance(vec3 normal) {
    vec3 above = mix(DAYLIGHT.horizon, DAYLIGHT.zenith, ZENITH_OVERHEAD + 0.16 * (normal.y - 1.0));
#ifdef DAY
    above += glow_on(normal);
#endif
    return mix(DAYLIGHT.ground, above, 0.5 + 0.5 * normal.y);
}

vec3 sky_backdrop(vec3 way) {
    return sky_radiance(way, 0.0);
}
#endif
