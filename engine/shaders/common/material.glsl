// The surface that a model's material and textures make at this fragment.
#include "common/base_color.glsl"
#include "common/facet.glsl"
#include "common/placement.glsl"
#include "common/surface.glsl"

#define PLACED_TEXTURE(name) uniform sampler2D name; PLACEMENT(name)

#ifdef METALLIC_ROUGHNESS_MAP
PLACED_TEXTURE(metallic_roughness_map);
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
    vec4 color = base_color(MATERIAL.color * tint);
    Surface s = Surface(color.rgb, color.a, MATERIAL.metallic, MATERIAL.roughness, MATERIAL.emission, 1.0, normal,
                        towards_eye(position), position + eye_in_world, uvs.xy, time);
#ifdef METALLIC_ROUGHNESS_MAP
    vec3 factors = texture(metallic_roughness_map, PLACE(metallic_roughness_map, uvs)).rgb;
    s.roughness *= factors.g;
    s.metallic *= factors.b;
#endif
#ifdef NORMAL_MAP
    s.normal = bumped(normalize(normal), side);
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, texture(occlusion_map, PLACE(occlusion_map, uvs)).r, map_strengths.y);
#endif
#ifdef EMISSION_MAP
    s.emission *= texture(emission_map, PLACE(emission_map, uvs)).rgb;
#endif
    return s;
}

// The smooth normal on the side that is seen, of no particular length.
vec3 unbumped_direction(vec3 facet, float side) {
#ifdef NORMALS
    return smooth_normal * side + facet * 1e-5;
#else
    return facet;
#endif
}
