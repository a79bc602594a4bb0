// Casters as a light sees them. Each instance is one caster in one view, so that a draw fills many tiles at once.
#include "common/vertex.glsl"

layout(location = 5) in mat4 tile_from_mesh;  // Its columns are the matrix's rows.
layout(location = 9) in vec4 tile;            // Its half size and its middle, in the atlas's clip space.
layout(location = 10) in vec4 instance_color;
layout(location = 11) in vec4 identity;       // Owner or a lamp's reach, first posed vertex, alpha cutoff, transmission.

#if defined(CUTOUT) || defined(BLEND) || defined(TINT)
out vec4 uvs;
out vec4 color;
flat out vec2 cutoff_and_transmission;
#endif
#ifdef TINT
out float linear_depth;
out vec2 z_and_w;
#endif
#ifdef OWNER
flat out float owner;
#endif

void main() {
    vec4 clip = mesh_position(identity.y) * tile_from_mesh;
    gl_ClipDistance[0] = clip.w + clip.x;
    gl_ClipDistance[1] = clip.w - clip.x;
    gl_ClipDistance[2] = clip.w + clip.y;
    gl_ClipDistance[3] = clip.w - clip.y;
    gl_Position = vec4(clip.xy * tile.xy + tile.zw * clip.w, clip.zw);
#if defined(CUTOUT) || defined(BLEND) || defined(TINT)
    uvs = MESH_UVS;
    color = instance_color * MESH_COLOR;
    cutoff_and_transmission = identity.zw;
#endif
#ifdef TINT
    linear_depth = identity.x > 0.0 ? clip.w / identity.x : 0.5 + 0.5 * clip.z;
    z_and_w = clip.zw;
#endif
#ifdef OWNER
    owner = identity.x;
#endif
}
