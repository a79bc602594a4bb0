// Models as the eye sees them: for the depth pass, and for shading.
#include "common/frame.glsl"
#include "common/vertex.glsl"

layout(location = 5) in mat3x4 world_from_mesh;  // Its columns are the matrix's rows.
layout(location = 8) in vec4 instance_color;
layout(location = 9) in vec4 instance_emission;  // w: transmission.
layout(location = 10) in vec4 instance_finish;   // Metalness, roughness, alpha cutoff.
layout(location = 11) in vec4 identity;          // Owner, first posed vertex, and the side to draw.

uniform float self_shadowed;  // 1 if its own facets cast on it.

invariant gl_Position;

#define VARYING out
#include "common/model_varyings.glsl"

void main() {
    vec3 world = mesh_position(identity.y) * world_from_mesh;
    gl_Position = clip_from_world * vec4(world, 1.0);
#ifndef DEPTH_ONLY
    position = world - eye;
    view_depth = dot(position, forward);
#endif
#ifdef NORMALS
    smooth_normal = turned_normal(mesh_normal(identity.y), rest_normal.w * self_shadowed, world_from_mesh);
#endif
#ifdef TEXTURED
    uvs = MESH_UVS;
#endif
#ifdef COLORS
    tint = vertex_color;
#endif
#ifdef OWN_MATERIAL
    material_color = instance_color;
    material_emission = instance_emission;
    material_finish = instance_finish;
#endif
#ifdef BY_SIDES
    only_side = identity.z;
#endif
#ifdef OWNER
    owner = identity.x;
#endif
}
