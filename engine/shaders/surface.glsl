// A material at one point, and how it gives light back.
#include "base_color.glsl"
#include "sky.glsl"

uniform vec3 eye_in_world;
uniform float time;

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

#ifdef FINISH_MAP
PLACED_TEXTURE(finish_map);
#endif
#ifdef OCCLUSION_MAP
PLACED_TEXTURE(occlusion_map);
#endif
#ifdef EMISSION_MAP
PLACED_TEXTURE(emission_map);
#endif
uniform vec2 map_strengths;  // Of the normal and the occlusion map.

#ifdef NORMAL_MAP
PLACED_TEXTURE(normal_map);

// The tangents come from how the texture lies on this triangle, so meshes need none.
vec3 bumped(vec3 normal, float side) {
    vec2 uv = PLACE(normal_map, uvs), uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec3 along_x = dFdx(position), along_y = dFdy(position);
    float handed = side * sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    vec3 right = along_x * uv_y.y - along_y * uv_x.y, up = along_x * uv_y.x - along_y * uv_x.x;  // v runs down.
    right -= normal * dot(right, normal);
    up -= normal * dot(up, normal);
    vec3 bump = texture(normal_map, uv).xyz * 2.0 - 1.0;
    vec3 lean = right * (bump.x / max(length(right), 1e-30)) + up * (bump.y / max(length(up), 1e-30));
    return normalize(normal * max(bump.z, 1e-3) + lean * (handed * map_strengths.x));
}
#endif

Surface surface_here(vec3 normal, float side) {
    vec4 color = base_color(material_color * tint, uvs);
    Surface s = Surface(color.rgb, color.a, material_finish.x, material_finish.y, material_emission.rgb, 1.0, normal,
                        towards_eye(position), position + eye_in_world, uvs.xy, time);
#ifdef FINISH_MAP
    vec3 finish = texture(finish_map, PLACE(finish_map, uvs)).rgb;
    s.roughness *= finish.g;
    s.metallic *= finish.b;
#endif
#ifdef NORMAL_MAP
    s.normal = bumped(normal, side);
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, texture(occlusion_map, PLACE(occlusion_map, uvs)).r, map_strengths.y);
#endif
#ifdef EMISSION_MAP
    s.emission *= texture(emission_map, PLACE(emission_map, uvs)).rgb;
#endif
    return s;
}

float fifth_power(float x) {
    return x * x * x * x * x;
}

vec3 head_on_reflectance(Surface s) {
    return mix(vec3(0.04), s.color, s.metallic);
}

vec3 diffuse_color(Surface s) {
#ifdef TRANSPARENT
    return s.color * ((1.0 - s.metallic) * (1.0 - material_emission.w));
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
    return mix(diffuse_color(s), vec3(specular), fresnel) * (lit / PI);
}

vec3 sky_light(Surface s) {
    float seen = clamp(dot(s.normal, s.to_eye), 0.0, 1.0);
    vec3 head_on = head_on_reflectance(s);
    float gloss = 1.0 - s.roughness;
    vec3 fresnel = mix(head_on, max(head_on, gloss * gloss), fifth_power(1.0 - seen));
    vec3 mirrored = sky_radiance(2.0 * seen * s.normal.y - s.to_eye.y, s.roughness);
    return mix(diffuse_color(s) * sky_irradiance(s.normal.y), mirrored, fresnel) * (sky_ambient * s.occlusion);
}
