// Models as the eye sees them: for the depth pass, and for shading.
#include "frame.glsl"
#include "vertex.glsl"

layout(location = 5) in mat3x4 world_from_mesh;  // Its columns are the matrix's rows.
layout(location = 8) in vec4 instance_color;
layout(location = 9) in vec4 instance_emission;  // w: transmission.
layout(location = 10) in vec4 instance_finish;   // Metalness, roughness, alpha cutoff.
layout(location = 11) in vec4 identity;          // Owner, and first posed vertex.

invariant gl_Position;

#define VARYING out
#include "model_varyings.glsl"

void main() {
    vec3 world = mesh_position(identity.y) * world_from_mesh;
    gl_Position = clip_from_world * vec4(world, 1.0);
#ifndef DEPTH_ONLY
    position = world - eye;
#endif
#ifdef NORMALS
    // The cofactor matrix keeps normals square to the surface under any scale, even zero.
    mat3 rows = mat3(world_from_mesh);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    float handedness = dot(rows[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    vec3 turned = mesh_normal(identity.y) * cofactors;
    smooth_normal = vec4(turned * (handedness * inversesqrt(max(dot(turned, turned), 1e-36))), rest_normal.w);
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
#ifdef OWNER
    owner = identity.x;
#endif
}
