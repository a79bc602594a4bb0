// A mesh's vertex, at rest or as skinning.frag left it.
#include "common/table.glsl"

layout(location = 0) in vec3 rest_position;
layout(location = 1) in vec4 rest_normal;  // w: the sine of how far the facets around it lean away.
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
vec4 turned_normal(vec3 normal, float lean, mat3x4 world_from_mesh) {
    const float MOST_LEAN = 0.3;  // Past this, a few saw teeth are better than the light that hiding them would take.
    mat3 rows = mat3(world_from_mesh);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    vec3 turned = normal * cofactors;
    float per_length = inversesqrt(max(dot(turned, turned), 1e-36));
    vec3 along = cofactors * (turned *= per_length);
    float across = dot(cofactors[0], cofactors[0]) + dot(cofactors[1], cofactors[1]) + dot(cofactors[2], cofactors[2]);
    lean *= sqrt(max(0.5 * (across - dot(along, along)), 0.0)) * per_length;
    return vec4(dot(rows[0], cofactors[0]) < 0.0 ? -turned : turned, min(lean, MOST_LEAN));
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

#ifdef COLORS
#define MESH_COLOR vertex_color
#else
#define MESH_COLOR vec4(1.0)
#endif
