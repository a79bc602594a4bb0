// A mesh's vertex, at rest or as skinning.frag left it.
#include "common/packing.glsl"
#include "common/placement.glsl"
#include "common/table.glsl"

layout(location = 0) in vec3 rest_position;
layout(location = 1) in vec4 rest_normal;  // w: `packed_lean` in `geometry/shading.py`.
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec2 vertex_uv2;
layout(location = 4) in vec4 vertex_color;

#ifdef POSED
uniform sampler2DRect posed_positions;
uniform sampler2DRect posed_normals;
vec4 mesh_position(int first_posed) { return vec4(fetch(posed_positions, first_posed + gl_VertexID).xyz, 1.0); }
vec3 mesh_normal(int first_posed) { return fetch(posed_normals, first_posed + gl_VertexID).xyz; }
#else
vec4 mesh_position(int first_posed) { return vec4(rest_position, 1.0); }
vec3 mesh_normal(int first_posed) { return rest_normal.xyz; }
#endif

// A unit normal in the world, and the lean about it. The cofactor matrix keeps it square to the surface under any
// scale, even zero. The lean grows by how much that matrix stretches across the normal, so squashing flattens it.
vec3 turned_normal(vec3 normal, mat3x4 world_from_mesh, float packed_lean, out vec2 lean) {
    mat3 rows = mat3(world_from_mesh);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    vec3 turned = normal * cofactors;
    float per_length = inversesqrt(max(dot(turned, turned), 1e-36));
    vec3 along = cofactors * (turned *= per_length);
    float across = dot(cofactors[0], cofactors[0]) + dot(cofactors[1], cofactors[1]) + dot(cofactors[2], cofactors[2]);
    vec4 sines = vec4(ivec4(packed_lean) >> ivec4(0, 6, 12, 18) & 63) * (1.0 / 63.0);
    sines *= sines;
    lean.x = min(sines.w * sqrt(max(0.5 * (across - dot(along, along)), 0.0)) * per_length, MOST_LEAN);
    lean.y = min(dot(sines.xyz, abs(cofactors[1])) * per_length, lean.x);
    return dot(rows[0], cofactors[0]) < 0.0 ? -turned : turned;
}

// Cutouts that overlap must not be dithered alike, or they would hide no more than one. Two sides of one card must.
float dither_phase(float of_instance) {
    vec3 normal = rest_normal.xyz;
    float plane = normal == vec3(0.0) ? dot(rest_position, vec3(0.3, 0.5, 0.8)) : abs(dot(normal, rest_position));
    return fract(of_instance + dot(normal * normal, vec3(3.1, 5.7, 9.4)) + 7.3 * log2(abs(plane) + 1e-3));
}

// What a material's textures are read with. A mesh with no such coordinates reads their corner.
#if defined(UVS) && defined(UVS2)
#define MESH_UVS vec4(vertex_uv, vertex_uv2)
#elif defined(UVS)
#define MESH_UVS vertex_uv.xyxy
#elif defined(UVS2)
#define MESH_UVS vertex_uv2.xyxy
#else
#define MESH_UVS vec4(0.0)
#endif

// Most materials have only this texture, so it is placed for each vertex and not for each pixel.
#ifdef COLOR_MAP
PLACEMENT(color_map);
#endif

#ifdef COLORS
#define MESH_COLOR vertex_color
#else
#define MESH_COLOR vec4(1.0)
#endif
