// A material at one point, and how it gives light back.
#include "common/frame.glsl"
#include "lighting/sky.glsl"

// What a `Material.shader` is given. Colours are linear, and vectors are in the world's axes.
struct Surface {
    vec3 color;
    float alpha;
    float metallic;
    float roughness;
    vec3 emission;
    float occlusion;
    vec3 normal;
    vec3 to_eye;
    vec3 position;
    vec2 uv;
    float time;
};

// What its `displace` is given.
struct Vertex {
    vec3 position;
    vec3 normal;
    vec3 mesh_position;
    vec2 uv;
    vec4 color;
    float time;
};

float fifth_power(float x) {
    return x * x * x * x * x;
}

vec3 head_on_reflectance(Surface s) {
    return mix(vec3(0.04), s.color, s.metallic);
}

#ifdef TRANSPARENT
float transmission_of(Surface s) {
    return MATERIAL.transmission * (1.0 - s.metallic);
}
#endif

vec3 diffuse_color(Surface s) {
#ifdef TRANSPARENT
    return s.color * ((1.0 - s.metallic) * (1.0 - MATERIAL.transmission));
#else
    return s.color * (1.0 - s.metallic);
#endif
}

// What goes to the eye of a unit of light: Lambert, and GGX with Hammon's fit of Smith's masking and Schlick's Fresnel.
vec3 standard_shade(Surface s, vec3 to_light) {
    float lit = max(dot(s.normal, to_light), 0.0), seen = abs(dot(s.normal, s.to_eye));
    float half_length2 = max(2.0 + 2.0 * dot(to_light, s.to_eye), 1e-6), per_half = inversesqrt(half_length2);
    float aligned = min((lit + seen) * per_half, 1.0);
    float alpha = max(s.roughness * s.roughness, 0.004);
    float spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
    float specular = 0.5 * alpha * alpha / (spread * spread * mix(2.0 * lit * seen, lit + seen, alpha) + 1e-12);
    vec3 fresnel = mix(head_on_reflectance(s), vec3(1.0), fifth_power(1.0 - 0.5 * half_length2 * per_half));
#ifdef BACKLIT
    float through = MATERIAL.diffuse_transmission, behind = max(-dot(s.normal, to_light), 0.0);
    return (mix(diffuse_color(s) * (1.0 - through), vec3(specular), fresnel) * lit + diffuse_color(s) * (through * behind)) / PI;
#else
    return mix(diffuse_color(s), vec3(specular), fresnel) * (lit / PI);
#endif
}

vec3 sky_light(Surface s) {
    float seen = clamp(dot(s.normal, s.to_eye), 0.0, 1.0);
    vec3 head_on = head_on_reflectance(s);
    float gloss = 1.0 - s.roughness;
    vec3 fresnel = mix(head_on, max(head_on, gloss * gloss), fifth_power(1.0 - seen));
    vec3 mirrored = sky_radiance(2.0 * seen * s.normal - s.to_eye, s.roughness);
    vec3 irradiance = sky_irradiance(s.normal);
#ifdef BACKLIT
    irradiance = mix(irradiance, sky_irradiance(-s.normal), MATERIAL.diffuse_transmission);
#endif
    return mix(diffuse_color(s) * irradiance, mirrored, fresnel) * (DAYLIGHT.ambient * s.occlusion);
}
